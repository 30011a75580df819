"""How a training table was read: all that is needed to read new rows the same way."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Literal, NamedTuple, Self, get_args

from pymoo_fs.data.dataset import DataError, listing

Kind = Literal["number", "category", "integer", "boolean", "text", "date"]
Level = str | int | float | bool


class Column(NamedTuple):
    """How one column was read.

    Attributes:
        kind: A feature is a "number" or a "category". A target may also be an "integer" or a
            "boolean", groups are "text", whose values are not kept, and time may be a "date".
        decimal: The decimal mark of a number, if it is known.
        range: The least and the greatest training value of a number.
        levels: The values of a category. Only a target's may be other than text.
        day_first: Whether a date such as 01/02/2024 is in February, if that is known.
    """

    name: str
    kind: Kind
    decimal: str | None = None
    range: tuple[float, float] | None = None
    levels: tuple[Level, ...] = ()
    day_first: bool | None = None


@dataclass(frozen=True)
class Schema:
    """How a training table was read.

    Attributes:
        columns: The features in order, then the target, groups, time and weights.
        missing: The user's markers of a missing value.
        identifier: The name of the column that names the rows, if any.
        repeated: The names that headed several columns, and so mean the first of them.
        transposed: Whether the file had a column for each sample.
        width: The number of columns in a file that has no header, else None.
        positions: Where in such a file the columns and the identifier were, from 1.
        target_position: Where its target was, which a new file may lack.
    """

    columns: tuple[Column, ...] = field(repr=False)
    missing: tuple[str, ...] = ()
    identifier: str | None = None
    repeated: tuple[str, ...] = ()
    transposed: bool = False
    width: int | None = None
    positions: Mapping[str, int] = field(default_factory=dict, repr=False)
    target_position: int | None = None

    @property
    def names(self) -> list[str]:
        """The names of the columns, in order."""
        return [column.name for column in self.columns]

    def only(self, names: Iterable[str]) -> Self:
        """Return the schema of these columns, in the order given, and of the identifier."""
        wanted, known = dict.fromkeys(names), {column.name: column for column in self.columns}
        if unknown := [name for name in wanted if name not in known]:
            raise DataError(f"The schema has no column {listing(unknown)}.")
        return replace(
            self,
            columns=tuple(known[name] for name in wanted),
            repeated=tuple(name for name in self.repeated if name in wanted),
            positions={
                n: p for n, p in self.positions.items() if n in wanted or n == self.identifier
            },
        )

    def to_dict(self) -> dict[str, object]:
        """Return the schema as strict JSON. Fields that are not set are left out."""
        stored = _plain({item.name: getattr(self, item.name) for item in fields(self)})
        if not self.transposed:
            del stored["transposed"]
        return stored | {"columns": [_plain(column._asdict()) for column in self.columns]}

    @classmethod
    def from_dict(cls, stored: object) -> Self:
        """Rebuild a schema from the result of `to_dict`.

        Raises:
            DataError: If it is anything else.
        """
        found = _checked(stored, _SCHEMA_FIELDS, required=["columns"])
        columns = (_checked(item, _COLUMN_FIELDS, ["name", "kind"]) for item in found["columns"])
        found["columns"] = tuple(Column(**column) for column in columns)
        schema = cls(**found)
        places = [*schema.positions.values(), schema.target_position or 0]
        if len(set(schema.names)) < len(schema.columns):
            raise DataError("The stored schema is damaged: a column is listed twice.")
        if max(places) > (schema.width or 0):
            raise DataError("The stored schema is damaged: a position is past its 'width'.")
        return schema


def _plain(values: Mapping[str, object]) -> dict[str, object]:
    given = {key: value for key, value in values.items() if value not in (None, (), {})}
    return {key: list(value) if isinstance(value, tuple) else value for key, value in given.items()}


def _checked(
    stored: object, rules: Mapping[str, Callable[[object], bool]], required: list[str]
) -> dict:
    if not isinstance(stored, dict):
        raise DataError("The stored schema is damaged: it is not made of named fields.")
    for key in (*required, *stored):
        if key not in stored or key not in rules or not rules[key](stored[key]):
            raise DataError(f"The stored schema is damaged, or from a later release: see {key!r}.")
    return {key: tuple(value) if type(value) is list else value for key, value in stored.items()}


def _is_number(value: object) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _is_position(value: object) -> bool:
    return type(value) is int and value >= 1


def _are_texts(value: object) -> bool:
    return type(value) is list and all(type(item) is str for item in value)


def _is_range(value: object) -> bool:
    return (
        type(value) is list
        and len(value) == 2
        and all(map(_is_number, value))
        and value[0] <= value[1]
    )


def _are_levels(value: object) -> bool:
    return (
        type(value) is list
        and all(type(level) in (str, bool) or _is_number(level) for level in value)
        and len(set(value)) == len(value)
    )


_COLUMN_FIELDS: dict[str, Callable[[object], bool]] = {
    "name": lambda value: type(value) is str,
    "kind": lambda value: value in get_args(Kind),
    "decimal": lambda value: value in (".", ","),
    "range": _is_range,
    "levels": _are_levels,
    "day_first": lambda value: type(value) is bool,
}
_SCHEMA_FIELDS: dict[str, Callable[[object], bool]] = {
    "columns": lambda value: type(value) is list,
    "missing": _are_texts,
    "repeated": _are_texts,
    "identifier": lambda value: type(value) is str,
    "transposed": lambda value: type(value) is bool,
    "width": _is_position,
    "positions": lambda value: type(value) is dict and all(map(_is_position, value.values())),
    "target_position": _is_position,
}
