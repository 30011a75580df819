"""What the readers return and raise."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from pymoo_fs.data.schema import Schema


class DataError(ValueError):
    """A file, or an option that describes it, cannot be used. The message names the cause."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table that is ready for feature selection.

    Attributes:
        name: The file's name without its extensions, or the name of the data set.
        X: The candidate features, under unique names. Numeric columns are floats and the others
            have the ``category`` type. A missing cell is NaN. Those of a large sparse file stay
            sparse.
        y: The target, with no missing values: integers, floats or ``category``.
        groups: The subject of each row, if any.
        dropped: Why each other column was left out, by name.
        unlabelled_rows: How many rows were left out because they have no target.
        notices: Sentences that the user should read before trusting a result.
        credit: Who made a named data set.
        required: The names of the features that were given as `require`.
        time: The date or the place in time of each row, if `time` was given.
        weights: The weight of each row, if any.
        schema: How the columns were read, for `read_rows`. A named data set has none.
        identifier: The name of each row as it is written, if a column gives one.
        aside: The columns left out that may show subjects (as ``category``, or as text if
            they hardly repeat in a long table) or time (as dates).
    """

    name: str
    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None = None
    dropped: dict[str, str] = field(default_factory=dict)
    unlabelled_rows: int = 0
    notices: list[str] = field(default_factory=list)
    credit: str = ""
    required: list[str] = field(default_factory=list)
    time: pd.Series | None = None
    weights: pd.Series | None = None
    schema: "Schema | None" = None
    identifier: pd.Series | None = None
    aside: pd.DataFrame | None = None


@contextmanager
def failing_as(problem: str) -> Iterator[None]:
    """Report a library's failure as a `DataError`.

    Parsers raise nearly any type of exception on a damaged file, so none is singled out.
    """
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:
        cause = shorten(str(error) or type(error).__name__, 160).rstrip(".")
        raise DataError(f"{problem} ({cause}).") from error


def shorten(text: str, most: int = 40) -> str:
    """Fit text from a file into one line of a message."""
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 3] + "..."


def listing(names: Sequence[str], most: int = 6) -> str:
    """Quote the first few names for a message."""
    shown = ", ".join(repr(shorten(name)) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
