"""The type of one column: numbers or categories."""

import re
import unicodedata
from bisect import bisect_left

import numpy as np
import pandas as pd

from pymoo_fs.data.cells import BLANKS, MISSING, MISSING_NUMBERS
from pymoo_fs.data.dataset import DataError, listing, shorten
from pymoo_fs.data.table import Table

FEW_VALUES = 10


class Columns:
    """Reads single columns of a table, over the rows that are in use."""

    def __init__(self, table: Table, categorical: set[int], missing: tuple[str, ...]) -> None:
        self.table = table
        self.categorical = categorical | table.nominal
        self.missing = missing
        self.rows = np.arange(len(table.numbers))
        self._types: dict[tuple[str, ...], pd.CategoricalDtype] = {}

    def categories(self, j: int) -> pd.Categorical:
        """Return a column's cells as categories, in sorted order."""
        cells = self.table.text(j)[self.rows].tolist()
        values = sorted(set(cells))
        markers = BLANKS if j in self.categorical or _are_initials(values) else MISSING
        # An accent may be stored within its letter or after it, and looks the same.
        level_of = {
            value: unicodedata.normalize("NFC", value)
            for value in values
            if value.lower() not in markers and value not in self.missing
        }
        levels = tuple(sorted(set(level_of.values())))
        # Columns share their type where they can: building one is most of a short column's cost.
        if levels not in self._types:
            self._types[levels] = pd.CategoricalDtype(pd.Index(levels, dtype=object))
        code_of = {value: bisect_left(levels, level) for value, level in level_of.items()}
        codes = np.array([code_of.get(cell, -1) for cell in cells], dtype=np.int32)
        return pd.Categorical.from_codes(codes, dtype=self._types[levels], validate=False)

    def target(self, j: int) -> pd.Series:
        """Return a column as labels or values, with NaN for the rows that have none."""
        name, numbers = self.table.names[j], self.table.numbers[self.rows, j]
        if j in self.categorical:
            return pd.Series(self.categories(j), name=name)
        if self.table.worded[j]:
            values = self.categories(j)
            self.table.notices += self.check_stray_words(j, values)
            return pd.Series(values, name=name)
        if np.isnan(numbers).any() and len(np.unique(numbers)) <= FEW_VALUES:
            # Beside grades such as 1, 2 and 3, "None" is a class.
            values = self.categories(j)
            if any(value.lower() == "none" for value in values.categories):
                return pd.Series(values, name=name)
        return pd.Series(np.where(np.isinf(numbers), np.nan, numbers), name=name)

    def check_stray_words(self, j: int, values: pd.Categorical) -> list[str]:
        """Refuse a numeric column with a few words in it. Return notices of other mixtures."""
        numbers = self.table.numbers[self.rows, j]
        is_number = ~np.isnan(numbers)
        if j in self.categorical or not is_number.any():
            return []
        name = self.table.names[j]
        excused = [value for value in values.categories if value.lower() in MISSING_NUMBERS]
        stray = np.flatnonzero(~is_number & (values.codes >= 0) & ~values.isin(excused))
        if not len(stray):
            return [f"{name!r} has leading zeros, so it was read as codes and not as quantities."]
        words = list(values[stray].unique())
        levels = len(np.unique(numbers[is_number]))
        rare = len(stray) <= max(1, 0.02 * len(numbers)) and is_number.sum() > 2 * len(stray)
        if rare or (levels > FEW_VALUES and len(words) <= max(FEW_VALUES, levels / 10)):
            others = f" (and {len(stray) - 1:,} more cells)" if len(stray) > 1 else ""
            raise DataError(
                f"Row {self.table.row_numbers[self.rows[stray[0]]]} of the numeric column {name!r} "
                f"holds {shorten(words[0])!r}{others}. Correct it, name it with --missing, or "
                "give the column to --categorical or --drop."
            )
        return [f"{name!r} mixes numbers with words ({listing(words, 3)}), so it was read as text."]


def _are_initials(values: list[str]) -> bool:
    """Whether "NA" stands among codes like "EU" and "AS", and so is one of them."""
    others = (value for value in values if value not in BLANKS)
    if "NA" not in values or not all(re.fullmatch("[A-Z]{2}", value) for value in others):
        return False
    # In a genotype such as "AG" it does mean missing.
    return not set("".join(values)) <= set("ACGTBN?") and not {"NO", "OK"} & set(values)
