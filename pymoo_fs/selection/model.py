"""The model that a user gets for a subset."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.kernel_ridge import KernelRidge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline

from pymoo_fs.kinds import Table, TableLike
from pymoo_fs.messages import ParameterError, first_of
from pymoo_fs.models.needs import fit_weighted
from pymoo_fs.models.papers import KernelELM
from pymoo_fs.models.rule import bare
from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.problems.encoder import TableEncoder
from pymoo_fs.problems.inputs import Names, as_table, column_names
from pymoo_fs.problems.rows import Rows
from pymoo_fs.problems.space import SubsetSpace
from pymoo_fs.scoring import Folds, take
from pymoo_fs.scoring.metric import Metric
from pymoo_fs.scoring.predictor import CrossValidation, predictor_for
from pymoo_fs.scoring.target import Predictions

MAX_KERNEL_ROWS = 30_000  # whose matrix takes 7 GB


class ColumnPicker(TransformerMixin, BaseEstimator):
    """Keeps the columns that the boolean `support` marks, with their types.

    In a DataFrame it finds them by name, and needs no others. A table without names has all the
    columns of the first one, or only the selected ones, in their order.
    """

    def __init__(self, support: np.ndarray) -> None:
        self.support = support

    def fit(self, X: TableLike, y: ArrayLike | None = None) -> Self:
        X = as_table(X)
        self.n_features_in_, self.names_ = X.shape[1], Names(X)[self.support]
        self.finds_by_name_ = _has_names(X) and X.columns.is_unique
        return self

    def transform(self, X: TableLike) -> Table:
        X = as_table(X)
        if self.finds_by_name_ and _has_names(X):
            return take(X, columns=self._find(pd.Index(column_names(X))))
        if X.shape[1] == self.n_features_in_:
            return take(X, columns=np.flatnonzero(self.support))
        if isinstance(X, pd.DataFrame) and set(self.names_) <= set(column_names(X)):
            return take(X, columns=self._find(pd.Index(column_names(X))))
        if X.shape[1] != len(self.names_):
            raise ParameterError(
                "{X} has {} features, but the model takes all {} or the {} that were selected",
                X.shape[1],
                self.n_features_in_,
                len(self.names_),
            )
        return X

    def _find(self, names: pd.Index) -> np.ndarray:
        positions, absent = names.get_indexer_non_unique(self.names_)
        if len(absent):
            lacking = first_of(list(map(repr, self.names_[absent])), 10)
            raise ParameterError("{X} lacks the selected column(s) {}", lacking)
        if len(positions) > len(self.names_):
            twice = names[positions][names[positions].duplicated()][0]
            raise ParameterError("{X} has several columns named {!r}", twice)
        return positions

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        return self.names_ if input_features is None else np.asarray(input_features)[self.support]


def _has_names(X: Table) -> bool:
    return isinstance(X, pd.DataFrame) and not X.columns.equals(pd.RangeIndex(X.shape[1]))


class Recipe(NamedTuple):
    """How a problem builds its models, without its data."""

    encoder: TableEncoder
    estimator: BaseEstimator
    seed: int
    name: str

    @classmethod
    def of(cls, problem: FeatureSelectionProblem, name: str = "") -> Self:
        return cls(clone(problem.encoder), problem.estimator, problem.seed, name)

    def fit(self, rows: Rows, support: np.ndarray) -> Pipeline:
        """Select, impute, encode, scale and fit."""
        check_rows(self.estimator, len(rows))
        picker, encoder = ColumnPicker(support).fit(rows.X), clone(self.encoder)
        matrix, target = encoder.fit_transform(picker.transform(rows.X)), rows.target
        if isinstance(bare(self.estimator), KNeighborsClassifier | KNeighborsRegressor):
            # scikit-learn gives a tie to the earlier row, which favours one class in a sorted file.
            order = np.random.default_rng(self.seed).permutation(len(rows))
            matrix, target = take(matrix, order), target.take(order)
        model = clone(self.estimator)
        fit_weighted(model, matrix, target.labels, target.weights)
        return Pipeline([("select", picker), ("encode", encoder), ("model", model)])

    def try_out(
        self,
        rows: Rows,
        split: tuple[np.ndarray, np.ndarray],
        space: SubsetSpace,
        masks: np.ndarray,
        metric: Metric,
        n_jobs: int | None,
    ) -> list[Predictions | None]:
        """What `fit` on one side of a split would predict for the other, for many subsets at once.

        A subset that is empty or fails gives None.
        """
        (train, test), is_used = split, np.sum(masks, axis=0)[space.owners] > 0
        part = rows.with_columns(space.offered[is_used]).take(np.r_[train, test])
        encoder = clone(self.encoder).fit(take(part.X, slice(len(train))))
        X, owners, n_coded = encoder.encoded(part.X, None if metric.function else self.estimator)
        folds = Folds(len(part), [(None, np.arange(len(train), len(part)))])
        setting = part.target, folds, self.seed, metric.function, n_coded
        trial, filled = CrossValidation(self.estimator, X, *setting), space.counts(masks) > 0
        masks = np.ascontiguousarray(masks[filled][:, space.owners[is_used][owners]])
        found: list[Predictions | None] = []
        for batch in predictor_for(trial).map(lambda p: p, masks, metric.methods, n_jobs):
            failed = isinstance(batch, Exception)
            found += [None] if failed else map(batch.at, np.arange(len(batch.values))[:, None])  # type: ignore[union-attr]
        return [found.pop(0) if is_filled else None for is_filled in filled]


def check_rows(estimator: BaseEstimator, n_rows: int) -> None:
    """Refuse more rows than a model can be fitted on."""
    model = getattr(bare(estimator), "regressor", bare(estimator))
    if not isinstance(model, KernelELM | KernelRidge):
        return
    why = "{estimator} is a kernel model, which holds a matrix of rows x rows, and "
    if n_rows > MAX_KERNEL_ROWS:
        raise ParameterError(why + "takes at most {:,} rows, not {:,}", MAX_KERNEL_ROWS, n_rows)
    try:
        np.empty((2, n_rows, n_rows))  # the solver copies it; untouched, this costs nothing
    except MemoryError:
        raise ParameterError(why + "for {:,} rows there is not enough memory", n_rows) from None


def fit_model(problem: FeatureSelectionProblem, X: TableLike, mask: np.ndarray) -> Pipeline:
    """Select, impute, encode, scale and fit as the search did. `X` is the problem's own table."""
    return Recipe.of(problem).fit(Rows(as_table(X), problem.target), problem.support(mask))
