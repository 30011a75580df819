"""The model that a user gets for a subset."""

from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import validate_data

from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.problems.encoder import TableEncoder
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


class Recipe(NamedTuple):
    """How a problem builds its models, without its data."""

    encoder: TableEncoder
    estimator: Any
    seed: int

    @classmethod
    def of(cls, problem: FeatureSelectionProblem) -> Self:
        return cls(clone(problem.encoder), problem.estimator, problem.seed)

    def fit(self, X: Any, y: np.ndarray, support: np.ndarray) -> Pipeline:
        X = as_table(X)
        if isinstance(self.estimator, KNeighborsClassifier | KNeighborsRegressor):
            # scikit-learn gives a tie to the earlier row, which favours one class in a sorted file.
            rows = np.random.default_rng(self.seed).permutation(len(y))
            X, y = take(X, rows), y[rows]
        steps = [
            ("select", ColumnPicker(support)),
            ("encode", clone(self.encoder)),
            ("model", clone(self.estimator)),
        ]
        return Pipeline(steps).fit(X, y)


def fit_model(problem: FeatureSelectionProblem, X: Any, mask: np.ndarray) -> Pipeline:
    """Select, impute, encode, scale and fit as the search did. `X` is the problem's own table."""
    return Recipe.of(problem).fit(X, problem.target.labels, problem.support(mask))
