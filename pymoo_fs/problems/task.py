"""What is to be learned: classes or a quantity, the positive class, and the estimator for it."""

from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor

from pymoo_fs.kinds import Table
from pymoo_fs.messages import ParameterError
from pymoo_fs.models.names import named_model
from pymoo_fs.models.rule import DecisionRule, has_fractions
from pymoo_fs.problems.inputs import as_column, as_weights
from pymoo_fs.scoring import Target

Model: TypeAlias = BaseEstimator | str | None

_MOST_GRADES = 12  # whole numbers with no more values than this are never taken for a count


def as_target(
    y: ArrayLike,
    X: Table,
    task: str = "auto",
    estimator: Model = None,
    sample_weight: ArrayLike | None = None,
    positive: object = None,
) -> Target:
    """Decide between classification and regression, and code the labels."""
    if task not in ("auto", "classification", "regression"):
        raise ParameterError(
            "{task} must be 'auto', 'classification' or 'regression', not {!r}", task
        )
    _refuse_survival(y)
    is_categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    y, weights = as_column(y, X, "y"), as_weights(sample_weight, X)
    distinct, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    if len(distinct) < 2:
        raise ParameterError("{y} has only one class or value ({}); it needs two", distinct[0])
    if implied := _implied_task(estimator):
        if task not in ("auto", implied):
            raise ParameterError(
                "{task}, but {estimator} is for {}; change one", implied, task=task
            )
        task = implied
    if task == "auto" and not is_categorical and y.dtype.kind in "iuf":
        task = "regression" if _is_quantity(distinct, counts) else task
    if task != "regression":
        return Target(codes, distinct, weights, _positive(distinct, counts, positive))
    if y.dtype.kind not in "biuf":
        raise ParameterError("{y} must be numeric for regression; change {task}")
    if positive is not None:
        raise ParameterError("{positive} names a class, but {y} is a quantity; change it or {task}")
    return Target(y.astype(float), weights=weights)


def _refuse_survival(y: ArrayLike) -> None:
    array = np.asarray(y)
    has_pairs = array.dtype == object and array.size and isinstance(array.flat[0], tuple)
    if array.dtype.names or has_pairs or array.shape[1:] == (2,):
        raise ParameterError(
            "{y} has several values a row, as a survival target (event and time) or several labels "
            "do. Those are not supported; give one class or number a row"
        )


def _implied_task(estimator: Model) -> str | None:
    if estimator is None or isinstance(estimator, str):
        return None
    if not (hasattr(estimator, "fit") and hasattr(estimator, "__sklearn_tags__")):
        raise ParameterError(
            "{estimator} must be a scikit-learn estimator or a model's name, not {!r}", estimator
        )
    if is_classifier(estimator):
        return "classification"
    return "regression" if is_regressor(estimator) else None


def _is_quantity(distinct: np.ndarray, counts: np.ndarray) -> bool:
    """Whether numbers are fractional, too varied to be classes, or thin out as counts do."""
    n, n_values = counts.sum(), len(distinct)
    if has_fractions(distinct) or n_values > min(100, max(2 * np.sqrt(n), 20)) or n_values == n > 5:
        return True
    if n_values <= _MOST_GRADES or counts.max() < 8 * counts.min():
        return False
    # The codes of classes say nothing of their sizes. Counts grow rarer away from their centre.
    centre = np.average(distinct.astype(float), weights=counts.astype(float) ** 4)
    return bool(np.corrcoef(rankdata(abs(distinct - centre)), rankdata(counts))[0, 1] < -0.75)


def _positive(classes: np.ndarray, counts: np.ndarray, label: object) -> int:
    """The class that is named; else 1 or True, as in scikit-learn; else the rarer."""
    listed = classes.tolist()
    if label is None:
        return listed.index(1) if 1 in listed else len(listed) - 1 - int(counts[::-1].argmin())
    if len(listed) != 2:
        raise ParameterError("{positive} needs two classes, not {}", len(listed))
    for spell in (lambda value: value, str, lambda value: str(value).casefold().removesuffix(".0")):
        if (spelled := list(map(spell, listed))).count(spell(label)) == 1:
            return spelled.index(spell(label))
    raise ParameterError("{positive} is neither class: {!r} or {!r}", *listed, positive=label)


def as_estimator(estimator: Model, target: Target, seed: int) -> BaseEstimator:
    """A seeded clone of the estimator, or the named model; 5-NN if there is neither."""
    is_name = estimator is None or isinstance(estimator, str)
    model: BaseEstimator = named_model(estimator or "knn", target.task) if is_name else estimator
    unset = [
        name
        for name, value in model.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    estimator = clone(model).set_params(**dict.fromkeys(unset, seed))
    if target.classes is None or isinstance(estimator, DecisionRule):
        return estimator
    return DecisionRule(estimator, power=0) if has_fractions(target.classes) else estimator
