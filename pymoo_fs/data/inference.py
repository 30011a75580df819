"""The type of each column of a training table."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from pymoo_fs.data.cells import Parsed, are_whole
from pymoo_fs.data.dataset import DataError, listing, shorten
from pymoo_fs.data.dates import read_dates
from pymoo_fs.data.levels import present_values, sorted_levels, spelled_alike
from pymoo_fs.data.notation import WORD
from pymoo_fs.data.roles import Roles
from pymoo_fs.data.schema import Column, Kind
from pymoo_fs.data.screening import (
    FEW_VALUES,
    names_subjects,
    screen_numbers,
    screen_scattered,
    screen_text,
)
from pymoo_fs.data.source import Source

_KINDS: dict[str, Kind] = {"boolean": "boolean", "integer": "integer", "floating": "number"}


class Inference:
    """Infers the types of a source's columns, and adds what it sees to the source's notices.

    Attributes:
        cells: All rows.
        rows: Those in use, from which levels and ranges are taken.
    """

    def __init__(self, source: Source, cells: Parsed, roles: Roles) -> None:
        self.source, self.roles, self.cells, self.rows = source, roles, cells, cells
        # The columns of a wide table have few sets of values among them.
        self._sorted, self._alike = cache(sorted_levels), cache(spelled_alike)
        self._merged: dict[str, list[str]] = {}

    def target(self, j: int) -> Column:
        """Return the type of the target."""
        numbers = self.cells.numbers[:, j]
        if self.source.typed and j not in self.roles.categorical and (typed := self._typed(j)):
            return typed
        if self.cells.worded[j]:
            self.source.notices += self._check_stray_words(j)
            return self._category(j, present_values(self.cells, j))
        if np.isnan(numbers).any() and len(np.unique(numbers)) <= FEW_VALUES:
            values = present_values(self.cells, j)
            if "none" in map(str.lower, values):  # Beside grades such as 1, 2 and 3, it is a class.
                return self._category(j, values)
        finite = numbers[np.isfinite(numbers), None]
        whole = are_whole(finite)[0] and (np.abs(finite) < 2**53).all()
        return self.numbers([j], "integer" if whole else "number")[j]

    def time(self, j: int) -> Column:
        """Return the type of the column that orders the rows: dates, or else numbers."""
        name, numbers = self.source.names[j], self.rows.numbers[:, j]
        is_numeric = not np.isnan(numbers).all()
        if is_numeric and not np.nanmin(numbers) >= 19_000_101:
            return self.numbers([j])[j]
        dates, day_first = read_dates(self.rows, j, name)
        if is_numeric and (dates.isna() != np.isnan(numbers)).any():
            return self.numbers([j])[j]
        return Column(name, "date", day_first=day_first)

    def features(self, candidates: np.ndarray) -> tuple[dict[int, Column], dict[int, str]]:
        """Return the type of each candidate that is a feature, and why each other one is not."""
        textual = np.flatnonzero(candidates & self.cells.worded)
        numeric = np.flatnonzero(candidates & ~self.cells.worded)
        # Over all rows, since leaving some out would break a counter's run.
        unfit = screen_numbers(self.cells.numbers, self.source.headings, numeric)
        reasons = {j: reason for j, reason in unfit.items() if j not in self.roles.keep}
        columns = self.numbers([j for j in numeric.tolist() if j not in reasons])
        for j in textual.tolist():
            found = self._text_feature(j)
            if isinstance(found, Column):
                columns[j] = found
            else:
                reasons[j] = found
        return dict(sorted(columns.items())), reasons

    def numbers(self, places: Sequence[int], kind: Kind = "number") -> dict[int, Column]:
        """Return the types of numeric columns."""
        numbers = self.rows.numbers
        numbers = numbers[:, places[0] : places[-1] + 1] if places else numbers[:, :0]
        low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
        for k in np.flatnonzero(np.isinf(low) | np.isinf(high)):
            finite = np.where(np.isinf(numbers[:, k]), np.nan, numbers[:, k])
            low[k], high[k] = np.fmin.reduce(finite), np.fmax.reduce(finite)
        ranges = [
            (a, b) if a <= b else None for a, b in zip(low.tolist(), high.tolist(), strict=True)
        ]
        names, marks = self.source.names, self.cells.marks.tolist()
        return {j: Column(names[j], kind, marks[j] or None, ranges[j - places[0]]) for j in places}

    def spelling_notices(self) -> list[str]:
        """Say which spellings were merged. One notice covers all columns."""
        if not self._merged:
            return []
        (first, (kept, *merged)), *others = self._merged.items()
        more = (
            f" Spellings were also merged in {listing([n for n, _ in others])}." if others else ""
        )
        return [
            f"In {first!r}, spellings that differ only in case, width or a full stop were merged: "
            f"{listing(merged)} became {kept!r}.{more} Use --categorical to keep them apart."
        ]

    def _typed(self, j: int) -> Column | None:
        """The type of labels that came from Python, which they keep."""
        name, labels = self.source.names[j], self.source.frame.iloc[:, j].dropna()
        is_long = labels.dtype.kind in "iu" and (labels.abs() >= 2**53).any()  # For a float.
        if is_long or isinstance(labels.dtype, pd.CategoricalDtype):
            levels = labels.astype("category").cat.remove_unused_categories().cat.categories
            if infer_dtype(levels) in _KINDS:
                return Column(name, "category", levels=tuple(sorted(levels.tolist())))
        elif kind := _KINDS.get(infer_dtype(labels)):
            return Column(name, kind) if kind == "boolean" else self.numbers([j], kind)[j]
        elif infer_dtype(labels) == "string" and not self.cells.worded[j]:
            # Few digits are classes such as "0" and "1", and many are a quantity stored as text.
            values = present_values(self.cells, j)
            return self._category(j, values) if len(values) <= FEW_VALUES else None
        return None

    def _text_feature(self, j: int) -> Column | str:
        """The type of a column of text, or the reason to leave it out."""
        heading = self.source.headings[j]
        if j in self.cells.skimmed and (reason := screen_scattered(self.rows, j)):
            return reason
        text, values = self.rows.text(j), present_values(self.rows, j)
        present = text.rows_with(values)
        reason = screen_text(values, present, len(text.codes), heading)
        if j in self.roles.keep or (
            j in self.roles.categorical and reason not in ("empty", "constant")
        ):
            reason = None
        # Measurements with a stray word are as scattered as identifiers: tell them apart.
        if self.cells.mixed[j] and not (reason and names_subjects(heading)):
            notices = self._check_stray_words(j)
            self.source.notices += [] if reason else notices
        if reason:
            return reason
        column = self._category(j, values)
        is_constant = len(column.levels) == 1 and present == len(text.codes)
        return "constant" if is_constant and j not in self.roles.keep else column

    def _category(self, j: int, values: tuple[str, ...]) -> Column:
        """A category whose levels are the commonest spelling of each value."""
        name, levels = self.source.names[j], self._sorted(values)
        if j not in self.roles.categorical and (alike := self._alike(levels)):
            text = self.rows.text(j)
            counts = dict(zip(text.values, np.bincount(text.codes), strict=True))
            alike = [sorted(group, key=lambda value: -counts.get(value, 0)) for group in alike]
            levels = tuple(sorted(set(levels).difference(*(group[1:] for group in alike))))
            self._merged[name] = alike[0]
        return Column(name, "category", levels=levels)

    def _check_stray_words(self, j: int) -> list[str]:
        """Refuse a numeric column with a few words in it. Return notices of other mixtures."""
        cells, name = self.rows, self.source.names[j]
        numbers = cells.numbers[~np.isnan(cells.numbers[:, j]), j]
        if j in cells.declared or j in self.source.textual or not len(numbers):
            return []
        stray = np.flatnonzero(cells.forms[:, j] == WORD)
        if not len(stray):
            return [f"{name!r} has leading zeros, so it was read as codes and not as quantities."]
        words, levels = list(dict.fromkeys(cells.text(j).cells()[stray])), len(np.unique(numbers))
        rare = len(stray) <= max(1, 0.02 * len(cells.frame)) and len(numbers) > 2 * len(stray)
        if rare or (levels > FEW_VALUES and len(words) <= max(FEW_VALUES, levels / 10)):
            others = f" (and {len(stray) - 1:,} more cells)" if len(stray) > 1 else ""
            raise DataError(
                f"Row {cells.frame.index[stray[0]]} of the numeric column {name!r} "
                f"holds {shorten(words[0])!r}{others}. Correct it, name it with --missing, or "
                "give the column to --categorical or --drop."
            )
        return [f"{name!r} mixes numbers with words ({listing(words, 3)}), so it was read as text."]
