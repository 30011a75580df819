"""Checks on what the user gives: the table, the target and the estimator."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from pymoo_fs.scoring import Target


def as_table(X: Any) -> Any:
    """`X` as a numeric array, a sparse matrix, or a DataFrame whose columns keep their types."""
    if sparse.issparse(X):
        X = sparse.csr_array(X)
    elif not isinstance(X, pd.DataFrame | np.ndarray) and hasattr(X, "columns"):
        X = pd.DataFrame({name: np.asarray(X[name]) for name in X.columns})
    elif not isinstance(X, pd.DataFrame):
        array = np.asarray(X)
        X = np.asarray(X, dtype=object) if array.dtype.kind in "US" else array
    if X.ndim != 2:
        raise ValueError(f"X must be a table of rows and columns, not of shape {X.shape}")
    if 0 in X.shape:
        lacking = "feature(s)" if X.shape[0] else "sample(s)"
        raise ValueError(f"X has 0 {lacking} (shape={X.shape}) while a minimum of 1 is required.")
    if isinstance(X, np.ndarray) and X.dtype.kind not in "biuf":
        X = pd.DataFrame(X)
    return X.infer_objects() if isinstance(X, pd.DataFrame) else X


def column_names(X: Any) -> np.ndarray:
    names = X.columns if isinstance(X, pd.DataFrame) else range(X.shape[1])
    return np.array([f"x{n}" if isinstance(n, Integral) else str(n) for n in names], dtype=object)


def as_column(values: Any, n_rows: int, argument: str) -> np.ndarray:
    """One value per row, none missing, in a type that can be sorted."""
    array = np.asarray(values)
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):
        array = np.asarray(values, dtype=object)  # or a NaN among text would turn into "nan"
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"{argument} should be a 1d array, not of shape {array.shape}")
    if len(array) != n_rows:
        raise ValueError(f"X has {n_rows} rows but {argument} has {len(array)}; they must match")
    if len(missing := np.flatnonzero(pd.isna(array))):
        raise ValueError(
            f"{argument} is missing in {len(missing)} rows, first in row {missing[0]}; "
            "drop those rows or fill them in"
        )
    if array.dtype.kind == "O":
        array = np.array(array.tolist()) if _is_numeric(array) else array.astype(str)
    if array.dtype.kind == "f" and np.isinf(array).any():
        raise ValueError(f"{argument} holds infinity; drop those rows or give finite values")
    return array


def _is_numeric(objects: np.ndarray) -> bool:
    kind = pd.api.types.infer_dtype(objects)
    return kind in ("integer", "floating", "mixed-integer-float", "boolean")


def _looks_continuous(y: np.ndarray) -> bool:
    """Whether numbers are fractional, or too varied to be classes of so many rows."""
    distinct = len(np.unique(y))
    is_varied = distinct > 100 or distinct > max(2 * np.sqrt(len(y)), 20) or distinct == len(y) > 5
    return bool((y % 1).any() or is_varied)


def as_target(y: Any, n_rows: int, task: str = "auto", estimator: Any = None) -> Target:
    """Decide between classification and regression, and code the labels."""
    if task not in ("auto", "classification", "regression"):
        raise ValueError(f"task must be 'auto', 'classification' or 'regression', not {task!r}")
    is_categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    y = as_column(y, n_rows, "y")
    if estimator is not None:
        if not (hasattr(estimator, "fit") and hasattr(estimator, "__sklearn_tags__")):
            raise ValueError(f"estimator must be a scikit-learn estimator, not {estimator!r}")
        if is_classifier(estimator) or is_regressor(estimator):
            implied = "classification" if is_classifier(estimator) else "regression"
            if task not in ("auto", implied):
                raise ValueError(f"task={task!r}, but the estimator is for {implied}; change one")
            task = implied
    if task == "auto" and not is_categorical and y.dtype.kind in "iuf" and _looks_continuous(y):
        task = "regression"

    distinct, codes = np.unique(y, return_inverse=True)
    if len(distinct) < 2:
        raise ValueError(f"y has only one class or value ({distinct[0]}); it needs at least two")
    if task == "regression":
        if y.dtype.kind not in "biuf":
            raise ValueError("y must be numeric for regression; use task='classification'")
        return Target(y.astype(float))
    if y.dtype.kind == "f" and (distinct % 1).any():  # scikit-learn refuses fractional classes
        return as_target(y.astype(str), n_rows, task)
    return Target(codes, distinct)


def as_seed(random_state: Any) -> int:
    """An integer seed. None gives a fresh one, without touching any global generator."""
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    raise ValueError(f"random_state must be an integer in [0, 2**32) or None, not {random_state!r}")


def as_estimator(estimator: Any, target: Target, seed: int) -> Any:
    """A seeded clone of the estimator; 5-NN if there is none."""
    if estimator is None:
        return KNeighborsRegressor() if target.classes is None else KNeighborsClassifier()
    unset = [
        name
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed))
