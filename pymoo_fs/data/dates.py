"""Dates and times as people write them."""

import re
from operator import methodcaller

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from pymoo_fs.data.cells import Parsed, flatten
from pymoo_fs.data.dataset import DataError
from pymoo_fs.data.notation import GAP, cast_all

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d:?\d\d)?"
_DAY = (
    r"([a-z]{3,9},? )?(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}"
    rf"|(19|20)\d\d-(0\d|1[0-2])|\d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}}"
    rf"|{_MONTH}[- ](\d\d?,? )?\d{{2,4}})(,?[ t]{_TIME})?"
)
DATE_OR_TIME = re.compile(f"{_DAY}|{_TIME}", re.IGNORECASE)

_WEEKDAY = r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})"
_DAY_FIRST, _MONTH_FIRST = r"\3-\2-\1", r"\3-\1-\2"
_SHORT_YEAR = r"^(\d\d?[-/.]\d\d?[-/.])(\d\d)($|\D)"
_EARLIEST = np.datetime64("1001-01-01")  # "Jan 24" is not in the year 1.
_UNIX_DAY = 25_569  # A spreadsheet's number for 1 January 1970.


class AmbiguousDatesError(DataError):
    """Nothing shows whether the day or the month comes first."""


def read_dates(
    cells: Parsed, j: int, name: str, day_first: bool | None = None
) -> tuple[pd.Series, bool | None]:
    """Return a column as naive dates, NaT for any other cell, and whether days come first.

    The whole column settles that, else `day_first`, else the reading that puts the rows in order.
    Times with a zone become UTC.
    """
    column = cells.frame.iloc[:, j]
    if column.dtype.kind == "M":
        return _naive(column.reset_index(drop=True)), None
    if (dates := _iso_dates(cells, j)) is not None:
        return dates, None
    values, codes = cells.text(j)
    text = pd.Series(values, dtype=pd.StringDtype("pyarrow"))
    text = _tidied(text.where(~text.isin(cells.missing), ""))

    def reading(order: str | None) -> pd.Series:
        dates = _parsed(text.str.replace(_YEAR_LAST, order, regex=True) if order else text)
        return dates.take(codes).reset_index(drop=True)

    if not text.str.match(_YEAR_LAST).any():
        return reading(None), None
    past_twelve = r"(?:1[3-9]|[23]\d)[-/.]"
    days, months = (text.str.match(start + past_twelve).any() for start in ("", r"\d\d?[-/.]"))
    if days or months:
        day_first = None if days and months else bool(days)
    if day_first is not None:
        return reading(_DAY_FIRST if day_first else _MONTH_FIRST), day_first
    by_day, by_month = reading(_DAY_FIRST), reading(_MONTH_FIRST)
    if not days and by_day.equals(by_month):
        return by_day, None
    if not days and _in_order(by_day) != _in_order(by_month):
        return (by_day, True) if _in_order(by_day) else (by_month, False)
    row = (by_day.ne(by_month) & (by_day.notna() | by_month.notna())).argmax()
    raise AmbiguousDatesError(
        f"The dates in {name!r}, such as {values[codes[row]]!r} in row {cells.frame.index[row]}, "
        "could be day/month or month/day. Write them as year-month-day."
    )


def counted_dates(numbers: np.ndarray) -> pd.Series:
    """Read a spreadsheet's day numbers, or Unix seconds or milliseconds; NaT for other numbers."""
    seconds = np.select(
        [
            (numbers > 1e4) & (numbers < 1e5),
            (numbers > 1e8) & (numbers < 5e9),
            (numbers > 1e11) & (numbers < 5e12),
        ],
        [(numbers - _UNIX_DAY) * 86_400, numbers, numbers / 1000],
        np.nan,
    )
    return _naive(pd.to_datetime(pd.Series(seconds), unit="s"))


def _iso_dates(cells: Parsed, j: int) -> pd.Series | None:
    """Read a column the fast way if all its cells are gaps or in ISO 8601. Else return None."""
    text = flatten(cells.frame.iloc[:, [j]])
    if cells.gappy[j]:
        text = pc.if_else(cells.forms[:, j] == GAP, None, text)
    for zone in (None, "UTC"):
        if (found := cast_all(text, methodcaller("cast", pa.timestamp("us", zone)))) is not None:
            dates = found.cast(pa.timestamp("us")).to_pandas()
            return dates.where(dates >= _EARLIEST)
    return None


def _tidied(text: pd.Series) -> pd.Series:
    """Empty the cells that are not dates, drop weekdays, and give years their century."""
    text = text.where(text.str.fullmatch(rf"(?i:{_DAY}|(19|20)\d{{6}})"), "")
    text = text.str.replace(_WEEKDAY, "", regex=True)
    # Two digits are a year from 1969 to 2068, as in `strptime`.
    text = text.str.replace(_SHORT_YEAR, r"\1#\2\3", regex=True)
    return text.str.replace("#(69|[7-9])", r"19\1", regex=True).str.replace("#", "20")


def _parsed(text: pd.Series) -> pd.Series:
    """Parse dates that start with the year or name the month. Only the last format is slow."""
    dates = pd.Series(pd.NaT, text.index, "datetime64[us]")
    possible = (text != "") & ~text.str.match(r"\d{4}[-/.](?:1[3-9]|[2-9]\d)")
    for attempt in ("ISO8601", None, "mixed"):
        if len(left := text[possible & dates.isna()]):
            form = attempt or guess_datetime_format(left.iloc[0]) or "mixed"
            found = pd.to_datetime(left, format=form, errors="coerce", utc=True, cache=False)
            dates[left.index] = _naive(found)
    return dates.where(dates >= _EARLIEST)


def _naive(dates: pd.Series) -> pd.Series:
    return pd.to_datetime(dates, utc=True, cache=False).dt.tz_localize(None).dt.as_unit("us")


def _in_order(dates: pd.Series) -> bool:
    dates = dates.dropna()
    return dates.is_monotonic_increasing or dates.is_monotonic_decreasing
