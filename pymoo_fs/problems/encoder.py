"""From a table to the matrix that an estimator sees."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin, clone

from pymoo_fs.kinds import Table, TableLike
from pymoo_fs.messages import ParameterError, UnseenValueNotice, first_of
from pymoo_fs.models.needs import suited_scale
from pymoo_fs.models.rule import bare
from pymoo_fs.problems.categories import (
    MAX_LEVELS,
    categorical_columns,
    columns_at,
    find_levels,
    level_codes,
)
from pymoo_fs.problems.inputs import as_table, column_names
from pymoo_fs.problems.scaling import SCALES, Scaling
from pymoo_fs.scoring import Target, take
from pymoo_fs.scoring.knn.votes import is_plain_knn
from pymoo_fs.scoring.tables import MOST_DENSE_CELLS

_FEW_LEVELS = 4  # for which 0/1 columns are no slower than codes


class Encoded(NamedTuple):
    """A matrix, the table's column behind each of its own, and how many of the last hold codes."""

    matrix: Table
    owners: np.ndarray
    n_coded: int = 0

    def without_codes(self) -> "Encoded":
        """The same with a 0/1 column for each level; sparse, if that is large."""
        if not self.n_coded:
            return self
        plain = len(self.owners) - self.n_coded
        codes = self.matrix[:, plain:]
        widths = 1 + np.fmax.reduce(codes, axis=0, initial=0).astype(int)
        rows, columns = np.nonzero(codes >= 0)
        places = codes[rows, columns].astype(int) + (widths.cumsum() - widths)[columns]
        levels = sparse.csr_array((np.ones(len(rows)), (rows, places)), (len(codes), widths.sum()))
        matrix = sparse.hstack([sparse.csr_array(self.matrix[:, :plain]), levels], "csr")
        owners = np.r_[self.owners[:plain], self.owners[plain:].repeat(widths)]
        return Encoded(matrix if stays_sparse(matrix) else matrix.toarray(), owners)


class TableEncoder(TransformerMixin, BaseEstimator):
    """Imputes, encodes and scales each column on its own, without labels.

    A missing number becomes the column's median. A text or categorical column becomes one 0/1
    column per level, missing being a level, or a single column if it has two levels. An unseen
    level is none of them, and so halfway between two.

    Args:
        scale: One of `SCALES`, for numeric columns. A sparse matrix is not shifted.
        impute: False leaves missing numbers to the estimator.
        one_hot: False leaves categorical columns to the estimator, in a DataFrame.
        densify: Whether a sparse matrix becomes an array.

    Attributes:
        owners_: The input column that each output column comes from.
    """

    def __init__(
        self,
        scale: str | None = "minmax",
        impute: bool = True,
        one_hot: bool = True,
        densify: bool = False,
    ) -> None:
        self.scale = scale
        self.impute = impute
        self.one_hot = one_hot
        self.densify = densify

    def fit(self, X: TableLike, y: ArrayLike | None = None) -> Self:
        if self.scale not in SCALES:
            raise ParameterError(
                "{scale} must be 'auto' or one of {}, not {!r}", SCALES, self.scale
            )
        X = as_table(X)
        self.n_features_in_, self.names_ = X.shape[1], column_names(X)
        self.levels_ = {c: find_levels(v, self.one_hot) for c, v in categorical_columns(X).items()}
        self.scaling_ = Scaling.of(self._numbers(X), self.scale)
        return self

    @property
    def numeric_(self) -> np.ndarray:
        return np.delete(np.arange(self.n_features_in_), list(self.levels_))

    @property
    def owners_(self) -> np.ndarray:
        widths = np.ones(self.n_features_in_, int)
        if self.one_hot:
            widths[list(self.levels_)] = [len(_dummies(v)) for v in self.levels_.values()]
        return np.repeat(np.arange(self.n_features_in_), widths)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """A numeric column keeps its name, and a level's is "column=level"."""
        names = []
        for c, name in enumerate(self.names_ if input_features is None else input_features):
            levels = self.levels_.get(c) if self.one_hot else None
            shown = [levels[level] or "missing" for level in _dummies(levels)] if levels else ()
            names += [f"{name}={level}" for level in shown] or [name]
        return np.array(names, dtype=object)

    def _numbers(self, X: Table) -> Table:
        """A float copy of the numeric columns."""
        if sparse.issparse(X):
            numbers = X.toarray().astype(float) if self.densify else X.astype(float)
        elif isinstance(X, pd.DataFrame):
            frame = X.iloc[:, self.numeric_] if self.levels_ else X
            numbers = frame.to_numpy(float, copy=True, na_value=np.nan)
        else:
            numbers = X[:, self.numeric_].astype(float, copy=False)
        if np.isinf(numbers.data if sparse.issparse(numbers) else numbers).any():
            name = column_names(X)[self.numeric_[(abs(numbers) == np.inf).nonzero()[1][0]]]
            raise ParameterError("{X} holds infinity in column {!r}; make it finite or NaN", name)
        return numbers

    def transform(self, X: TableLike) -> Table:
        return self.encoded(X).matrix

    def encoded(self, X: TableLike, estimator: BaseEstimator | None = None) -> Encoded:
        """`transform`, but if the k-NN kernel is to score `estimator`, a category stays narrow."""
        X = as_table(X)
        numbers = self.scaling_.apply(self._numbers(X), self.impute)
        if sparse.issparse(numbers) or (self.one_hot and not self.levels_):
            return Encoded(numbers, self.owners_)
        codes = {c: level_codes(v, self.levels_[c]) for c, v in columns_at(X, self.levels_).items()}
        self._note_unseen(codes)
        if not self.one_hot:
            columns: dict[int, Any] = dict(zip(self.numeric_, numbers.T, strict=True))
            columns |= {c: pd.Categorical.from_codes(codes[c], self.levels_[c]) for c in codes}
            frame = pd.DataFrame(dict(sorted(columns.items())))
            return Encoded(frame.set_axis(column_names(X), axis=1), self.owners_)
        takes_codes = estimator is not None and is_plain_knn(bare(estimator))
        coded = [c for c in codes if takes_codes and len(self.levels_[c]) > _FEW_LEVELS]
        owners = self.owners_[~np.isin(self.owners_, coded)]
        matrix = np.empty((len(numbers), len(owners) + len(coded)))
        starts = np.searchsorted(owners, np.arange(self.n_features_in_ + 1))
        matrix[:, starts[self.numeric_]] = numbers
        for place, c in enumerate(coded, start=len(owners)):
            matrix[:, place] = np.where(codes[c] < 0, np.nan, codes[c])
        for c in codes.keys() - coded:
            levels = self.levels_[c]
            block = codes[c][:, None] == _dummies(levels)
            is_neither = (codes[c][:, None] < 0) & (len(levels) == 2)
            matrix[:, starts[c] : starts[c + 1]] = block + is_neither / 2
        return Encoded(matrix, np.r_[owners, coded].astype(int), len(coded))

    def wild_cells(self, X: TableLike) -> dict[str, np.ndarray]:
        """The values that a robust scaling pulls in, by column."""
        if sparse.issparse(X) or not str(self.scale).startswith("robust"):
            return {}
        numbers, names = self._numbers(as_table(X)), self.names_[self.numeric_]
        is_wild = (numbers < self.scaling_.floor) | (numbers > self.scaling_.ceiling)
        return {names[c]: numbers[is_wild[:, c], c] for c in np.flatnonzero(is_wild.any(axis=0))}

    def _note_unseen(self, codes: dict[int, np.ndarray]) -> None:
        """Only where every level is listed does -1 mean that a cell is new."""
        whole = (c for c, v in self.levels_.items() if self.one_hot and len(v) < MAX_LEVELS)
        counts = {self.names_[c]: np.count_nonzero(codes[c] < 0) for c in whole}
        if found := [f"{count:,} in {name!r}" for name, count in counts.items() if count]:
            text = "Cells with a category or a gap that the training rows lack: {}."
            warnings.warn(UnseenValueNotice(text, first_of(found, 6)), stacklevel=2)


def _dummies(levels: list[str]) -> np.ndarray:
    return np.array([1]) if len(levels) == 2 else np.arange(len(levels))


def stays_sparse(X: Table) -> bool:
    return sparse.issparse(X) and X.shape[0] * X.shape[1] > MOST_DENSE_CELLS


def empty_columns(X: Table) -> np.ndarray | None:
    """Which columns of a large sparse matrix hold nothing."""
    if not stays_sparse(X):
        return None
    empty = np.ones(X.shape[1], bool)
    empty[X.indices] = False
    return empty


def encoder_for(
    estimator: BaseEstimator, X: Table, target: Target, scale: str | None
) -> TableEncoder:
    """An unfitted encoder that leaves to the estimator what a trial fit shows it can handle."""
    scale = suited_scale(estimator) if scale == "auto" else scale
    encoder = TableEncoder(scale, densify=not stays_sparse(X))
    if is_plain_knn(bare(estimator)) or sparse.issparse(X):
        return encoder
    rows = np.random.default_rng(0).permutation(X.shape[0])[:200]
    gaps, categorical = np.asarray(pd.isna(X)), list(categorical_columns(X))
    gaps = np.delete(gaps, categorical, axis=1)
    rows = np.union1d(rows, gaps.argmax(axis=0))

    def copes(**options: bool) -> bool:
        trial = clone(encoder).set_params(**options).fit_transform(take(X, rows))
        if not options.get("one_hot", True):  # levels that read as numbers would pass for them
            for column in categorical:
                trial.isetitem(
                    column, trial.iloc[:, column].cat.rename_categories("level {}".format)
                )
        try:
            with warnings.catch_warnings(action="ignore"):
                clone(estimator).fit(trial, target.labels[rows]).predict(trial)
        except Exception:
            return False
        return True

    encoder.one_hot = not (categorical and copes(one_hot=False))
    encoder.impute = not (gaps.any() and copes(impute=False))
    return encoder
