"""What every format is read into: a DataFrame of cells, and what the file says about them."""

import difflib
import unicodedata
from dataclasses import dataclass, field

import pandas as pd

from pymoo_fs.data.dataset import DataError, listing

MAX_ROWS = 10_000_000
MAX_COLUMNS = 1_000_000
MAX_CELLS = 500_000_000
MAX_BYTES = 2_000_000_000

TARGET_NAMES = ("class", "target", "label")

NameOrPosition = str | int


@dataclass(frozen=True)
class Options:
    """What the user said about the file. `read_table` describes the fields."""

    header: bool | None = None
    skip_rows: int = 0
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: NameOrPosition | None = None
    missing: tuple[str, ...] = ()
    mentioned: tuple[str, ...] = ()  # Column names given in any option: they show the header.

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise DataError("--decimal must be '.' or ','.")
        if self.skip_rows < 0:
            raise DataError("--skip-rows must be 0 or more.")


@dataclass
class Source:
    """All columns of a file, before any has a role. Columns are referred to by index."""

    frame: pd.DataFrame  # Under the file's headings, and indexed as messages number the rows.
    nominal: set[int] = field(default_factory=set)  # Declared as categories, even "NA".
    textual: set[int] = field(default_factory=set)  # Declared as text, even "1".
    unusable: dict[int, str] = field(default_factory=dict)  # The reason, from a declared type.
    target: int | None = None  # By the format's convention.
    european: bool = False  # Whether "1.234" may well be thousands.
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.headings = [tidy(heading) for heading in self.frame.columns.tolist()]
        self.names = _unique_names(self.headings)

    def find(self, column: NameOrPosition, option: str) -> int:
        """Return the index of a column given by name, position from 1, "first" or "last"."""
        wanted, count = tidy(column), len(self.names)
        if isinstance(column, str):
            matches = [self.names.index(wanted)] if wanted in self.names else self.named(wanted)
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


def tidy(name: object) -> str:
    """Spell a name as it would be typed: composed accents, single spaces, no line breaks."""
    return " ".join(unicodedata.normalize("NFC", str(name)).split())


def _unique_names(headings: list[str]) -> list[str]:
    names: dict[str, None] = {}
    written = set(headings)
    for position, heading in enumerate(headings, start=1):
        name = heading or f"column_{position}"
        while name in names or (name != heading and name in written):
            name = f"{name}_{position}"
        names[name] = None
    return list(names)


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
