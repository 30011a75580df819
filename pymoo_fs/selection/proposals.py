"""Orders of the features, beyond the filter rankings, from which to propose subsets."""

import warnings

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import lars_path
from sklearn.pipeline import Pipeline

from pymoo_fs.models.names import named_model
from pymoo_fs.models.needs import fit_weighted
from pymoo_fs.models.rule import bare
from pymoo_fs.models.tunable import Examples
from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.scoring import take
from pymoo_fs.threads import one_native_thread

LONGEST_PATH = 60  # features
_SCREENED = 300  # features that the lasso sees


def screened(problem: FeatureSelectionProblem, count: int) -> np.ndarray:
    """The mask of the features with the best F-scores."""
    return np.isin(np.arange(problem.n_var), problem.rankings()["f_score"][:count])


def examples_of(problem: FeatureSelectionProblem, mask: np.ndarray) -> Examples:
    target, X = problem.target, problem.matrix[:, mask[problem.owners]]
    return Examples.of(X, target.values, target.n_classes, target.weights)


def lasso_order(problem: FeatureSelectionProblem) -> np.ndarray:
    """The features as they enter the lasso's path; with several classes, as they enter any."""
    mask = screened(problem, _SCREENED)
    X, Y, weights = examples_of(problem, mask)
    X, Y = ((A - np.average(A, 0, weights)) * np.sqrt(weights)[:, None] for A in (X, Y))
    X, Y = X / np.maximum(X.std(axis=0), 1e-9), Y[:, int(Y.shape[1] == 2) :]
    entries, steps = np.zeros(X.shape[1]), 10 + LONGEST_PATH // Y.shape[1]
    with warnings.catch_warnings(action="ignore"), one_native_thread():  # of collinear columns
        for y in Y.T / (Y.std() or 1):
            penalties, _, path = lars_path(X, y, Gram="auto", max_iter=steps, method="lasso")
            entries = np.maximum(entries, ((path != 0) * penalties).max(axis=1))
    order = problem.owners[mask[problem.owners]][np.argsort(-entries, kind="stable")]
    return pd.unique(np.r_[order, problem.rankings()["f_score"]])


def tree_gains(problem: FeatureSelectionProblem, mask: np.ndarray) -> np.ndarray:
    """How much boosted trees on some features gain from each."""
    trees = named_model("boosting", problem.task).set_params(random_state=problem.seed)
    gains = trees.tuned(examples_of(problem, mask), problem.folds)[0].gains_
    return np.bincount(problem.owners[mask[problem.owners]], gains, problem.n_var)


def own_importances(problem: FeatureSelectionProblem, mask: np.ndarray) -> np.ndarray | None:
    """Each feature's importance to the problem's estimator on some features, if it tells."""
    columns, target = np.flatnonzero(mask[problem.owners]), problem.target
    model = clone(problem.estimator)
    try:
        fit_weighted(model, take(problem.matrix, columns=columns), target.labels, target.weights)
    except (ValueError, ArithmeticError):  # it may still take fewer features
        return None
    model = bare(model)[-1] if isinstance(bare(model), Pipeline) else bare(model)
    weights = getattr(model, "feature_importances_", getattr(model, "coef_", None))
    if weights is None or np.shape(weights)[-1] != len(columns):
        return None
    return np.bincount(
        problem.owners[columns], np.abs(np.atleast_2d(weights)).sum(axis=0), problem.n_var
    )


def by_weight(weights: np.ndarray) -> np.ndarray:
    return np.argsort(-weights, kind="stable")
