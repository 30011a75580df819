"""Making a `Dataset` of a file's columns: infer their schema, then apply it."""

import numpy as np
import pandas as pd

from pymoo_fs.data.cells import Parsed
from pymoo_fs.data.conversion import convert
from pymoo_fs.data.dataset import DataError, Dataset, listing
from pymoo_fs.data.inference import infer_categories, infer_target, levels_of, present_values
from pymoo_fs.data.notation import BLANKS
from pymoo_fs.data.notices import label_notices, leak_notices, spelling_notices, subject_notices
from pymoo_fs.data.roles import Roles
from pymoo_fs.data.schema import Column, Schema
from pymoo_fs.data.screening import screen_numbers
from pymoo_fs.data.source import Options, Source


def assemble(name: str, source: Source, roles: Roles, options: Options) -> Dataset:
    """Split a file's columns into features, target and groups."""
    names, notices = source.names, source.notices
    if repeats := [
        new for old, new in zip(source.headings, names, strict=True) if old and old != new
    ]:
        notices.append(f"Repeated column names were given their position: {listing(repeats)}.")
    cells = Parsed(
        source.frame, options.missing, roles.categorical | source.nominal | source.textual
    )
    marks = cells.settle_decimals(options.decimal, european=source.european).tolist()
    target = infer_target(source, cells, roles.target, roles, marks[roles.target])
    y, labelled = _labels(cells, target, roles.target, notices)
    rows = cells.take(labelled)
    groups = None if roles.groups is None else _groups(source, rows, roles.groups, roles)

    reasons = {j: reason for j, reason in source.unusable.items() if j not in roles.keep}
    reasons |= dict.fromkeys(roles.drop, "dropped on request")
    candidates = np.ones(len(names), dtype=bool)
    candidates[[j for j in (roles.target, roles.groups, *reasons) if j is not None]] = False
    textual, numeric = (np.flatnonzero(candidates & kind) for kind in (cells.worded, ~cells.worded))
    features, unfit = infer_categories(source, rows, textual.tolist(), roles)
    # Over all rows, since leaving some out would break a counter's run.
    unfit |= screen_numbers(cells.numbers, source.headings, numeric)
    reasons |= {j: reason for j, reason in unfit.items() if j not in roles.keep}
    for j in set(numeric.tolist()).difference(reasons):
        features[j] = Column(names[j], "number", marks[j] or None)
    dropped = {names[j]: reasons[j] for j in sorted(reasons)}
    if not features:
        why = listing([f"{column}: {reason}" for column, reason in dropped.items()])
        raise DataError("No feature is left" + (f" ({why}). Use --keep." if dropped else "."))

    places = sorted(features)
    schema = Schema(tuple(features[j] for j in places), options.missing)
    X, remarks = convert(rows, schema.columns, places)
    if groups is None:
        notices += subject_notices(rows, names, np.flatnonzero(candidates), y)
    notices += remarks + label_notices(y) + spelling_notices(schema) + leak_notices(X, y)
    required = [names[j] for j in sorted(roles.require)]
    return Dataset(name, X, y, groups, dropped, len(labelled) - len(y), notices, required=required)


def _labels(
    cells: Parsed, target: Column, j: int, notices: list[str]
) -> tuple[pd.Series, np.ndarray]:
    """Return the target, and which rows have one."""
    y = convert(cells, [target], [j])[0][target.name]
    unlabelled = y.isna().to_numpy()
    if unlabelled.all():
        raise DataError(f"The target {y.name!r} is empty. Is --target the right column?")
    if unlabelled.any():
        notice = (
            f"Left out {unlabelled.sum():,} row(s) with no {y.name!r}, "
            f"from row {cells.frame.index[unlabelled.argmax()]}."
        )
        if markers := sorted(set(cells.text(j).cells()[unlabelled]) - BLANKS - set(cells.missing)):
            notice += f" If {listing(markers)} is a class, give the column to --categorical."
        notices.append(notice)
        y = y[~unlabelled].reset_index(drop=True)
    if (y == y[0]).all():
        raise DataError(
            f"The target {y.name!r} has one value only, so there is nothing to predict."
        )
    if len(target.levels) > max(5, 0.9 * len(y)):
        raise DataError(
            f"The target {y.name!r} is text that differs in nearly every row. "
            "Is --target the right column?"
        )
    return y.astype(np.int64) if target.kind == "integer" else y, ~unlabelled


def _groups(source: Source, cells: Parsed, j: int, roles: Roles) -> pd.Series:
    # As text, so that "007" and "7" stay apart and long numbers lose no digits.
    declared = j in roles.categorical or j in source.nominal
    levels = levels_of(present_values(cells.text(j).values, cells.missing, declared))
    groups = convert(cells, [Column(source.names[j], "category", levels=levels)], [j])[0].iloc[:, 0]
    if groups.isna().any():
        row = cells.frame.index[groups.isna().argmax()]
        raise DataError(f"Row {row} has no value in the --groups column {groups.name!r}.")
    return groups
