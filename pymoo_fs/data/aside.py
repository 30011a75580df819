"""What the columns that are left out still tell: the names, subjects and dates of the rows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pymoo_fs.data.cells import Parsed, are_whole
from pymoo_fs.data.conversion import as_written, row_names
from pymoo_fs.data.dates import AmbiguousDatesError, counted_dates, read_dates
from pymoo_fs.data.levels import present_values
from pymoo_fs.data.notation import GAP
from pymoo_fs.data.screening import (
    LEAST_DATE,
    are_dates,
    names_dates,
    names_rows,
    screen_numbers,
    screen_scattered,
    screen_text,
)
from pymoo_fs.data.source import Source

UNORDERED = " Until then they cannot put the rows in order."


def identifier_of(source: Source, rows: Parsed, reasons: Mapping[int, str]) -> int | None:
    """Return the column that best names the rows: the first that has a name for each one."""
    candidates = [
        j
        for j, reason in reasons.items()
        if reason == "identifier"
        or (reason in ("row counter", "dropped on request") and names_rows(source.headings[j]))
    ]
    rivals = candidates if len(candidates) > 1 else []
    distinct = (j for j in rivals if row_names(rows.frame, j).is_unique)
    return next(distinct, candidates[0] if candidates else None)


def set_aside(source: Source, rows: Parsed, reasons: Mapping[int, str]) -> pd.DataFrame | None:
    """Return the identifiers and dates among the columns that are left out."""
    aside = {}
    for j, reason in reasons.items():
        name = source.names[j]
        use = _use_of_dropped(source, rows, j) if reason == "dropped on request" else reason
        if use == "identifier":
            aside[name] = as_written(rows, j, name)
        elif use == "dates":
            try:
                if (dates := _dates(rows, j, name)) is not None:
                    aside[name] = dates
            except AmbiguousDatesError as error:
                source.notices.append(str(error) + UNORDERED)
    return pd.DataFrame(aside, copy=False) if aside else None


def written_dates(column: pd.Series, name: str) -> pd.Series | None:
    """Return the dates that a frame's column spells as text or as numbers, if it does."""
    if not len(some := column.iloc[:: max(1, len(column) // 50)].dropna()):
        return None
    if column.dtype.kind in "iuf":
        is_dated = names_dates(name) and some.min() >= LEAST_DATE
    else:
        is_dated = are_dates(list(map(str, some)))
    return _dates(Parsed(column.to_frame()), 0, name) if is_dated else None


def _dates(rows: Parsed, j: int, name: str) -> pd.Series | None:
    dates = read_dates(rows, j, name)[0]
    dates = dates if dates.count() else counted_dates(rows.numbers[:, j])
    return dates if dates.count() > np.count_nonzero(rows.forms[:, j] != GAP) / 2 else None


def _use_of_dropped(source: Source, rows: Parsed, j: int) -> str | None:
    """Whether a dropped column holds "dates", or repeats as the "identifier" of subjects would."""
    numbers, heading = rows.numbers[:, [j]], source.headings[j]
    if j in source.unusable:
        return source.unusable[j]
    if not (rows.worded[j] or are_whole(numbers)[0]):
        return None
    if j in rows.skimmed and screen_scattered(rows, j) == "dates":
        return "dates"
    values = present_values(rows, j)
    present = rows.text(j).rows_with(values)
    if rows.worded[j]:
        reason = screen_text(values, present, len(numbers), heading)
    else:
        reason = screen_numbers(numbers, [heading], np.array([0])).get(0)
    return reason if reason == "dates" else "identifier" if 1 < len(values) < present else None
