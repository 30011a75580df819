"""Parts of a table, whether it is an array, a DataFrame or a sparse matrix."""

import numpy as np
import pandas as pd
from scipy import sparse

from pymoo_fs.kinds import Table

MOST_DENSE_CELLS = 2**22  # a sparse matrix up to this size is faster dense


def labelled(X: Table, labels: pd.Index | None) -> sparse.csr_array:
    """A sparse matrix that carries the `labels` of its columns, if it has any."""
    X = sparse.csr_array(X)
    X.labels = labels
    return X


def take(
    X: Table, rows: np.ndarray | slice = slice(None), columns: np.ndarray | slice = slice(None)
) -> Table:
    """Rows and columns of a table, by position."""
    if isinstance(X, pd.DataFrame):
        return X.iloc[rows, columns]
    part, labels = X if _is_all(rows) else X[rows], getattr(X, "labels", None)
    part = part if _is_all(columns) else part[:, columns]
    return part if labels is None else labelled(part, labels[columns])


def _is_all(positions: object) -> bool:
    return isinstance(positions, slice) and positions == slice(None)
