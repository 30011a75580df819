"""Applying a schema: the one way from cells to typed columns, in training and afterwards."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pymoo_fs.data.cells import Parsed, flatten
from pymoo_fs.data.dataset import DataError, listing, shorten
from pymoo_fs.data.dates import read_dates
from pymoo_fs.data.levels import match_levels, present_values, sorted_levels
from pymoo_fs.data.notation import GAP, WORD
from pymoo_fs.data.schema import Column, Level

_Coding = tuple[np.ndarray, pd.CategoricalDtype]


class Converted(NamedTuple):
    """Typed columns. In a wide table they are far quicker to reach here than in a DataFrame."""

    names: list[str]
    numbers: pd.DataFrame
    others: dict[str, pd.Categorical | pd.Series]
    notices: list[str]

    def table(self) -> pd.DataFrame:
        """Return all columns, in order."""
        if not self.others:
            return self.numbers
        others = pd.DataFrame(self.others, copy=False)
        return (
            others if self.numbers.empty else pd.concat([self.numbers, others], axis=1)[self.names]
        )


def convert(cells: Parsed, columns: Mapping[int, Column]) -> Converted:
    """Read the cells at each index as its column says."""

    @cache  # The columns of a wide table have few sets of values among them.
    def coding(values: tuple[str, ...], levels: tuple[Level, ...]) -> _Coding:
        return _coding(values, levels, cells.missing)

    numeric, others, notices = {}, {}, []
    for j, column in columns.items():
        if column.kind == "number":
            numeric[j] = column.name
        elif column.kind == "category":
            values, codes = cells.text(j)
            recode, dtype = coding(values, column.levels)
            others[column.name] = _categorical(recode[codes], dtype)
            if len(dtype.categories) > len(column.levels):
                notices.append(_unseen_notice(others[column.name], column))
        else:
            others[column.name] = _OTHER_KINDS[column.kind](cells, j, column)
    numbers = _numbers(cells, numeric, notices)
    return Converted([column.name for column in columns.values()], numbers, others, notices)


def convert_one(cells: Parsed, j: int, column: Column) -> pd.Series:
    """`convert` for one column."""
    return convert(cells, {j: column}).table()[column.name]


def as_written(cells: Parsed, j: int, name: str) -> pd.Series:
    """Return a column's own cells, with no rule but that of gaps.

    They are unsorted categories, or plain text if they are many and hardly repeat.
    """
    if cells.scattered(j):
        return _trimmed(cells.frame, j).mask(cells.forms[:, j] == GAP).rename(name)
    values, codes = cells.text(j)
    gaps = np.zeros(len(values), dtype=bool)
    gaps[codes[cells.forms[:, j] == GAP]] = True
    recode = np.where(gaps, -1, np.cumsum(~gaps) - 1)
    levels = pd.Index(np.array(values, dtype=object)[~gaps], dtype=object)
    return pd.Series(_categorical(recode[codes], pd.CategoricalDtype(levels)), name=name)


def row_names(frame: pd.DataFrame, j: int) -> pd.Series:
    """Return an identifier: as it is if it has a type of its own, else as written."""
    column = frame.iloc[:, j].reset_index(drop=True)
    if column.dtype.kind in "iuM":
        return column
    written = _trimmed(frame, j)
    return written.where(written != "")


def _trimmed(frame: pd.DataFrame, j: int) -> pd.Series:
    return pc.utf8_trim_whitespace(flatten(frame.iloc[:, [j]])).to_pandas()


def _numbers(cells: Parsed, names: Mapping[int, str], notices: list[str]) -> pd.DataFrame:
    places = list(names)

    def first(found: np.ndarray) -> tuple[str, object, int]:
        row, k = np.argwhere(found)[0]
        return shorten(str(cells.frame.iat[row, places[k]])), cells.frame.index[row], places[k]

    if (words := cells.forms[:, places] == WORD).any():
        cell, row, j = first(words)
        raise DataError(
            f"Row {row} of the numeric column {names[j]!r} holds {cell!r}. "
            "Correct it, or name it with --missing."
        )
    if (unsettled := cells.unsettled[:, places]).any():
        cell, row, j = first(unsettled)
        raise DataError(
            f"{cell!r} in row {row}, column {cells.positions[j] + 1} ({names[j]!r}) could be a "
            "fraction or thousands. Give the decimal mark with --decimal '.' or --decimal ','."
        )
    adjacent = places and places == list(range(places[0], places[-1] + 1))  # These need no copy.
    numbers = cells.numbers[:, slice(places[0], places[-1] + 1) if adjacent else places]
    if (infinite := np.isinf(numbers)).any():
        where = listing([names[places[k]] for k in np.flatnonzero(infinite.any(axis=0))])
        notices.append(f"{infinite.sum():,} infinite value(s) in {where} were read as missing.")
        numbers = np.where(infinite, np.nan, numbers)
    return pd.DataFrame(numbers, columns=list(names.values()), copy=False)


def _coding(values: Sequence[str], levels: Sequence[Level], missing: Sequence[str]) -> _Coding:
    """The code of each value, and a type that has the levels and then any unseen values."""
    codes, unseen = match_levels(values, levels, missing)
    is_text = not levels or isinstance(levels[0], str)
    return codes, pd.CategoricalDtype(pd.Index([*levels, *unseen], object if is_text else None))


def _categorical(codes: np.ndarray, dtype: pd.CategoricalDtype) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def _unseen_notice(values: pd.Categorical, column: Column) -> str:
    count = np.count_nonzero(values.codes >= len(column.levels))
    unseen = listing(values.categories[len(column.levels) :].tolist(), 3)
    return f"{count:,} value(s) in {column.name!r} were not seen in training: {unseen}."


def _integers(cells: Parsed, j: int, column: Column) -> pd.Series:
    values = convert_one(cells, j, column._replace(kind="number"))
    return values.astype(np.int64) if (values == values.round()).all() else values


def _booleans(cells: Parsed, j: int, column: Column) -> pd.Series:
    values = convert_one(cells, j, column._replace(kind="category", levels=(False, True)))
    return values.astype(bool if values.cat.codes.isin([0, 1]).all() else object)


def _text(cells: Parsed, j: int, column: Column) -> pd.Series:
    """As written, so that "007" and "7" stay apart and long numbers lose no digits."""
    levels = sorted_levels(present_values(cells, j))
    return convert_one(cells, j, column._replace(kind="category", levels=levels))


def _dates(cells: Parsed, j: int, column: Column) -> pd.Series:
    dates = read_dates(cells, j, column.name, column.day_first)[0]
    if (failed := dates.isna().to_numpy() & (cells.forms[:, j] != GAP)).any():
        row = failed.argmax()
        raise DataError(
            f"Row {cells.frame.index[row]} of {column.name!r} holds "
            f"{shorten(str(cells.frame.iat[row, j]))!r}, which is not a date."
        )
    return dates


_OTHER_KINDS = {"integer": _integers, "boolean": _booleans, "text": _text, "date": _dates}
