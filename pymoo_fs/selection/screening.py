"""Narrowing a very wide table to the columns that a search has any chance of finding."""

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches

from pymoo_fs.problems.categories import categorical_columns
from pymoo_fs.problems.rankings import explained_variance
from pymoo_fs.problems.rows import Rows
from pymoo_fs.selection.dependence.copies import as_numbers

MOST_SEARCHED = 20_000  # columns
_BATCH_CELLS = 2**18


def weakest(rows: Rows, columns: np.ndarray) -> np.ndarray:
    """Those of the `columns` that are not among the best by F-score. Categories all stay."""
    if len(columns) <= MOST_SEARCHED:
        return columns[:0]
    size = len(columns) if sparse.issparse(rows.X) else 1 + _BATCH_CELLS // len(rows)
    parts = (rows.with_columns(columns[batch]) for batch in gen_batches(len(columns), size))
    merits = np.concatenate(list(map(_merits, parts)))
    return columns[np.argsort(-merits, kind="stable")[MOST_SEARCHED:]]


def _merits(rows: Rows) -> np.ndarray:
    if sparse.issparse(rows.X):
        X = rows.X.astype(float)
        X.data = np.nan_to_num(X.data)
    else:
        X = as_numbers(rows.X)
        if (gaps := ~np.isfinite(X)).any():
            means = X.sum(axis=0, where=~gaps) / np.maximum((~gaps).sum(axis=0), 1)
            X = np.where(gaps, means, X)
    with np.errstate(all="ignore"):
        merits = explained_variance(X, rows.target.values)
    merits[list(categorical_columns(rows.X))] = np.inf
    return merits
