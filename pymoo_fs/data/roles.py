"""Giving each column of a table its role: target, groups, feature or left out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pymoo_fs.data.cells import BLANKS
from pymoo_fs.data.columns import Columns
from pymoo_fs.data.dataset import DataError, Dataset, listing
from pymoo_fs.data.notices import label_notices, leak_notices, spelling_notices, subject_notices
from pymoo_fs.data.screening import name_words, names_subjects, screen_numbers, screen_text
from pymoo_fs.data.table import TARGET_NAMES, Table

_TARGET_WORDS = {*TARGET_NAMES, "y", "outcome", "diagnosis", "status", "result", "response"}


@dataclass(frozen=True)
class Roles:
    """The columns that the user singled out, by index."""

    target: int
    groups: int | None
    drop: set[int]
    keep: set[int]
    require: set[int]  # Always among `keep`.
    categorical: set[int]


def default_target(table: Table) -> int:
    """Return the target that a plain name or the format gives. Nothing else is guessed."""
    named = table.named(*TARGET_NAMES)
    if len(named) == 1:
        return named[0]
    if table.target is not None:
        return table.target
    likely = listing([table.names[j] for j in named or _likely_targets(table)])
    raise DataError(
        "Which column is to be predicted? Give --target a name, a position from 1, 'first' or "
        f"'last'. Likely columns: {likely}."
    )


def _likely_targets(table: Table) -> list[int]:
    count = len(table.names)

    def has_few_values(j: int) -> bool:
        return 2 <= len(set(table.text(j))) <= min(30, len(table.numbers) / 2)

    hinted = [j for j, name in enumerate(table.names) if _TARGET_WORDS & set(name_words(name))]
    others = [count - 1, 0, *np.flatnonzero(table.worded)[:20].tolist()]
    return list(dict.fromkeys([*hinted, *filter(has_few_values, others), count - 1]))[:5]


def assemble(name: str, table: Table, roles: Roles, missing: tuple[str, ...]) -> Dataset:
    """Split a table into features, target and groups."""
    columns = Columns(table, roles.categorical, missing)
    y = _labelled_rows(columns, roles.target)
    groups = None if roles.groups is None else _groups(columns, roles.groups)

    reasons = {j: reason for j, reason in table.unusable.items() if j not in roles.keep}
    reasons |= dict.fromkeys(roles.drop, "dropped on request")
    candidates = np.ones(len(table.names), dtype=bool)
    candidates[[j for j in (roles.target, roles.groups, *reasons) if j is not None]] = False
    is_text = table.worded.copy()
    is_text[list(columns.categorical)] = True

    text = {j: columns.categories(j) for j in np.flatnonzero(candidates & is_text).tolist()}
    numeric = np.flatnonzero(candidates & ~is_text)
    reasons |= _screen_text(columns, text, roles)
    reasons |= _screen_numbers(columns, numeric, roles)

    if groups is None:
        suspects = {table.names[j]: values for j, values in text.items()} | {
            table.names[j]: table.numbers[columns.rows, j]
            for j in numeric
            if names_subjects(table.names[j])
        }
        table.notices += subject_notices(suspects, y)

    numeric = numeric[~np.isin(numeric, list(reasons))]
    numbers = _finite_numbers(columns, numeric)
    names = [table.names[j] for j in numeric]
    categories = {table.names[j]: values for j, values in text.items() if j not in reasons}
    dropped = {table.names[j]: reasons[j] for j in sorted(reasons)}
    if not names and not categories:
        why = listing([f"{column}: {reason}" for column, reason in dropped.items()])
        raise DataError("No feature is left" + (f" ({why}). Use --keep." if dropped else "."))
    table.notices += label_notices(y) + spelling_notices(categories)
    table.notices += leak_notices(names, numbers, categories, y)

    X = pd.DataFrame(numbers, columns=names, copy=False)
    if categories:
        words = pd.DataFrame(categories, copy=False)
        order = [table.names[j] for j in np.flatnonzero(candidates) if j not in reasons]
        X = pd.concat([X, words], axis=1)[order] if names else words
    required = [table.names[j] for j in sorted(roles.require)]
    unlabelled = len(table.numbers) - len(y)
    return Dataset(name, X, y, groups, dropped, unlabelled, table.notices, required=required)


def _labelled_rows(columns: Columns, j: int) -> pd.Series:
    """Return the target, and restrict `columns` to the rows that have one."""
    table, y = columns.table, columns.target(j)
    unlabelled = y.isna().to_numpy()
    if unlabelled.all():
        raise DataError(f"The target {y.name!r} is empty. Is --target the right column?")
    if unlabelled.any():
        notice = (
            f"Left out {unlabelled.sum():,} row(s) with no {y.name!r}, "
            f"from row {table.row_numbers[unlabelled.argmax()]}."
        )
        if markers := sorted(set(table.text(j)[unlabelled]) - BLANKS - set(columns.missing)):
            notice += f" If {listing(markers)} is a class, give the column to --categorical."
        table.notices.append(notice)
    columns.rows = np.flatnonzero(~unlabelled)
    y = y[~unlabelled].reset_index(drop=True)
    if y.nunique() < 2:
        raise DataError(
            f"The target {y.name!r} has one value only, so there is nothing to predict."
        )
    if y.dtype == float:
        return y.astype(np.int64) if ((y % 1 == 0) & (y.abs() < 2**53)).all() else y
    if y.nunique() > max(5, 0.9 * len(y)):
        raise DataError(
            f"The target {y.name!r} is text that differs in nearly every row. "
            "Is --target the right column?"
        )
    return y


def _groups(columns: Columns, j: int) -> pd.Series:
    # As text, so that "007" and "7" stay apart and long numbers lose no digits.
    groups = pd.Series(columns.categories(j), name=columns.table.names[j])
    if groups.isna().any():
        row = columns.table.row_numbers[columns.rows[groups.isna().argmax()]]
        raise DataError(f"Row {row} has no value in the --groups column {groups.name!r}.")
    return groups


def _screen_text(columns: Columns, text: dict[int, pd.Categorical], roles: Roles) -> dict[int, str]:
    reasons = {}
    table = columns.table
    for j, values in text.items():
        reason = screen_text(values, table.headings[j])
        wanted = j in roles.keep or (j in roles.categorical and reason not in ("empty", "constant"))
        if reason and not wanted:
            reasons[j] = reason
            # Measurements with a stray word are as scattered as identifiers: tell them apart.
            if not names_subjects(table.headings[j]):
                columns.check_stray_words(j, values)
        else:
            table.notices += columns.check_stray_words(j, values)
    return reasons


def _screen_numbers(columns: Columns, numeric: np.ndarray, roles: Roles) -> dict[int, str]:
    table = columns.table
    # Over all rows, since leaving some out would break a counter's run.
    found = screen_numbers(table.numbers, table.headings, numeric)
    return {j: reason for j, reason in found.items() if j not in roles.keep}


def _finite_numbers(columns: Columns, numeric: np.ndarray) -> np.ndarray:
    numbers = columns.table.numbers.take(numeric, axis=1)
    if len(columns.rows) < len(numbers):
        numbers = numbers[columns.rows]
    infinite = np.isinf(numbers)
    if infinite.any():
        names = listing([columns.table.names[j] for j in numeric[infinite.any(axis=0)]])
        columns.table.notices.append(
            f"{infinite.sum():,} infinite value(s) in {names} were read as missing."
        )
        numbers[infinite] = np.nan
    return numbers
