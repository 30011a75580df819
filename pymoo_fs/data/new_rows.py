"""Reading new rows the way that a training table was read."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from pymoo_fs.data.cells import Parsed
from pymoo_fs.data.conversion import convert, row_names
from pymoo_fs.data.dataset import DataError, listing
from pymoo_fs.data.files import PathOrFrame, read_pieces, read_source
from pymoo_fs.data.layout import used_columns
from pymoo_fs.data.levels import present_values
from pymoo_fs.data.pieces import IrregularError
from pymoo_fs.data.schema import Schema
from pymoo_fs.data.screening import names_rows, names_subjects, screen_text
from pymoo_fs.data.source import NameOrPosition, Options, Source, markers

_SAMPLE_ROWS = 1000
_MOST_NOTICES = 10


@dataclass(frozen=True, eq=False)
class NewRows:
    """Rows to predict for.

    Attributes:
        X: The schema's columns, under their training names and in its order, with a row for each
            row of the input. A category that training never saw is a further category.
        identifier: The name of each row as it is written, if the input has such a column.
        notices: Sentences that the user should read before trusting a prediction.
    """

    X: pd.DataFrame
    identifier: pd.Series | None
    notices: list[str]


def read_rows(
    path: PathOrFrame,
    schema: Schema,
    *,
    header: bool | None = None,
    skip_rows: int = 0,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: NameOrPosition | None = None,
    missing: str | Iterable[str] = (),
    transpose: bool | None = None,
) -> NewRows:
    """Read the columns of a schema from a file or a DataFrame, with the types that it gives.

    They may come in any order, letter case and format, among any others. If the training file had
    no header, they are found by position. The options are those of `read_table`, and `transpose`
    is by default as it was in training.

    Raises:
        DataError: If a column is missing, or a cell does not fit its column's type.
    """
    options = Options(
        header,
        skip_rows,
        separator,
        decimal,
        encoding,
        sheet,
        missing=schema.missing + markers(missing),
        transpose=schema.transposed if transpose is None else transpose,
        schema=schema,
    )
    with suppress(IrregularError, DataError, StopIteration):  # Read whole, it says what is wrong.
        pieces = read_pieces(path, options)
        return _read(next(pieces), schema, options, pieces)
    try:
        source = read_source(path, options)
        _places(source, schema)
    except DataError:
        if transpose is None and schema.transposed:  # The names may head the columns this time.
            with suppress(DataError):
                return _read(read_source(path, replace(options, transpose=False)), schema, options)
        raise
    return _read(source, schema, options)


def _places(source: Source, schema: Schema) -> dict[str, int]:
    """Return the index of each column of the schema, and perhaps of its identifier."""
    places = _by_name(source, schema)
    is_named = places.keys() >= set(schema.names) or (places and not source.positional)
    if schema.width and not is_named:
        places = _by_position(source, schema, schema.width) | places
    if absent := [name for name in schema.names if name not in places]:
        found = f"Its columns are {listing(source.names, 12)}."
        raise DataError(
            f"The table lacks the column(s) {listing(absent, 12)}. "
            + ("It has no header." if source.positional else found)
        )
    return places


def _by_name(source: Source, schema: Schema) -> dict[str, int]:
    by_name, by_heading = {}, defaultdict(list)
    for j, (name, heading) in enumerate(zip(source.names, source.headings, strict=True)):
        if heading or not (source.positional or schema.width):
            by_name[name] = j
            by_heading[(heading or name).casefold()].append(j)
    places = {}
    for name in schema.names:
        found = by_heading.get(name.casefold()) or ([by_name[name]] if name in by_name else [])
        found = [j for j in found if source.headings[j] == name] or found
        if name not in schema.repeated and any(
            not source.frame.iloc[:, j].equals(source.frame.iloc[:, found[0]]) for j in found[1:]
        ):
            positions = " or ".join(str(j + 1) for j in found)
            raise DataError(f"{name!r} could be column {positions}. Remove or rename the other.")
        if found:
            places[name] = found[0]
    if len(set(places.values())) < len(places):  # Two names differ only in case, and one is here.
        places = {name: j for name, j in places.items() if source.names[j] == name}
    if schema.identifier and (found := by_heading.get(schema.identifier.casefold(), [])):
        places[schema.identifier] = found[0]
    return places


def _by_position(source: Source, schema: Schema, width: int) -> dict[str, int]:
    """Find columns where the training file had them, with or without its target between them."""
    target, own = schema.target_position, source.targets if source.positional else []
    count = source.width - len(own) * bool(target)
    used = np.flatnonzero(used_columns(source.frame.iloc[:, :count])).tolist() or [0]
    readings = []
    # Empty columns at the edges may be cells without a value, or just stray separators.
    for start, stop in {(a, b) for a in (0, used[0]) for b in (count, used[-1] + 1)}:
        indices: list[int | None] = list(range(start, stop))
        if target and len(indices) == width - 1:
            indices.insert(target - 1, own[0] if own else None)
        if len(indices) == width:
            found = {name: indices[position - 1] for name, position in schema.positions.items()}
            readings.append({name: j for name, j in found.items() if j is not None})
    readings.sort(key=len, reverse=True)
    expected = f"{width:,} columns" + (f", or {width - 1:,} without the target" if target else "")
    if not readings:
        raise DataError(
            f"The training file had no header, so columns are found by position and {expected}, "
            f"are needed. This table has {source.width:,}. Or head them {listing(schema.names)}."
        )
    if any(not other.items() <= readings[0].items() for other in readings):
        raise DataError(
            "A column at the edge is empty, so this table could be read with the target or "
            f"without it. Give it a header that names the columns {listing(schema.names)}."
        )
    if not source.positional or (source.width < width and 0 < (target or 0) < width):
        lacking = f", less its target (column {target})" if source.width < width else ""
        source.notices.append(f"Columns were taken in the order of the training file{lacking}.")
    return readings[0]


def _read(source: Source, schema: Schema, options: Options, rest: Iterable[Source] = ()) -> NewRows:
    """`rest` are the further pieces of the same file."""
    places = _places(source, schema)
    wanted = [places[name] for name in schema.names]
    key = places.get(schema.identifier or "", _plain_identifier(source, wanted))
    columns = wanted if key is None else [*wanted, key]
    frame = pd.concat([piece.frame.iloc[:, columns] for piece in chain([source], rest)])
    textual = [k for k, column in enumerate(schema.columns) if column.kind == "category"]
    cells = Parsed(frame, options.missing, only=range(len(wanted)), textual=textual)
    cells.positions = wanted
    notices = list(dict.fromkeys(source.notices))
    notices += _settle_decimals(cells, source, schema, options.decimal)
    converted = convert(cells, dict(enumerate(schema.columns)))
    X = converted.table()
    remarks = converted.notices + _range_notices(X, schema)
    if (more := len(remarks) - _MOST_NOTICES) > 0:
        remarks[_MOST_NOTICES:] = [f"{more:,} more column(s) have such values."]
    gaps = X.isna().to_numpy()
    if not gaps.all() and (blank := X.columns[gaps.all(axis=0)].tolist()):
        remarks.append(f"No row has a value in {listing(blank)}, so the predictions are poorer.")
    if (bare := gaps.all(axis=1)).any():
        remarks.append(
            f"{bare.sum():,} row(s) have no value in any of the columns that are used, from row "
            f"{frame.index[bare.argmax()]}."
        )
    identifier = None
    if key is not None:
        name = schema.identifier if schema.identifier in places else source.names[key]
        identifier = row_names(frame, len(wanted)).rename(name)
    if source.typed:
        X.index = source.frame.index
        identifier = None if identifier is None else identifier.set_axis(X.index)
    return NewRows(X, identifier, notices + remarks)


def _settle_decimals(cells: Parsed, source: Source, schema: Schema, given: str | None) -> list[str]:
    """Read "1,234" as these columns show, else as the others do, else as in training."""
    stored = np.array([column.decimal or "" for column in schema.columns])
    cells.settle_decimals(given, european=source.european or "," in stored)
    if not cells.unsettled.any():
        return []
    shown = Parsed(source.frame[:_SAMPLE_ROWS]).shown_mark()
    scaled = cells.assume(np.full(len(stored), shown) if shown else stored).any(axis=0)
    if shown or not scaled.any():
        return []
    return [
        f"In {listing([schema.names[k] for k in np.flatnonzero(scaled)])}, a mark before three "
        "digits was read as thousands, as in training. If it is a decimal mark, use --decimal."
    ]


def _range_notices(X: pd.DataFrame, schema: Schema) -> list[str]:
    """Count the values that lie outside the training range by more than its width."""
    ranges = {column.name: column.range for column in schema.columns if column.range}
    if not ranges:
        return []
    values, (low, high) = X[list(ranges)].to_numpy(float), np.array(list(ranges.values())).T
    with np.errstate(over="ignore"):
        counts = ((values < low - (high - low)) | (values > high + (high - low))).sum(axis=0)
    return [
        f"{count:,} value(s) in {name!r} are far outside the training range, {a:g} to {b:g}."
        for (name, (a, b)), count in zip(ranges.items(), counts.tolist(), strict=True)
        if count
    ]


def _plain_identifier(source: Source, wanted: list[int]) -> int | None:
    """A further column that is named for subjects, or that never repeats and looks like names."""
    others = sorted(set(range(len(source.names))).difference(wanted))
    for j in others:
        heading = source.headings[j]
        if source.unusable.get(j) == "identifier" or names_subjects(heading):
            return j
        if j == 0 or names_rows(heading):
            top = Parsed(source.frame[:_SAMPLE_ROWS], only=[j])
            values, rows = present_values(top, 0), len(top.frame)
            is_scattered = top.worded[0] and screen_text(values, rows, rows, "") == "identifier"
            if len(values) == rows and (is_scattered or names_rows(heading)):
                return j
    return None
