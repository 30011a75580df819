"""The model that a user gets for a subset."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import validate_data

from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.problems.inputs import as_table
from pymoo_fs.scoring import take


class ColumnPicker(TransformerMixin, BaseEstimator):
    """Keeps the columns that the boolean `support` marks, with their types."""

    def __init__(self, support: np.ndarray) -> None:
        self.support = support

    def fit(self, X: Any, y: Any = None) -> Self:
        validate_data(self, as_table(X), skip_check_array=True)
        return self

    def transform(self, X: Any) -> Any:
        X = validate_data(self, as_table(X), skip_check_array=True, reset=False)
        return take(X, columns=np.flatnonzero(self.support))


def fit_model(problem: FeatureSelectionProblem, X: Any, mask: np.ndarray) -> Pipeline:
    """Select, impute, encode, scale and fit as the search did. `X` is the problem's own table."""
    X, y = as_table(X), problem.target.labels
    if isinstance(problem.estimator, KNeighborsClassifier | KNeighborsRegressor):
        # scikit-learn gives a tie to the earlier row, which favours one class in a sorted file.
        rows = np.random.default_rng(problem.seed).permutation(len(y))
        X, y = take(X, rows), y[rows]
    steps = [
        ("select", ColumnPicker(problem.support(mask))),
        ("encode", clone(problem.encoder)),
        ("model", clone(problem.estimator)),
    ]
    return Pipeline(steps).fit(X, y)
