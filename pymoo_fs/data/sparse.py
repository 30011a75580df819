"""Formats that store only the values that are not 0."""

import numpy as np
import pandas as pd
from scipy import sparse

from pymoo_fs.data.source import Options, Source, check_size

MOST_READ_DENSE = 2**24  # cells


def from_sparse(X: sparse.sparray, first: int, label: pd.Series | None, options: Options) -> Source:
    """Name the columns "column_N" from N = `first`, and put the label after them.

    Of a large matrix, only the columns that an option or the schema names become dense.
    """
    X, index = sparse.csr_array(X, dtype=float), pd.RangeIndex(1, X.shape[0] + 1)
    is_large = X.shape[0] * X.shape[1] > MOST_READ_DENSE
    named = options.schema.names if options.schema else options.mentioned * is_large
    digits = (name.removeprefix("column_") for name in named if name.startswith("column_"))
    dense = [int(number) - first for number in digits if number.isdecimal()]
    columns = np.union1d(dense, np.arange(0 if is_large else X.shape[1])).astype(int)
    columns = columns[(columns >= 0) & ((columns < X.shape[1]) | bool(options.schema))]
    others = np.setdiff1d(X.indices if is_large and not options.schema else [], columns)
    check_size(rows=len(index), columns=len(columns))
    check_size(columns=len(others))
    X.resize(len(index), max(X.shape[1], columns.max(initial=0) + 1))  # an absent index is all 0

    def names(positions: np.ndarray) -> list[str]:
        return [f"column_{position + first}" for position in positions.tolist()]

    frame = pd.DataFrame(X[:, columns].toarray(), index, names(columns))
    if label is not None:
        frame[label.name] = label.to_numpy()
    source = Source(frame, targets=[] if label is None else [len(columns)], positional=True)
    if len(others):
        kept = pd.DataFrame.sparse.from_spmatrix(X[:, others], index, names(others))
        source.sparse = kept.astype(pd.SparseDtype(float, 0))
        if empty := X.shape[1] - len(others) - len(columns):
            source.notices.append(f"Left out {empty:,} column(s) that are 0 in every row.")
    return source
