"""The split that a table calls for, for inner and outer folds alike."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pymoo_fs.messages import Notice, Spelling, as_keyword, counted
from pymoo_fs.problems.inputs import as_steps, column_names, date_columns
from pymoo_fs.problems.rows import Rows
from pymoo_fs.scoring import take
from pymoo_fs.selection.dependence.copies import find_copies
from pymoo_fs.selection.dependence.dates import LEAST_DATES, Timeline
from pymoo_fs.selection.dependence.subjects import Subjects, find_subjects, subject_codes

_MOST_ROWS = 20_000  # that are examined
_BIRTH = re.compile(r"birth|born|\bdob\b|_dob|dob_", re.IGNORECASE)


@dataclass(frozen=True)
class Split:
    """How rows are held out, and why. As text, it also says how to change that.

    Attributes:
        kind: "rows", "subjects", "copies", "time", "subjects and time", "splitter" or "validation".
        description: How and why, in a sentence or two.
        subject, time: The names of the columns that were used.
        gap: The dates that are left out before a test.
        is_given: Whether the user chose all of it.
    """

    kind: str
    description: str
    subject: str | None = None
    time: str | None = None
    gap: int = 0
    is_given: bool = False

    def spelled(self, spelling: Spelling) -> str:
        if self.kind == "rows":
            advice = Notice("Give {groups} or {time} if rows depend on each other.")
        else:
            advice = Notice("To split otherwise, give {groups}, {time} or {split}.", split="rows")
        return (
            self.description if self.is_given else f"{self.description} {advice.spelled(spelling)}"
        )

    def __str__(self) -> str:
        return self.spelled(as_keyword)


def plan_split(
    rows: Rows,
    is_feature: np.ndarray,
    seed: int,
    *,
    look: bool = True,
    subject: str | None = None,
    time: str | None = None,
) -> tuple[Rows, Split, int | None]:
    """The rows with their groups and time, the split, and the column of subjects to withhold.

    Groups and time that `rows` has stand; `subject` and `time` name them. If told to `look`, it
    seeks what is missing in every column, also in those that are no features.
    """
    rng, names = np.random.default_rng(seed), column_names(rows.X)
    examined = np.sort(rng.permutation(len(rows))[:_MOST_ROWS])
    has_groups, has_time = rows.groups is not None, rows.time is not None
    withheld, found, sentences = None, None, []

    if look and not has_groups:
        found = _subjects(
            rows.take(examined) if len(examined) < len(rows) else rows, is_feature, rng
        )
    if found and found.certain:
        withheld, is_feature = found.column, is_feature & (np.arange(len(names)) != found.column)
        rows = replace(rows, groups=subject_codes(pd.DataFrame(rows.X).iloc[:, found.column]))
    if look and not has_time and (dated := _dates(rows, examined, is_feature, rng)):
        time, rows = dated[0], replace(rows, time=dated[1])
    if found and not found.certain:  # in a series, it is more likely a month or a year
        found = found if rows.time is None else None
        if found:
            rows = replace(rows, groups=subject_codes(pd.DataFrame(rows.X).iloc[:, found.column]))
    if rows.groups is not None:
        subject = names[found.column] if found else subject
        sentences.append(_subject_sentence(rows, subject, found))
    kinds = ["subjects"] * (rows.groups is not None) + ["time"] * (rows.time is not None)

    if look and not has_groups and (groups := _with_copies(rows, is_feature)) is not None:
        repeats = rows.units.max() - groups.max()
        sentences.append(f"Copies of a row stay on one side ({counted(repeats, 'repeat')}).")
        rows, kinds = replace(rows, groups=groups), kinds or ["copies"]
    if rows.time is not None:
        rows = replace(rows, gap=_gap(rows, examined, rng))
        why = "as given" if has_time else "as rows close in date resemble each other"
        by = f" by {time!r}" if time else ""
        sentences.append(
            f"Tested forward in time{by}, {why}, with a gap of {counted(rows.gap, 'date')}."
        )
    if not kinds:
        why = "No repeated subjects, copies or drift in time were found." if look else ""
        sentences.append(
            f"Rows are held out at random{'' if look else ', as given'}. {why}".strip()
        )
    is_given = not look or (bool(kinds) and len(sentences) == has_groups + has_time)
    split = Split(
        " and ".join(kinds) or "rows", " ".join(sentences), subject, time, rows.gap, is_given
    )
    is_found = rows.groups is not None and not has_groups
    return replace(rows, are_groups_found=is_found), split, withheld


def _subjects(rows: Rows, is_feature: np.ndarray, rng: np.random.Generator) -> Subjects | None:
    if sparse.issparse(rows.X):
        return None
    X = pd.DataFrame(rows.X).set_axis(column_names(rows.X), axis=1)
    dates = list(date_columns(X))
    columns = np.delete(np.arange(X.shape[1]), dates)
    found = find_subjects(X.iloc[:, columns] if dates else X, is_feature[columns], rows.target, rng)
    return found and found._replace(column=int(columns[found.column]))


def _subject_sentence(rows: Rows, name: str | None, found: Subjects | None) -> str:
    count = f"{rows.units.max() + 1:,} in {len(rows):,} rows"
    if found is None:
        return f"Whole subjects are held out{f' by {name!r}' if name else ''} ({count}), as given."
    if found.certain:
        return f"Whole subjects are held out by {name!r} ({count}), as {found.reason}."
    return (
        f"Rows with the same {name!r} are held out together ({count}), as {found.reason}. "
        "It may name subjects or be a real feature, so it stays a candidate."
    )


def _dates(
    rows: Rows, examined: np.ndarray, is_feature: np.ndarray, rng: np.random.Generator
) -> tuple[str, np.ndarray] | None:
    """The column or index of dates by which rows most resemble each other, if they do."""
    X, names = rows.X, column_names(rows.X)
    columns = {names[c]: v for c, v in date_columns(X).items() if not _BIRTH.search(names[c])}
    for level in range(X.index.nlevels if isinstance(X, pd.DataFrame) else 0):
        if isinstance(index := X.index.get_level_values(level), pd.DatetimeIndex | pd.PeriodIndex):
            columns[str(index.name or "the index")] = pd.Series(index)
    best, highest = None, 0.0
    for name, column in columns.items():
        if column.isna().mean() > 0.2 or column.nunique() < LEAST_DATES:
            continue
        # A row without a date takes that of the row above it.
        time, some = as_steps(column.ffill().bfill().array, X), rows.take(examined)
        features = some.X.iloc[:, np.flatnonzero(is_feature)[:100]].select_dtypes("number")
        strength = Timeline(time[examined], some.groups, some.target, rng).resemblance(features)
        if strength > highest:
            best, highest = (name, time), strength
    return best


def _gap(rows: Rows, examined: np.ndarray, rng: np.random.Generator) -> int:
    assert rows.time is not None
    time, groups = rows.time[examined], None if rows.groups is None else rows.groups[examined]
    gap = Timeline(time, groups, rows.target.take(examined), rng).gap()
    return round(gap * (rows.time.max() + 1) / len(np.unique(time)))


def _with_copies(rows: Rows, is_feature: np.ndarray) -> np.ndarray | None:
    """Groups that also keep copies together, if that changes them and leaves enough to split."""
    X = rows.X if is_feature.all() else take(rows.X, columns=np.flatnonzero(is_feature))
    if not is_feature.any() or (copies := find_copies(X)) is None:
        return None
    units = rows.units
    first_rows = np.unique(copies, return_index=True)[1]
    shape = (units.max() + 1,) * 2
    links = sparse.coo_array((np.ones(len(units)), (units, units[first_rows[copies]])), shape)
    count, merged = connected_components(links, directed=False)
    is_splittable = count >= 10 and np.bincount(merged[units]).max() <= len(rows) / 3
    return merged[units] if count < shape[0] and is_splittable else None
