"""Features that alone give away the target."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from pymoo_fs.data.cells import are_numeric
from pymoo_fs.data.screening import FEW_VALUES

_LEAST_ROWS = 12
_MOST_CLASSES = 50
_SAMPLE_ROWS = 20_000
_LUCK = 0.001  # The highest chance that any column would do as well on shuffled labels.


def leaking_columns(X: pd.DataFrame, y: pd.Series) -> list[str]:
    """Return the columns that alone predict `y` almost perfectly, and so may be its consequence.

    These are numbers that give each class a range of its own or are nearly a linear function of
    the target, categories that decide the class, and columns that are filled or empty for one
    class only. At most 20,000 rows are looked at.
    """
    numeric = are_numeric(X)
    categories = {name: pd.Categorical(cells) for name, cells in X.loc[:, ~numeric].items()}
    found = set(leaks_among(X.loc[:, numeric], categories, y))
    return [str(name) for name in X.columns if name in found]


def leaks_among(
    numeric: pd.DataFrame, categories: Mapping[str, pd.Categorical], y: pd.Series
) -> list[str]:
    """`leaking_columns`, for features that are already parted by type."""
    rows: slice | np.ndarray = slice(None)
    if len(y) > _SAMPLE_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(len(y), _SAMPLE_ROWS, replace=False))
    y, numbers = y.iloc[rows], numeric.iloc[rows].to_numpy(float, na_value=np.nan)
    labels, classes = pd.factorize(y, use_na_sentinel=False)
    if len(y) < _LEAST_ROWS or len(classes) < 2:
        return []
    names = [*numeric.columns, *categories]
    codes = np.array([values.codes[rows] for values in categories.values()], int).reshape(
        -1, len(y)
    )
    beyond_luck = _beyond_luck(np.bincount(labels), len(names))
    by_value = np.zeros(numbers.shape[1], dtype=bool)
    if len(classes) <= _MOST_CLASSES and beyond_luck:
        by_value |= _separates(numbers, labels)
    if len(classes) == 2:
        by_value |= _correlation(numbers, labels) > 0.97
    elif y.dtype.kind in "iuf":
        by_value |= _correlation(numbers, y.to_numpy(float)) > 0.999
    leaks = np.append(by_value, _decides(codes, labels) & beyond_luck)
    if len(classes) <= _MOST_CLASSES:
        leaks |= _marks_a_class(np.hstack([~np.isnan(numbers), codes.T >= 0]), labels)
    return [names[j] for j in np.flatnonzero(leaks)]


def _beyond_luck(sizes: np.ndarray, columns: int) -> bool:
    """Whether classes of these sizes are too large for some column to sort them by chance."""
    log_orders = math.lgamma(sizes.sum() + 1) - sum(math.lgamma(size + 1) for size in sizes)
    return math.log(columns + 1) + math.lgamma(len(sizes) + 1) - log_orders < math.log(_LUCK)


def _separates(numbers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Which columns give each class a range of its own."""
    parts = (numbers[labels == label] for label in range(labels.max() + 1))
    low, high = np.array([(np.fmin.reduce(p), np.fmax.reduce(p)) for p in parts]).swapaxes(0, 1)
    apart = (np.sort(low, axis=0)[1:] > np.sort(high, axis=0)[:-1]).all(axis=0)
    return apart & (np.isnan(numbers).mean(axis=0) < 0.2)


def _correlation(numbers: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each column's absolute correlation with y. A missing cell counts as the mean."""
    present = ~np.isnan(numbers)
    with np.errstate(all="ignore"):
        centred = numbers - numbers.sum(axis=0, where=present) / present.sum(axis=0)
        centred[~present] = 0
        y = y - y.mean()
        covariance = np.einsum("i,ij->j", y, centred)
        return np.abs(covariance) / np.sqrt(np.einsum("ij,ij->j", centred, centred) * (y**2).sum())


def _decides(codes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Which rows of codes have few values, yet remove nearly all errors of guessing one label."""
    classes, levels = labels.max() + 1, codes.max(axis=1) + 1
    few = levels <= min(len(labels) / 4, max(FEW_VALUES, 2 * classes))
    span = levels[few].max(initial=0) + 1  # A missing cell is -1, and counts as a category.
    categories = codes[few] + (1 + span * np.arange(few.sum()))[:, None]
    pairs, counts = np.unique(categories * classes + labels, return_counts=True)
    best = np.zeros(few.sum() * span, dtype=counts.dtype)
    np.maximum.at(best, pairs // classes, counts)
    errors = len(labels) - best.reshape(-1, span).sum(axis=1)
    few[few] = errors <= 0.02 * (len(labels) - np.bincount(labels).max())
    return few


def _marks_a_class(filled: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Which columns are filled, or else empty, in the rows of one class and in hardly any other."""
    marks, gappy = np.zeros(filled.shape[1], dtype=bool), ~filled.all(axis=0)
    for label, size in enumerate(np.bincount(labels)):
        sizes = np.array([size, len(labels) - size])
        if sizes.min() >= FEW_VALUES and _beyond_luck(sizes, len(marks)):
            differing = (filled[:, gappy] != (labels == label)[:, None]).sum(axis=0)
            marks[gappy] |= np.minimum(differing, len(labels) - differing) <= 0.1 * sizes.min()
    return marks
