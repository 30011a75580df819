"""The estimators behind `--model`."""

from typing import Any, NamedTuple

from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from pymoo_fs.classifiers import KernelELM, WeightedKNN
from pymoo_fs.cli.select_options import Model


class Choice(NamedTuple):
    title: str
    estimator: Any
    scale: str = "standard"


def choose_model(model: Model, task: str) -> Choice:
    """The classifier of that name, or its counterpart for regression."""
    classify = task == "classification"
    match model:
        case Model.KNN:
            plain = KNeighborsClassifier() if classify else KNeighborsRegressor()
            return Choice("5 nearest neighbours", plain, "minmax")
        case Model.WEIGHTED_KNN:
            voter = WeightedKNN()
            weighted = voter if classify else KNeighborsRegressor(weights=voter.weights)
            return Choice("5 nearest neighbours, weighted by distance", weighted, "minmax")
        case Model.KERNEL_ELM:
            from sklearn.kernel_ridge import KernelRidge

            if classify:
                return Choice("kernel ELM", KernelELM())
            ridge = KernelRidge(alpha=1 / KernelELM().C, kernel="rbf")
            return Choice("kernel ELM regression", _on_standard_target(ridge))
        case Model.LOGISTIC:
            from sklearn.linear_model import LogisticRegression, Ridge

            if classify:
                return Choice("logistic regression", LogisticRegression(max_iter=1000))
            return Choice("linear (ridge) regression", Ridge())
        case Model.SVM:
            from sklearn.svm import SVC, SVR

            return Choice(
                "support vector machine", SVC() if classify else _on_standard_target(SVR())
            )
        case Model.FOREST:
            from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

            forest = RandomForestClassifier() if classify else RandomForestRegressor()
            return Choice("random forest", forest, "minmax")


def _on_standard_target(regressor: Any) -> Any:
    """Kernel regressors' defaults suit a target of mean 0 and spread 1, not prices or weights."""
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.preprocessing import StandardScaler

    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)
