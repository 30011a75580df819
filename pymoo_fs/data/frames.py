"""DataFrames, the user's own and Parquet's, and turning a table on its side."""

import numpy as np
import pandas as pd

from pymoo_fs.data.cells import text_of
from pymoo_fs.data.dataset import DataError
from pymoo_fs.data.dates import DATE_OR_TIME
from pymoo_fs.data.source import Source, check_size


def from_frame(frame: pd.DataFrame, *, counters: bool = False) -> Source:
    """Trust a frame's types. Its index comes after its columns, and is no feature.

    Args:
        counters: Whether to list an index of whole numbers that has no name.
    """
    check_size(rows=frame.shape[0], columns=frame.shape[1])
    nominal, unusable, width = set(), {}, frame.shape[1]
    for j, dtype in enumerate(frame.dtypes.tolist()):
        if isinstance(dtype, pd.CategoricalDtype):
            nominal.add(j)
        elif _is_dated(dtype):
            unusable[j] = "dates"
    if len(frame):
        objects = np.flatnonzero(frame.dtypes == "object")
        for j, cells in zip(objects.tolist(), frame.iloc[:, objects].to_numpy().T, strict=True):
            if isinstance(cells[pd.notna(cells).argmax()], list | tuple | set | dict | np.ndarray):
                unusable[j] = "lists or records"
    for level in map(frame.index.get_level_values, range(frame.index.nlevels)):
        counts = level.name is None and level.dtype.kind in "iu"
        if counts and not (counters and not isinstance(level, pd.RangeIndex)):
            continue
        dated = _is_dated(level.dtype) or all(DATE_OR_TIME.fullmatch(str(v)) for v in level[:20])
        unusable[frame.shape[1]] = "row counter" if counts else "dates" if dated else "identifier"
        cells = level.to_timestamp() if isinstance(level, pd.PeriodIndex) else level
        name = "index" if level.name is None else level.name
        frame = pd.concat([frame, pd.Series(cells, frame.index, name=name)], axis=1)
    return Source(frame, nominal=nominal, unusable=unusable, added=frame.shape[1] - width)


def transposed(source: Source) -> Source:
    """Turn a table whose columns are samples. Its index or first column names the features."""
    if source.width < 2 and not source.added:
        raise DataError("--transpose needs a column of names and a column for each sample.")
    indexed = source.unusable.get(source.width) in ("identifier", "dates")
    names = text_of(source.frame, source.width if indexed else 0).cells().tolist()
    samples = slice(0 if indexed else 1, source.width)
    frame = pd.DataFrame(cells := source.frame.iloc[:, samples].to_numpy().T, dtype=cells.dtype)
    frame.insert(0, "sample", source.headings[samples])
    frame.columns = ["sample" if "sample" not in names else "", *names]
    frame.index = source.names[samples]
    return Source(
        frame, unusable={0: "identifier"}, european=source.european, notices=source.notices
    )


def _is_dated(dtype: np.dtype) -> bool:
    return dtype.kind == "M" or isinstance(dtype, pd.PeriodDtype)
