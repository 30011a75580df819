"""How each column of a training table was read."""

from typing import Literal, NamedTuple

Kind = Literal["number", "integer", "category"]


class Column(NamedTuple):
    """How one column was read. Only a target is of the kind "integer"."""

    name: str
    kind: Kind
    decimal: str | None = None
    levels: tuple[str, ...] = ()


class Schema(NamedTuple):
    """The columns that are in use, and the user's markers of a missing value."""

    columns: tuple[Column, ...]
    missing: tuple[str, ...] = ()
