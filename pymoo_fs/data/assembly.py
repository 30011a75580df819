"""Making a `Dataset` of a file's columns: infer their schema, then apply it."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from pymoo_fs.data.aside import identifier_of, set_aside
from pymoo_fs.data.cells import Parsed
from pymoo_fs.data.conversion import Converted, convert, convert_one, row_names
from pymoo_fs.data.dataset import DataError, Dataset, listing
from pymoo_fs.data.inference import Inference
from pymoo_fs.data.leaks import leaks_among
from pymoo_fs.data.notation import BLANKS
from pymoo_fs.data.roles import Roles
from pymoo_fs.data.schema import Column, Schema
from pymoo_fs.data.source import Options, Source


def assemble(name: str, source: Source, roles: Roles, options: Options) -> Dataset:
    """Split a file's columns into features, the target and the other roles."""
    names, notices = source.names, source.notices
    pairs = zip(source.headings, names, strict=True)
    if repeats := [name for heading, name in pairs if heading and heading != name]:
        notices.append(f"Repeated column names were given their position: {listing(repeats)}.")
    needed = {roles.target, roles.weights, *roles.keep, *roles.categorical}
    cells = source.parse(options.missing, roles.categorical, skim=set(range(len(names))) - needed)
    cells.settle_decimals(options.decimal, european=source.european)
    inference = Inference(source, cells, roles)
    special = {roles.target: inference.target(roles.target)}
    inference.rows = rows = _labelled(cells, roles.target, special[roles.target], notices)
    y = _target(rows, roles.target, special[roles.target], notices)
    if roles.groups is not None:
        special[roles.groups] = Column(names[roles.groups], "text")
    if roles.time is not None:
        special[roles.time] = inference.time(roles.time)
    if roles.weights is not None:
        special |= inference.numbers([roles.weights])

    reasons = {
        j: why for j, why in source.unusable.items() if j not in roles.keep and j not in special
    }
    reasons |= dict.fromkeys(roles.drop, "dropped on request")
    features, unfit = inference.features(~np.isin(range(len(names)), [*special, *reasons]))
    reasons = dict(sorted((reasons | unfit).items()))
    dropped = {names[j]: reason for j, reason in reasons.items()}
    if not features and source.sparse is None:
        why = listing([f"{column}: {reason}" for column, reason in dropped.items()])
        raise DataError("No feature is left" + (f" ({why}). Use --keep." if dropped else "."))
    converted = convert(rows, features)
    notices += converted.notices + inference.spelling_notices() + _leak_notices(converted, y)

    def complete(j: int | None, option: str) -> pd.Series | None:
        return None if j is None else _complete(rows, j, special[j], option)

    key = identifier_of(source, rows, reasons)
    X, schema = converted.table(), _schema(source, features | special, roles.target, key, options)
    if source.sparse is not None:
        more = source.sparse if rows is cells else source.sparse.loc[rows.frame.index]
        X = pd.concat([more.set_axis(y.index), X.set_axis(y.index) if features else None], axis=1)
        schema = replace(schema, columns=(*(Column(c, "number") for c in more), *schema.columns))
    return Dataset(
        name,
        X,
        y,
        groups=complete(roles.groups, "--groups"),
        dropped=dropped,
        unlabelled_rows=len(cells.frame) - len(y),
        notices=notices,
        required=[names[j] for j in sorted(roles.require)],
        time=complete(roles.time, "--time"),
        weights=_checked_weights(complete(roles.weights, "--weights"), rows),
        schema=schema,
        identifier=None if key is None else row_names(rows.frame, key).rename(names[key]),
        aside=set_aside(source, rows, reasons),
    )


def _labelled(cells: Parsed, j: int, target: Column, notices: list[str]) -> Parsed:
    """Return the rows that have a target."""
    unlabelled = convert_one(cells, j, target).isna().to_numpy()
    if unlabelled.all():
        raise DataError(f"The target {target.name!r} is empty. Is --target the right column?")
    if not unlabelled.any():
        return cells
    notice = (
        f"Left out {unlabelled.sum():,} row(s) with no {target.name!r}, "
        f"from row {cells.frame.index[unlabelled.argmax()]}."
    )
    if markers := sorted(set(cells.text(j).cells()[unlabelled]) - BLANKS - set(cells.missing)):
        notice += f" If {listing(markers)} is a class, give the column to --categorical."
    notices.append(notice)
    return cells.take(~unlabelled)


def _target(rows: Parsed, j: int, target: Column, notices: list[str]) -> pd.Series:
    y = convert_one(rows, j, target)
    last, words = y.iloc[-1], [level for level in target.levels if isinstance(level, str)]
    if (count := (y == last).sum()) == len(y):
        raise DataError(
            f"The target {y.name!r} has one value only, so there is nothing to predict."
        )
    if len(words) > max(5, 0.9 * len(y)):
        raise DataError(
            f"The target {y.name!r} is text that differs in nearly every row. "
            "Is --target the right column?"
        )
    if count == 1 and sum(word.startswith(last) for word in words) > 1:
        notices.append(f"Only the last row has the label {listing([last])}. Is the file cut short?")
    return y


def _complete(rows: Parsed, j: int, column: Column, option: str) -> pd.Series:
    """Return a column in which every row must have a value."""
    values = convert_one(rows, j, column)
    if values.isna().any():
        row = rows.frame.index[values.isna().argmax()]
        raise DataError(f"Row {row} has no value in the {option} column {column.name!r}.")
    return values


def _checked_weights(weights: pd.Series | None, rows: Parsed) -> pd.Series | None:
    if weights is not None and (weights < 0).any():
        row = rows.frame.index[(weights < 0).argmax()]
        raise DataError(f"Row {row} has a negative value in the --weights column {weights.name!r}.")
    if weights is not None and not weights.any():
        raise DataError(f"The --weights column {weights.name!r} is 0 in every row.")
    return weights


def _leak_notices(features: Converted, y: pd.Series) -> list[str]:
    if not (found := leaks_among(features.numbers, features.others, y)):
        return []
    return [
        f"{listing(found)} {'gives' if len(found) == 1 else 'each give'} away the label "
        f"{y.name!r}. Use --drop on a column that would not be known when predicting."
    ]


def _schema(
    source: Source, columns: dict[int, Column], target: int, key: int | None, options: Options
) -> Schema:
    identifier = None if key is None else source.names[key]
    counts = Counter(source.headings)
    repeated = tuple(column.name for column in columns.values() if counts[column.name] > 1)
    schema = Schema(
        tuple(columns.values()), options.missing, identifier, repeated, options.transpose
    )
    if not source.positional:
        return schema
    own = [j for j in (*columns, key) if j is not None and j < source.width]
    return replace(
        schema,
        width=source.width,
        positions={source.names[j]: j + 1 for j in own},
        target_position=target + 1 if target in own else None,
    )
