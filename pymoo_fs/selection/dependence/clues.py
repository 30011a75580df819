"""Where a table may hold its dates and its subjects: in columns, in its index, or inside names."""

import re
import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from pymoo_fs.data.aside import UNORDERED, written_dates
from pymoo_fs.data.dates import AmbiguousDatesError
from pymoo_fs.kinds import Table
from pymoo_fs.messages import Notice
from pymoo_fs.problems.inputs import column_names, date_columns

_CALENDAR = ("year", "quarter", "month", "week", "day", "hour")
_MAY_BE_DATES = re.compile("date|time", re.IGNORECASE)
_LAST_PART = r"[-_. /:#][^-_. /:#]+$"
_HEAD = 200  # rows


class Clue(NamedTuple):
    """Values for each row, and the positions of the columns that they come from.

    A calendar has the names of its `parts`, such as the month, which are features as well.
    """

    name: str
    values: pd.Series
    columns: tuple[int, ...] = ()
    parts: tuple[str, ...] = ()


def _levels(X: pd.DataFrame) -> list[Clue]:
    """The levels of the index that do not just count the rows."""
    levels = map(X.index.get_level_values, range(X.index.nlevels))
    return [
        Clue(str(level.name or "the index"), pd.Series(level))
        for level in levels
        if level.name is not None or level.dtype.kind not in "iu"
    ]


def _columns(X: pd.DataFrame, is_wanted: Callable[[str, bool], object]) -> list[Clue]:
    """The columns that are wanted by their name, and by whether they hold text or dates."""
    return [
        Clue(name, X.iloc[:, c].reset_index(drop=True), (c,))
        for c, (name, dtype) in enumerate(zip(column_names(X).tolist(), X.dtypes, strict=True))
        if is_wanted(name, dtype.kind in "MO")
    ]


def date_clues(X: Table) -> list[Clue]:
    """All that can put the rows in order of time."""
    if not isinstance(X, pd.DataFrame):
        return []
    found, columns = [], _columns(X, lambda name, is_text: is_text or _MAY_BE_DATES.search(name))
    for clue in columns + _levels(X):
        try:
            is_typed = date_columns(clue.values.to_frame())
            dates = clue.values if is_typed else written_dates(clue.values, clue.name)
        except AmbiguousDatesError as error:
            warnings.warn(Notice("{}", str(error) + UNORDERED), stacklevel=2)
        else:
            found += [] if dates is None else [clue._replace(values=dates)]
    return found + _calendar(X)


def _calendar(X: pd.DataFrame) -> list[Clue]:
    """A column "year", with any finer ones, if they date each row apart from the others.

    A year that many rows share is more often a feature, such as that of a car.
    """
    named = _columns(X, lambda name, _: name.lower() in _CALENDAR) + _levels(X)
    by_unit = {clue.name.lower(): clue for clue in named}
    if "year" not in by_unit:
        return []
    parts = [by_unit[unit] for unit in _CALENDAR if unit in by_unit]
    numbers = pd.concat([_as_counts(part.values) for part in parts], axis=1, ignore_index=True)
    numbers = numbers.dropna(axis=1, how="all")
    if 0 not in numbers:
        return []
    order = numbers.groupby(list(numbers)).ngroup()
    names, columns = tuple(p.name for p in parts), sum((p.columns for p in parts), ())
    is_distinct = order.nunique() >= 0.9 * len(X)
    return [Clue(", ".join(names), order, columns, names)] if is_distinct else []


def _as_counts(values: pd.Series) -> pd.Series:
    """Numbers as they are, and months by their names."""
    if values.dtype.kind in "iuf":
        return values
    text = values.astype(str)
    months = pd.to_datetime(text.str[:3], format="%b", errors="coerce").dt.month
    return months.fillna(pd.to_numeric(text, errors="coerce"))


def subject_clues(X: Table, but: Sequence[Clue] = ()) -> list[Clue]:
    """Besides the columns: the index, and what names such as "P07_visit2" have in common."""
    if not isinstance(X, pd.DataFrame):
        return []
    taken = {name for clue in but for name in clue.parts or [clue.name]}
    levels = [clue for clue in _levels(X) if clue.name not in taken]
    words = _columns(X, lambda name, is_text: is_text and name not in taken)
    stems = [
        Clue(
            f"{c.name} less its last part",
            c.values.astype(str).str.replace(_LAST_PART, "", regex=True),
            c.columns,
        )
        for c in words + levels
        if (head := c.values[:_HEAD]).is_unique and head.astype(str).str.contains(_LAST_PART).all()
    ]
    return levels + stems
