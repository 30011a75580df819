"""Checks on what the user gives: the table, its companion columns and the seed."""

import re
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from pymoo_fs.kinds import Seed, Table
from pymoo_fs.messages import ParameterError
from pymoo_fs.scoring.tables import MOST_DENSE_CELLS, labelled


def as_table(X: Any) -> Table:
    """`X` as a numeric array, a sparse matrix, or a DataFrame whose columns keep their types."""
    if sparse.issparse(X):
        X = labelled(X, getattr(X, "labels", None))
    elif _is_sparse_frame(X):
        X = labelled(X.astype(pd.SparseDtype(float, 0)).sparse.to_coo(), X.columns)
    elif hasattr(X, "to_pandas"):  # polars and pyarrow
        X = X.to_pandas()
    elif not isinstance(X, pd.DataFrame):
        array = np.asarray(X)
        X = np.asarray(X, dtype=object) if array.dtype.kind in "US" else array
    if X.ndim != 2:
        raise ParameterError(
            "{X} must be a table of rows and columns, not of shape {}. Reshape your data", X.shape
        )
    if 0 in X.shape:
        lacking = "feature(s)" if X.shape[0] else "sample(s)"
        raise ParameterError(
            "{X} has 0 {} (shape={}) while a minimum of 1 is required.", lacking, X.shape
        )
    if isinstance(X, np.ndarray) and X.dtype.kind == "c":
        raise ParameterError("Complex data not supported; {X} must hold real numbers")
    if isinstance(X, np.ndarray) and X.dtype.kind not in "biuf":
        X = pd.DataFrame(X)
    has_objects = isinstance(X, pd.DataFrame) and np.dtype(object) in set(X.dtypes)
    return X.infer_objects() if has_objects else X


def _is_sparse_frame(X: object) -> bool:
    """Whether it is a frame of numbers that is kept sparse, and would be large if it were not."""
    if not isinstance(X, pd.DataFrame) or X.size <= MOST_DENSE_CELLS:
        return False
    is_sparse = [getattr(dtype, "fill_value", None) == 0 for dtype in X.dtypes]
    return np.mean(is_sparse) > 0.9 and all(dtype.kind in "biuf" for dtype in X.dtypes)


class Names:
    """The names of a table's columns, made only on request: there may be millions."""

    def __init__(self, X: Table) -> None:
        self._count = X.shape[1]
        labels = X.columns if isinstance(X, pd.DataFrame) else getattr(X, "labels", None)
        self._given = None if labels is None else _as_names(labels.tolist())

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, columns: np.ndarray) -> np.ndarray:
        """The names at some positions, or under a mask."""
        if self._given is not None:
            return self._given[columns]
        return _as_names((np.flatnonzero(columns) if columns.dtype == bool else columns).tolist())

    def at(self, column: int) -> str:
        return self[np.array([column])][0]

    def find(self, name: str) -> list[int]:
        if self._given is not None:
            return np.flatnonzero(self._given == name).tolist()
        number = int(name[1:]) if re.fullmatch("x(0|[1-9][0-9]*)", name) else len(self)
        return [number] if number < len(self) else []


def _as_names(labels: Sequence[object]) -> np.ndarray:
    return np.array([f"x{n}" if type(n) is int else str(n) for n in labels], dtype=object)


def column_names(X: Table) -> np.ndarray:
    return Names(X)[np.arange(X.shape[1])]


def as_column(values: ArrayLike, X: Table, parameter: str) -> np.ndarray:
    """One value for each row of `X`, none missing, in a type that can be sorted."""
    name, array = f"{{{parameter}}}", np.asarray(values)
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):
        array = np.asarray(values, dtype=object)  # or a NaN among text would turn into "nan"
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ParameterError(name + " should be a 1d array, not of shape {}", array.shape)
    if len(array) != X.shape[0]:
        raise ParameterError("{X} has {} rows but " + name + " has {}", X.shape[0], len(array))
    if _is_reordered(values, X):
        raise ParameterError(
            name + " has the index labels of {X} in another order, so rows would be paired "
            "wrongly; give {}.loc[X.index], or an array to pair them by position",
            parameter,
        )
    if len(missing := np.flatnonzero(pd.isna(array))):
        raise ParameterError(
            name + " is missing in {} rows, first in row {}; drop those rows or fill them in",
            len(missing),
            missing[0],
        )
    if array.dtype.kind == "O":
        array = np.array(array.tolist()) if _is_numeric(array) else array.astype(str)
    if array.dtype.kind == "f" and np.isinf(array).any():
        raise ParameterError(name + " holds infinity; drop those rows or give finite values")
    return array


def _is_reordered(values: ArrayLike, X: Table) -> bool:
    if not (isinstance(X, pd.DataFrame) and isinstance(values, pd.Series | pd.DataFrame)):
        return False
    own, other = X.index, values.index
    return not own.equals(other) and own.isin(other).all() and other.isin(own).all()


def _is_numeric(objects: np.ndarray) -> bool:
    kind = pd.api.types.infer_dtype(objects)
    return kind in ("integer", "floating", "mixed-integer-float", "boolean")


def as_weights(values: ArrayLike | None, X: Table) -> np.ndarray | None:
    """Row weights, or None where there are none or all are 1."""
    if values is None:
        return None
    weights = as_column(values, X, "sample_weight")
    if weights.dtype.kind not in "biuf" or weights.min() < 0 or not weights.any():
        raise ParameterError("{sample_weight} must be numbers from 0, and not all zero")
    return None if (weights == 1).all() else weights.astype(float)


def as_steps(time: ArrayLike, X: Table) -> np.ndarray:
    """Each row's position among the distinct dates, or among any ordered numbers."""
    if np.ndim(time) == 1 and pd.api.types.infer_dtype(time) in _TIMES:
        ranks = pd.Series(time).rank(method="dense")
        time = ranks if isinstance(time, pd.Series) else ranks.to_numpy()
    values = as_column(time, X, "time")
    if values.dtype.kind not in "iufMm":
        raise ParameterError("{time} must hold dates or numbers; convert text with to_datetime")
    return np.unique(values, return_inverse=True)[1]


_TIMES = ("datetime64", "datetime", "date", "period", "timedelta64", "timedelta")


def date_columns(X: Table) -> dict[int, pd.Series]:
    """The columns that hold dates, by position."""
    if not isinstance(X, pd.DataFrame):
        return {}
    suspects = (c for c, dtype in enumerate(X.dtypes) if dtype.kind in "MO" and dtype != "category")
    columns = {c: X.iloc[:, c] for c in suspects}
    return {c: v for c, v in columns.items() if pd.api.types.infer_dtype(v) in _TIMES[:4]}


def as_seed(random_state: Seed) -> int:
    """An integer seed. None gives a fresh one, without touching any global generator."""
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    raise ParameterError(
        "{random_state} must be an integer in [0, 2**32) or None, not {!r}", random_state
    )
