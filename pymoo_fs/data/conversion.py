"""Applying a schema: the one way from cells to typed columns."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from pymoo_fs.data.cells import Parsed
from pymoo_fs.data.dataset import DataError, listing
from pymoo_fs.data.schema import Column


def convert(
    cells: Parsed, columns: Sequence[Column], places: Sequence[int]
) -> tuple[pd.DataFrame, list[str]]:
    """Read the cells at each of `places` as its column says. Return the table, and notices."""
    match = cache(_match)  # The columns of a wide table have few sets of levels among them.
    numeric, others = {}, {}
    for column, j in zip(columns, places, strict=True):
        if column.kind == "category":
            values, codes = cells.text(j)
            recode, dtype = match(values, column.levels)
            others[column.name] = pd.Categorical.from_codes(
                recode[codes], dtype=dtype, validate=False
            )
        else:
            numeric[column.name] = j
    table, notices = _numbers(cells, list(numeric), list(numeric.values()))
    if others:
        words = pd.DataFrame(others, copy=False)
        order = [column.name for column in columns]
        table = pd.concat([table, words], axis=1)[order] if numeric else words
    return table, notices


def _numbers(cells: Parsed, names: list[str], places: list[int]) -> tuple[pd.DataFrame, list[str]]:
    if (unsettled := cells.unsettled[:, places]).any():
        row, k = np.argwhere(unsettled)[0]
        raise DataError(
            f"{cells.frame.iat[row, places[k]].strip()!r} in row {cells.frame.index[row]}, column "
            f"{places[k] + 1} could be a fraction or thousands. "
            "Give the decimal mark with --decimal '.' or --decimal ','."
        )
    numbers, notices = cells.numbers[:, places], []
    if (infinite := np.isinf(numbers)).any():
        where = listing([names[k] for k in np.flatnonzero(infinite.any(axis=0))])
        notices.append(f"{infinite.sum():,} infinite value(s) in {where} were read as missing.")
        numbers[infinite] = np.nan
    return pd.DataFrame(numbers, columns=names, copy=False), notices


def _match(values: Sequence[str], levels: Sequence[str]) -> tuple[np.ndarray, pd.CategoricalDtype]:
    """Return the code of each value, or -1, and the type that the codes belong to."""
    code_of = {level: code for code, level in enumerate(levels)}
    codes = [code_of.get(unicodedata.normalize("NFC", value), -1) for value in values]
    return np.array(codes, dtype=np.int32), pd.CategoricalDtype(pd.Index(levels, dtype=object))
