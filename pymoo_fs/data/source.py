"""What every format is read into: a DataFrame of cells, and what the file says about them."""

import difflib
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from pymoo_fs.data.cells import Parsed, as_text
from pymoo_fs.data.dataset import DataError, listing
from pymoo_fs.data.schema import Schema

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
    transpose: bool = False
    schema: Schema | None = None  # Of the training table, if these are new rows.

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise DataError("--decimal must be '.' or ','.")
        if self.skip_rows < 0:
            raise DataError("--skip-rows must be 0 or more.")

    def count_known(self, cells: Iterable[object]) -> int:
        """Return how many of the names that the header is expected to have are among the cells."""
        return len(self._known.intersection(tidy(as_text(cell)).casefold() for cell in cells))

    @cached_property
    def _known(self) -> set[str]:
        names = self.schema.names if self.schema else (*TARGET_NAMES, *self.mentioned)
        return {name.casefold() for name in names}


@dataclass
class Source:
    """All columns of a file, before any has a role. Columns are referred to by index."""

    frame: pd.DataFrame  # Under the file's headings, and indexed as messages number the rows.
    nominal: set[int] = field(default_factory=set)  # Declared as categories, even "NA".
    textual: set[int] = field(default_factory=set)  # Declared as text, even "1".
    unusable: dict[int, str] = field(default_factory=dict)  # The reason, from a declared type.
    targets: list[int] = field(default_factory=list)  # By the format's convention.
    weights: int | None = None  # Likewise.
    added: int = 0  # How many columns at the end, such as an index, are not the file's own.
    positional: bool = False  # Whether the file gives its features no names.
    typed: bool = False  # Whether it came from Python, so that labels keep their type.
    european: bool = False  # Whether "1.234" may well be thousands.
    literal: tuple[str, ...] = ()  # Markers such as "NA" that are text in this file.
    sparse: pd.DataFrame | None = None  # Further features, which are too many to be dense.
    notices: list[str] = field(default_factory=list)
    headings: list[str] = field(init=False)
    names: list[str] = field(init=False)  # The headings, filled in and made unique.
    width: int = field(init=False)  # How many columns are the file's own.

    def __post_init__(self) -> None:
        self.headings = [tidy(heading) for heading in self.frame.columns.tolist()]
        self.names = _unique_names(self.headings)
        self.width = len(self.names) - self.added

    def parse(
        self,
        missing: tuple[str, ...] = (),
        categorical: Collection[int] = (),
        skim: Collection[int] = (),
    ) -> Parsed:
        """Read all cells."""
        declared = self.nominal.union(categorical)
        textual = declared | self.textual
        return Parsed(
            self.frame, missing, textual=textual, declared=declared, literal=self.literal, skim=skim
        )

    def find(self, column: NameOrPosition, option: str) -> int:
        """Return the index of a column given by name, position from 1, "first" or "last".

        "name:2" is a name and never a position.
        """
        wanted = tidy(column)
        # A DataFrame's columns may be labelled by integers, but a file's never are.
        named = self._by_name(wanted, option) if isinstance(column, str) or self.typed else None
        if named is None and wanted.startswith("name:"):
            named = self._by_name(wanted.removeprefix("name:"), option)
        placed = self._by_position(wanted)
        if named is not None and placed not in (None, named):
            self._check_name_is_meant(wanted, self.names[placed], option)
        if (found := placed if named is None else named) is not None:
            return found
        if wanted.removeprefix("-").isdecimal():
            raise DataError(f"{option} {wanted}: positions run from 1 to {self.width:,}.")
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

    def _by_name(self, wanted: str, option: str) -> int | None:
        matches = [self.names.index(wanted)] if wanted in self.names else self.named(wanted)
        if len(matches) > 1:
            names = listing([self.names[j] for j in matches])
            raise DataError(f"{option} {wanted!r} could be any of {names}. Match its case.")
        return matches[0] if matches else None

    def _by_position(self, wanted: str) -> int | None:
        if wanted.isdecimal() and 1 <= int(wanted) <= self.width:
            return int(wanted) - 1
        return {"first": 0, "last": self.width - 1}.get(wanted.lower())

    def _check_name_is_meant(self, wanted: str, rival: str, option: str) -> None:
        """A word is a name and a position. It is the name if other columns are named alike."""
        if not (rival.isdecimal() if wanted.isdecimal() else len(self.named("first", "last")) > 1):
            raise DataError(
                f"{option} {wanted} could be the column of that name, or {rival!r} in that "
                f"position. Give 'name:{wanted}' or {rival!r}."
            )
        self.notices.append(f"{option} {wanted} was taken as a name, and not as a position.")


def markers(missing: str | Iterable[str]) -> tuple[str, ...]:
    """Return the user's markers of a missing value, given as one or several."""
    several = [missing] if isinstance(missing, str | int | float) else missing
    return tuple(str(marker).strip() for marker in several)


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
