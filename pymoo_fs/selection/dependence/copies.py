"""Finding rows that are copies of each other, and columns that are."""

import numpy as np
import pandas as pd
from scipy import sparse

from pymoo_fs.kinds import Table
from pymoo_fs.problems.categories import categorical_columns
from pymoo_fs.scoring import take

_MOST_CHECKED = 500  # repeated rows
_MOST_COLUMNS = 300  # with more, two rows are not equal by chance
_WIDE = 4000  # columns, of which a look at a part rules out most copies and twins
_TOP_ROWS = 20


def as_numbers(X: Table) -> np.ndarray:
    """A dense table as floats, with codes for its categories."""
    if not isinstance(X, pd.DataFrame):
        return np.asarray(X, float)
    words = categorical_columns(X)
    numbers = np.empty(X.shape, order="F")
    numeric = np.delete(np.arange(X.shape[1]), list(words))
    numbers[:, numeric] = X.iloc[:, numeric].to_numpy(float, na_value=np.nan)
    for c, column in words.items():
        numbers[:, c] = pd.factorize(column)[0]
    return numbers


def _hashes(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A hash of each cell and its column. A row's hash is their sum, in which 0 counts nothing."""
    bits = np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
    salts = pd.util.hash_array(columns.astype(np.uint64) + 1) | np.uint64(1)
    return pd.util.hash_array(bits.ravel()).reshape(bits.shape) * salts * (values != 0)


def find_copies(X: Table) -> np.ndarray | None:
    """A code that equal rows share, unless there are none or they are equal by nature.

    Where few rows are possible, rows repeat by nature, and then most of the repeated ones also
    have a neighbour that differs in just one column. Copies of a row have none.
    """
    if sparse.issparse(X):
        cells = _hashes(X.data.astype(float), X.indices)
        totals = np.r_[np.uint64(0), cells.cumsum()]
        rows = totals[X.indptr[1:]] - totals[X.indptr[:-1]]
        is_short = np.diff(X.indptr) <= 3  # rows of a few words repeat by nature
        codes = pd.factorize(np.where(is_short, np.arange(len(rows), dtype=np.uint64), rows))[0]
        return codes if codes.max() + 1 < len(codes) else None

    if (
        X.shape[1] > _WIDE
        and find_copies(take(X, columns=slice(0, None, 2 * X.shape[1] // _WIDE))) is None
    ):
        return None
    numbers = as_numbers(X)
    columns = np.flatnonzero(~_number_the_rows(numbers[:5000]))
    if not len(columns):
        return None
    steps = np.array_split(columns, min(len(columns), 1 + numbers.size // 2**22))
    rows = np.sum([_hashes(numbers[:, step], step).sum(axis=1) for step in steps], axis=0)
    codes, distinct = pd.factorize(rows)
    repeated = np.flatnonzero(np.bincount(codes) > 1)[:_MOST_CHECKED]
    if not len(repeated):
        return None
    first_rows = np.unique(codes, return_index=True)[1]
    has_neighbour = np.zeros(len(repeated), bool)
    for c in columns if len(columns) <= _MOST_COLUMNS else ():
        others = pd.Series(distinct - _hashes(numbers[first_rows, c], np.array([c])))
        has_neighbour |= (
            others[others.isin(others[repeated])].duplicated(keep=False)[repeated].to_numpy()
        )
    return None if has_neighbour.mean() > 1 / 3 else codes


def _number_the_rows(numbers: np.ndarray) -> np.ndarray:
    """Which columns are counters or identifiers, which tell even copies apart."""
    is_whole = (numbers == np.floor(numbers)).all(axis=0)
    ordered = np.sort(numbers[:, is_whole], axis=0)
    is_whole[is_whole] = (ordered[1:] > ordered[:-1]).all(axis=0)
    return is_whole


def find_twins(X: Table) -> dict[int, int]:
    """Each column that repeats an earlier one, also in other units, and that earlier column."""
    if sparse.issparse(X) or X.shape[0] < _TOP_ROWS:
        return {}
    suspects = np.arange(X.shape[1])
    if X.shape[1] > _WIDE:
        unit, runs = _directions(as_numbers(take(X, slice(_TOP_ROWS))))
        suspects = np.flatnonzero((np.bincount(runs)[runs] > 1) | np.isnan(unit[0]))
        X = take(X, columns=suspects)
    numbers, words, twins = as_numbers(X), categorical_columns(X), dict[int, int]()
    (unit, runs), gaps = _directions(numbers), ~np.isfinite(numbers)
    firsts = np.unique(runs, return_index=True)[1][runs]
    for c in np.flatnonzero(firsts != np.arange(len(runs))).tolist():
        first = int(firsts[c])
        is_same_kind = (c in words) == (first in words) and (gaps[:, c] == gaps[:, first]).all()
        if is_same_kind and abs(unit[:, c] @ unit[:, first]) > 1 - 1e-12:
            twins[int(suspects[c])] = int(suspects[first])
    return twins


def _directions(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centred columns at length 1, and a number from 0 for each that twins share."""
    gaps = ~np.isfinite(numbers)
    with np.errstate(all="ignore"):
        means = numbers.sum(axis=0, where=~gaps) / (~gaps).sum(axis=0)
        unit = np.where(gaps, 0, numbers - means)
        unit /= np.sqrt(np.einsum("ij,ij->j", unit, unit))
    # Twins have the same projection on any direction, up to its sign.
    marks = np.abs(np.random.default_rng(0).normal(size=len(unit)) @ unit)
    order, runs = np.argsort(marks), np.zeros(len(marks), int)
    runs[order[1:]] = np.cumsum(~(np.diff(marks[order]) < 1e-9))
    return unit, runs
