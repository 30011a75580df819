"""What an estimator needs to be fitted well: its scaling, and the way to give it row weights."""

from inspect import Parameter, signature

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from pymoo_fs.kinds import Table


def _wrapped(estimator: BaseEstimator) -> BaseEstimator | None:
    """The estimator inside a meta-estimator."""
    inner = (getattr(estimator, name, None) for name in ("estimator", "regressor"))
    return next((model for model in inner if hasattr(model, "fit")), None)


def suited_scale(estimator: BaseEstimator) -> str | None:
    """Min-max for neighbours; none for pipelines, trees and models of counts; else standard."""
    if isinstance(estimator, Pipeline):
        return None
    if (inner := _wrapped(estimator)) is not None:
        return suited_scale(inner)
    homes = {kind.__module__.split(".")[1] for kind in type(estimator).__mro__ if _is_sklearn(kind)}
    if "neighbors" in homes:
        return "minmax"
    counts = "naive_bayes" in homes and not isinstance(estimator, GaussianNB)
    is_tree = hasattr(estimator, "max_depth")
    return None if is_tree or counts or get_tags(estimator).input_tags.positive_only else "standard"


def _is_sklearn(kind: type) -> bool:
    return kind.__module__.startswith("sklearn.")


def weight_keyword(estimator: BaseEstimator) -> str | None:
    """The keyword under which `fit` takes row weights, if it does."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return (keyword := weight_keyword(last)) and f"{name}__{keyword}"
    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    kinds = [parameter.kind for parameter in signature(estimator.fit).parameters.values()]
    inner = _wrapped(estimator)
    return weight_keyword(inner) if inner is not None and Parameter.VAR_KEYWORD in kinds else None


def fit_weighted(
    estimator: BaseEstimator, X: Table, y: np.ndarray, weights: np.ndarray | None
) -> BaseEstimator:
    """Fit with the row weights, if there are any and the estimator takes them."""
    if weights is None or (keyword := weight_keyword(estimator)) is None:
        return estimator.fit(X, y)
    with config_context(enable_metadata_routing=False):
        return estimator.fit(X, y, **{keyword: weights})
