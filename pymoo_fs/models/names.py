"""The registry of named models, for the problem, the selector, the commands and suites.

scikit-learn is imported when a model is built, so that the command line can list the names fast.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from pymoo_fs.messages import ParameterError

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


class NamedModel(NamedTuple):
    """`build` takes whether the task is classification. A task without a title is not served."""

    build: Callable[[bool], BaseEstimator]
    titles: dict[str, str]


MODELS: dict[str, NamedModel] = {}
SYNONYMS = {"logistic": "linear"}


def _named(name: str, **titles: str) -> Callable[[Callable[[bool], BaseEstimator]], None]:
    def register(build: Callable[[bool], BaseEstimator]) -> None:
        MODELS[name] = NamedModel(build, titles)

    return register


def _both(title: str) -> dict[str, str]:
    return {"classification": title, "regression": title}


@_named("knn", **_both("5 nearest neighbours"))
def _knn(classify: bool) -> BaseEstimator:
    from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

    return KNeighborsClassifier() if classify else KNeighborsRegressor()


@_named("weighted-knn", **_both("5 nearest neighbours, weighted by distance"))
def _weighted_knn(classify: bool) -> BaseEstimator:
    from sklearn.neighbors import KNeighborsRegressor

    from pymoo_fs.models.papers import WeightedKNN

    return WeightedKNN() if classify else KNeighborsRegressor(weights=WeightedKNN().weights)


@_named("kernel-elm", classification="kernel ELM", regression="kernel ELM regression")
def _kernel_elm(classify: bool) -> BaseEstimator:
    from sklearn.kernel_ridge import KernelRidge

    from pymoo_fs.models.papers import KernelELM

    elm = KernelELM()
    return elm if classify else _on_standard_target(KernelRidge(alpha=1 / elm.C, kernel="rbf"))


@_named("linear", classification="logistic regression", regression="linear (ridge) regression")
def _linear(classify: bool) -> BaseEstimator:
    from sklearn.linear_model import LogisticRegression, Ridge

    return LogisticRegression(max_iter=1000) if classify else Ridge()


@_named("lda", classification="linear discriminant analysis")
def _lda(_: bool) -> BaseEstimator:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    return LinearDiscriminantAnalysis()


@_named("naive-bayes", classification="Gaussian naive Bayes")
def _naive_bayes(_: bool) -> BaseEstimator:
    from sklearn.naive_bayes import GaussianNB

    return GaussianNB()


@_named("kernel-ridge", **_both("kernel ridge"))
def _kernel_ridge(classify: bool) -> BaseEstimator:
    from pymoo_fs.models.kernel_ridge import KernelRidgeClassifier, KernelRidgeRegressor

    return KernelRidgeClassifier() if classify else KernelRidgeRegressor()


@_named("svm", **_both("support vector machine"))
def _svm(classify: bool) -> BaseEstimator:
    from sklearn.svm import SVC, SVR

    return SVC(break_ties=True) if classify else _on_standard_target(SVR())


@_named("forest", **_both("random forest"))
def _forest(classify: bool) -> BaseEstimator:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    return RandomForestClassifier() if classify else RandomForestRegressor()


@_named("boosting", **_both("gradient boosting"))
def _boosting(classify: bool) -> BaseEstimator:
    from pymoo_fs.models.boosting import BoostingClassifier, BoostingRegressor

    return BoostingClassifier() if classify else BoostingRegressor()


def _on_standard_target(regressor: BaseEstimator) -> BaseEstimator:
    """Kernel regressors' defaults suit a target of mean 0 and spread 1, not prices or weights."""
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.preprocessing import StandardScaler

    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)


def model_name(name: str) -> str:
    """The registry's spelling of a name."""
    key = name.lower().replace("_", "-")
    if (key := SYNONYMS.get(key, key)) not in MODELS:
        raise ParameterError(
            "{estimator} is unknown; the models are {}", ", ".join(MODELS), estimator=name
        )
    return key


def named_model(name: str, task: str) -> BaseEstimator:
    """A new estimator: the classifier of that name, or its counterpart for regression."""
    model = MODELS[model_name(name)]
    if task not in model.titles:
        raise ParameterError(
            "{estimator} does not suit {}; change it or {task}", task, estimator=name
        )
    return model.build(task == "classification")


def name_of(model: BaseEstimator | str | None) -> str:
    """A named model's name, or the class of any other."""
    return (
        model_name(model or "knn")
        if model is None or isinstance(model, str)
        else type(model).__name__
    )
