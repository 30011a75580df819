"""From a classifier's output to a decision that suits the score."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if

from pymoo_fs.kinds import Table
from pymoo_fs.models.needs import fit_weighted, weight_keyword

_CLASS_WEIGHTS = ("class_weight", "scale_pos_weight", "is_unbalance", "priors", "class_prior")


def class_factors(
    classes: np.ndarray, weights: np.ndarray | None, n: int, power: float
) -> np.ndarray:
    """1 / share ** power for each of `n` classes, and 0 for one without rows."""
    totals = np.bincount(classes, weights, n)
    return np.divide(1, (totals / totals.sum()) ** power, out=np.zeros(n), where=totals > 0)


def shares_of(margins: np.ndarray) -> np.ndarray:
    """A least-squares fit to targets of -1 and +1 estimates 2 p - 1."""
    return np.maximum(margins + 1, 0) / 2


def per_class(margins: np.ndarray) -> np.ndarray:
    """A decision function with a column for each class, also where there are two."""
    return np.column_stack([-margins, margins]) if margins.ndim == 1 else margins


class DecisionRule(ClassifierMixin, BaseEstimator):
    """Predicts the class with the largest probability / share of the training rows ** power.

    The probabilities stay the estimator's own, and so do fitted attributes such as `coef_`. Any
    labels may be classes here, also the fractions that scikit-learn refuses.

    Args:
        estimator: A classifier.
        power: 0 leaves its decisions as they are, and 1 maximises the balanced accuracy.
    """

    def __init__(self, estimator: BaseEstimator, power: float = 1.0) -> None:
        self.estimator = estimator
        self.power = power

    def fit(self, X: Table, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        labels = codes if has_fractions(self.classes_) else y
        self.estimator_ = fit_weighted(clone(self.estimator), X, labels, sample_weight)
        weights = sample_weight if weight_keyword(self.estimator) else None
        self.factors_ = class_factors(codes, weights, len(self.classes_), self.power)
        return self

    def predict(self, X: Table) -> np.ndarray:
        if not self.power:
            return self.classes_[
                np.searchsorted(self.estimator_.classes_, self.estimator_.predict(X))
            ]
        if hasattr(self, "predict_proba"):
            shares = self.predict_proba(X)
        else:
            shares = shares_of(per_class(self.decision_function(X)))
        return self.classes_[(shares * self.factors_).argmax(axis=1)]

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Table) -> np.ndarray:
        return self.estimator_.predict_proba(X)

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))
    def decision_function(self, X: Table) -> np.ndarray:
        return self.estimator_.decision_function(X)

    def score(self, X: Table, y: np.ndarray, sample_weight: np.ndarray | None = None) -> float:
        return float(np.average(self.predict(X) == np.asarray(y), weights=sample_weight))

    def __getattr__(self, name: str) -> Any:
        if name.endswith("_") and not name.startswith("_") and "estimator_" in vars(self):
            return getattr(self.estimator_, name)
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags


def has_fractions(classes: np.ndarray) -> bool:
    return classes.dtype.kind == "f" and bool((classes % 1).any())


def bare(estimator: BaseEstimator) -> BaseEstimator:
    """An estimator without its decision rule; fitted, if the rule is."""
    if isinstance(estimator, DecisionRule):
        return vars(estimator).get("estimator_", estimator.estimator)
    return estimator


def with_rule(estimator: BaseEstimator, power: float) -> BaseEstimator:
    """A classifier that favours rare classes by `power`, unless it was set up to weigh them."""
    inner = bare(estimator)
    settings = inner.get_params()
    knobs = [name for name in settings if name.rpartition("__")[2] in _CLASS_WEIGHTS]
    if (
        not power
        or (inner is not estimator and estimator.power)
        or any(settings[k] is not None for k in knobs)
    ):
        return estimator
    if hasattr(inner, "predict_proba"):
        return DecisionRule(inner, power)
    if knobs:  # a margin says too little of a class that the fit ignored
        balanced = clone(inner).set_params(**dict.fromkeys(knobs, "balanced"))
        return balanced if inner is estimator else DecisionRule(balanced, 0)
    return DecisionRule(inner, power) if hasattr(inner, "decision_function") else estimator
