"""Signs that a table will give a misleading result."""

import math
import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from pymoo_fs.data.cells import Parsed, are_numeric
from pymoo_fs.data.dataset import listing
from pymoo_fs.data.schema import Schema
from pymoo_fs.data.screening import FEW_VALUES, names_subjects

_LEAST_ROWS = 12
_MOST_CLASSES = 50
_SAMPLE_ROWS = 20_000
_ALIKE = "differ only in case or a full stop, but count separately."


def label_notices(y: pd.Series) -> list[str]:
    """Point out labels that look like two spellings of one class."""
    if not isinstance(y.dtype, pd.CategoricalDtype):
        return []
    notices = []
    labels, last = y.cat.categories, y.iloc[-1]
    if alike := _spelled_alike(labels):
        notices.append(f"The labels {listing(alike)} {_ALIKE}")
    if (y == last).sum() == 1 and labels.str.startswith(last).sum() > 1:
        notices.append(f"Only the last row has the label {listing([last])}. Is the file cut short?")
    return notices


def spelling_notices(schema: Schema) -> list[str]:
    """Point out categories that look like two spellings of one. One notice covers all columns."""
    alike_in = cache(_spelled_alike)
    found = {column.name: alike for column in schema.columns if (alike := alike_in(column.levels))}
    if not found:
        return []
    first, *others = found
    more = f" So do some in {listing(others)}." if others else ""
    return [f"In {first!r}, {listing(found[first])} {_ALIKE}{more}"]


def _spelled_alike(values: Iterable[str]) -> list[str]:
    spellings: dict[str, list[str]] = {}
    for value in values:
        key = unicodedata.normalize("NFKC", value).casefold().removesuffix(".")
        spellings.setdefault(key, []).append(value)
    return [value for alike in spellings.values() if len(alike) > 1 for value in alike]


def subject_notices(cells: Parsed, names: list[str], places: np.ndarray, y: pd.Series) -> list[str]:
    """Point out columns whose repeated values look like the subjects that the rows came from."""
    notices, labels = [], pd.factorize(y)[0]
    for j in places:
        name, named = names[j], names_subjects(names[j])
        if not (named or (cells.worded[j] and len(cells.text(j).values) >= FEW_VALUES)):
            continue
        levels, codes = cells.text(j)
        repeats = 2 < len(levels) <= 0.95 * (codes >= 0).sum()
        if repeats and (named or (len(levels) <= len(y) / 2 and _decide(codes[None], labels)[0])):
            notices.append(
                f"{name!r} looks like a subject id: {len(levels):,} values in {len(y):,} rows. "
                "Give it to --groups, or rows of one subject will be on both sides of a split "
                "and the error will look too low."
            )
    return notices


def leak_notices(X: pd.DataFrame, y: pd.Series) -> list[str]:
    """Point out features that alone predict the target almost perfectly."""
    if len(y) > _SAMPLE_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(len(y), _SAMPLE_ROWS, replace=False))
        X, y = X.iloc[rows], y.iloc[rows]
    labels, classes = pd.factorize(y)
    if len(y) < _LEAST_ROWS or len(classes) < 2:
        return []
    numeric, leaks = are_numeric(X), np.zeros(X.shape[1], dtype=bool)
    numbers = X.loc[:, numeric].to_numpy(dtype=float)
    if len(classes) <= _MOST_CLASSES:
        leaks[numeric] |= _separates(numbers, labels)
    if len(classes) == 2:
        leaks[numeric] |= _correlation(numbers, labels) > 0.97
    elif not isinstance(y.dtype, pd.CategoricalDtype):
        leaks[numeric] |= _correlation(numbers, y.to_numpy()) > 0.999
    most = min(len(y) / 4, max(FEW_VALUES, 2 * len(classes)))
    for j in np.flatnonzero(~numeric):
        values = X.iloc[:, j].array
        leaks[j] = len(values.categories) <= most and _decide(values.codes[None], labels)[0]
    found = X.columns[leaks].tolist()
    if not found:
        return []
    return [
        f"{listing(found)} {'gives' if len(found) == 1 else 'each give'} away the label "
        f"{y.name!r}. Use --drop on a column that would not be known when predicting."
    ]


def _decide(codes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row of codes, whether it removes nearly all the errors of guessing one label."""
    classes, levels = labels.max() + 1, int(codes.max()) + 2
    categories = codes + (1 + levels * np.arange(len(codes)))[:, None]
    pairs, counts = np.unique(categories * classes + labels, return_counts=True)
    best = np.zeros(len(codes) * levels, dtype=counts.dtype)
    np.maximum.at(best, pairs // classes, counts)
    errors = len(labels) - best.reshape(-1, levels).sum(axis=1)
    return errors <= 0.02 * (len(labels) - np.bincount(labels).max())


def _separates(numbers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Which columns give each class a range of its own, where luck cannot explain that."""
    sizes = np.bincount(labels)
    log_orders = math.lgamma(len(labels) + 1) - sum(math.lgamma(size + 1) for size in sizes)
    log_luck = math.log(numbers.shape[1] + 1) + math.lgamma(len(sizes) + 1) - log_orders
    parts = (numbers[labels == label] for label in range(len(sizes)))
    low, high = np.array([(np.fmin.reduce(p), np.fmax.reduce(p)) for p in parts]).swapaxes(0, 1)
    apart = (np.sort(low, axis=0)[1:] > np.sort(high, axis=0)[:-1]).all(axis=0)
    return apart & (np.isnan(numbers).mean(axis=0) < 0.2) & (log_luck < math.log(0.001))


def _correlation(numbers: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each column's absolute correlation with y. A missing cell counts as the mean."""
    present = ~np.isnan(numbers)
    with np.errstate(all="ignore"):
        centred = numbers - numbers.sum(axis=0, where=present) / present.sum(axis=0)
        centred[~present] = 0
        y = y - y.mean()
        return np.abs(y @ centred) / np.sqrt(np.einsum("ij,ij->j", centred, centred) * (y @ y))
