"""The form that every file format is read into, before any column has a role."""

import difflib
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from pymoo_fs.data.dataset import DataError, listing

MAX_ROWS = 10_000_000
MAX_COLUMNS = 1_000_000
MAX_CELLS = 500_000_000
MAX_BYTES = 2_000_000_000

TARGET_NAMES = ("class", "target", "label")

Column = str | int


@dataclass(frozen=True)
class Options:
    """What the user said about the file. `read_table` describes the fields."""

    header: bool | None
    skip_rows: int
    separator: str | None
    decimal: str | None
    encoding: str | None
    sheet: Column | None
    missing: tuple[str, ...]
    mentioned: tuple[str, ...]  # Column names given in any option: they help to find the header.


@dataclass
class Table:
    """All columns of a file.

    Numbers stay in one matrix, so that a wide table costs no work per column.
    """

    headings: Sequence[str]  # As written; blank where the file gives none.
    numbers: np.ndarray  # (rows, columns); NaN where a cell is not a number.
    worded: np.ndarray  # Which columns hold something other than numbers and missing cells.
    text: Callable[[int], np.ndarray]  # One column as strings; "" where a cell is empty.
    row_numbers: np.ndarray  # As a spreadsheet would show them.
    nominal: set[int] = field(default_factory=set)  # Declared categorical by the format.
    unusable: dict[int, str] = field(default_factory=dict)  # The reason, from a declared type.
    target: int | None = None  # By the format's convention.
    notices: list[str] = field(default_factory=list)
    names: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.headings = [_tidy(heading) for heading in self.headings]
        taken: set[str] = set()
        written = set(self.headings)
        self.names, repeats = [], []
        for position, heading in enumerate(self.headings, start=1):
            name = heading or f"column_{position}"
            while name in taken or (name != heading and name in written):
                name = f"{name}_{position}"
            if heading and name != heading:
                repeats.append(name)
            taken.add(name)
            self.names.append(name)
        if repeats:
            self.notices.append(
                f"Repeated column names were given their position: {listing(repeats)}."
            )

    def find(self, column: Column, option: str) -> int:
        """Return the index of a column given by name, position from 1, "first" or "last"."""
        wanted = _tidy(str(column))
        count = len(self.names)
        if isinstance(column, str):
            if wanted in self.names:
                return self.names.index(wanted)
            matches = self.named(wanted)
            if len(matches) == 1:
                return matches[0]
            if matches:
                names = listing([self.names[j] for j in matches])
                raise DataError(f"{option} {wanted!r} could be any of {names}. Match its case.")
        if wanted.lower() in ("first", "last"):
            return 0 if wanted.lower() == "first" else count - 1
        if wanted.removeprefix("-").isdecimal():
            if not 1 <= int(wanted) <= count:
                raise DataError(f"{option} {wanted}: positions run from 1 to {count:,}.")
            return int(wanted) - 1
        if not any(self.headings):
            hint = "The file has no header, so give a position from 1, 'first' or 'last'."
        elif close := difflib.get_close_matches(wanted, self.names):
            hint = f"Did you mean {listing(close)}?"
        else:
            hint = f"The columns are {listing(self.names, 12)}."
        raise DataError(f"{option}: there is no column {wanted!r}. {hint}")

    def named(self, *names: str) -> list[int]:
        """Return the indices of the columns with any of these names, in any letter case."""
        wanted = {name.casefold() for name in names}
        return [j for j, name in enumerate(self.names) if name.casefold() in wanted]


def _tidy(name: str) -> str:
    """Spell a name as it would be typed: composed accents, single spaces, no line breaks."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def check_size(*, rows: int = 0, columns: int = 0, cells: int = 0, size: int = 0) -> None:
    """Refuse a table past the limits. Readers call this before they allocate it."""
    for amount, limit, unit in (
        (size, MAX_BYTES, "bytes"),
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (cells or int(rows) * int(columns), MAX_CELLS, "cells"),
    ):
        if amount > limit:
            raise DataError(f"The table has more than {limit:,} {unit}, which is the limit.")
