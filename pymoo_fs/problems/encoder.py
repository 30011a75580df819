"""From a table to the matrix that an estimator sees."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.sparsefuncs import mean_variance_axis

from pymoo_fs.problems.categories import categorical_columns, columns_at, find_levels, level_codes
from pymoo_fs.problems.inputs import as_table, column_names
from pymoo_fs.scoring import Target, take

_DENSE_CELLS = 2**22  # a sparse matrix up to this size is faster dense


class TableEncoder(TransformerMixin, BaseEstimator):
    """Imputes, encodes and scales each column on its own, without labels.

    A missing number becomes the column's median. A text or categorical column becomes one 0/1
    column per level, missing being a level, or a single column if it has two levels.

    Args:
        scale: "minmax", "standard" or None, for numeric columns. A sparse matrix is not shifted.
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

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.scale not in ("minmax", "standard", None):
            raise ValueError(f"scale must be 'minmax', 'standard' or None, not {self.scale!r}")
        X = as_table(X)
        self.n_features_in_ = X.shape[1]
        self.levels_ = {c: find_levels(v, self.one_hot) for c, v in categorical_columns(X).items()}
        self.numeric_ = np.setdiff1d(np.arange(X.shape[1]), list(self.levels_))
        self._fit_numbers(self._numbers(X))
        widths = np.ones(X.shape[1], int)
        if self.one_hot:
            widths[list(self.levels_)] = [len(_dummies(v)) for v in self.levels_.values()]
        self.owners_ = np.repeat(np.arange(X.shape[1]), widths)
        return self

    def _numbers(self, X: Any) -> Any:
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
            raise ValueError(f"X holds infinity in column {name!r}; make it finite or NaN")
        return numbers

    def _fit_numbers(self, numbers: Any) -> None:
        width = numbers.shape[1]
        self.fill_, self.shift_, spread = np.zeros(width), np.zeros(width), np.ones(width)
        if sparse.issparse(numbers):
            numbers.data[np.isnan(numbers.data)] = 0
            low, high = numbers.min(axis=0).toarray().ravel(), numbers.max(axis=0).toarray().ravel()
            if self.scale == "standard":
                spread = np.sqrt(mean_variance_axis(numbers, axis=0)[1])
        else:
            ordered = np.sort(numbers, axis=0)  # NaN comes last
            last, columns = len(ordered) - 1 - np.isnan(ordered).sum(axis=0), np.arange(width)
            middle = ordered[last // 2, columns] / 2 + ordered[(last + 1) // 2, columns] / 2
            self.fill_ = np.nan_to_num(middle)
            low, high = np.nan_to_num(ordered[0]), np.nan_to_num(ordered[last, columns])
            if self.scale == "standard":
                np.copyto(numbers, self.fill_, where=np.isnan(numbers))
                self.shift_, spread = numbers.mean(axis=0), numbers.std(axis=0)
            elif self.scale == "minmax":
                self.shift_ = low
        self.spread_ = np.where(high > low, high - low if self.scale == "minmax" else spread, 1)

    def transform(self, X: Any) -> Any:
        X = as_table(X)
        numbers = self._numbers(X)
        if sparse.issparse(numbers):
            numbers.data = np.nan_to_num(numbers.data) / self.spread_[numbers.indices]
            return numbers
        if self.impute:
            np.copyto(numbers, self.fill_, where=np.isnan(numbers))
        numbers -= self.shift_
        numbers /= self.spread_
        if self.one_hot and not self.levels_:
            return numbers

        codes = {c: level_codes(v, self.levels_[c]) for c, v in columns_at(X, self.levels_).items()}
        if not self.one_hot:
            columns: dict[int, Any] = dict(zip(self.numeric_, numbers.T, strict=True))
            columns |= {c: pd.Categorical.from_codes(codes[c], self.levels_[c]) for c in codes}
            return pd.DataFrame(dict(sorted(columns.items()))).set_axis(column_names(X), axis=1)
        matrix = np.empty((len(numbers), len(self.owners_)))
        starts = np.searchsorted(self.owners_, np.arange(self.n_features_in_ + 1))
        matrix[:, starts[self.numeric_]] = numbers
        for column, levels in self.levels_.items():
            matrix[:, starts[column] : starts[column + 1]] = codes[column][:, None] == _dummies(
                levels
            )
        return matrix


def _dummies(levels: list[str]) -> np.ndarray:
    return np.array([1]) if len(levels) == 2 else np.arange(len(levels))


def encoder_for(estimator: Any, X: Any, target: Target, scale: str | None) -> TableEncoder:
    """An unfitted encoder that leaves to the estimator what a trial fit shows it can handle."""
    encoder = TableEncoder(scale, densify=X.shape[0] * X.shape[1] <= _DENSE_CELLS)
    if estimator is None or sparse.issparse(X):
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
