"""The split that a table calls for, for inner and outer folds alike."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pymoo_fs.messages import Notice, Spelling, as_keyword, counted
from pymoo_fs.problems.inputs import Names, as_steps
from pymoo_fs.problems.rows import Rows
from pymoo_fs.scoring import take
from pymoo_fs.selection.dependence.clues import Clue, date_clues, subject_clues
from pymoo_fs.selection.dependence.copies import as_numbers, find_copies
from pymoo_fs.selection.dependence.dates import LEAST_DATES, Timeline
from pymoo_fs.selection.dependence.subjects import (
    Subjects,
    are_numberings,
    find_subjects,
    subject_codes,
)

_MOST_ROWS, _MOST_COLUMNS = 20_000, 4000  # that are examined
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


class Plan(NamedTuple):
    """Rows with their groups and time, and the split.

    Attributes:
        withheld: Why a column that decides the split is no feature, by position.
        subjects: The column of subjects, if one was found.
    """

    rows: Rows
    split: Split
    withheld: dict[int, str]
    subjects: pd.Series | None


class _Found(NamedTuple):
    verdict: Subjects
    clue: Clue


def plan_split(
    rows: Rows,
    is_feature: np.ndarray,
    seed: int,
    *,
    look: bool = True,
    subject: str | None = None,
    time: str | None = None,
) -> Plan:
    """Groups and time that `rows` has stand; `subject` and `time` name them.

    If told to `look`, it seeks what is missing in the index and in every column, also in those that
    are no features.
    """
    rng = np.random.default_rng(seed)
    examined = np.sort(rng.permutation(len(rows))[:_MOST_ROWS])
    has_groups, has_time = rows.groups is not None, rows.time is not None
    dates = date_clues(rows.X) if look else []
    withheld, sentences = dict[int, str](), []

    found = _subjects(rows, examined, is_feature, dates, rng) if look and not has_groups else None
    if found and found.verdict.certain:
        withheld = dict.fromkeys(found.clue.columns, "subject")
        is_feature = is_feature & ~np.isin(np.arange(len(is_feature)), found.clue.columns)
        rows = replace(rows, groups=subject_codes(found.clue.values))
    if not has_time and (dated := _dates(rows, examined, is_feature, dates, rng)):
        time, rows = dated.name, replace(rows, time=dated.values.to_numpy())
        withheld |= dict.fromkeys(() if dated.parts else dated.columns, "dates")
    if found and not found.verdict.certain:
        if rows.time is None:
            rows = replace(rows, groups=subject_codes(found.clue.values))
        else:  # in a series, it is more likely a month or a year
            found = None
    if rows.groups is not None:
        subject = found.clue.name if found else subject
        sentences.append(_subject_sentence(rows, subject, found.verdict if found else None))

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
    subjects = found.clue.values if found else None
    return Plan(replace(rows, are_groups_found=is_found), split, withheld, subjects)


def _subjects(
    rows: Rows,
    examined: np.ndarray,
    is_feature: np.ndarray,
    dates: list[Clue],
    rng: np.random.Generator,
) -> _Found | None:
    """The likeliest subjects among all that is not a date."""
    if sparse.issparse(rows.X):
        return None
    names, is_examined = Names(rows.X), np.ones(len(is_feature), bool)
    if len(names) > _MOST_COLUMNS:  # fractions name nobody, and some of them show who is alike
        top = as_numbers(take(rows.X, examined[:10]))
        is_examined = are_numberings(np.where(top == -1, np.nan, top))  # a missing word's code
        is_examined[:: len(names) // _MOST_COLUMNS] = True
    is_examined[[c for clue in dates for c in clue.columns]] = False
    columns = np.flatnonzero(is_examined)
    others = subject_clues(rows.X, but=dates)
    table = pd.DataFrame(
        take(rows.X, examined if len(examined) < len(rows) else slice(None), columns)
    ).set_axis(names[columns], axis=1)
    parts = [table, *(clue.values.iloc[examined].rename(clue.name) for clue in others)]
    found = find_subjects(
        pd.concat([part.reset_index(drop=True) for part in parts], axis=1),
        np.r_[is_feature[columns], np.zeros(len(others), bool)],
        rows.target.take(examined),
        rng,
    )
    if found is None:
        return None
    if found.column >= len(columns):
        return _Found(found, others[found.column - len(columns)])
    c = int(columns[found.column])
    values = pd.DataFrame(take(rows.X, columns=columns[[found.column]])).iloc[:, 0]
    return _Found(found, Clue(names.at(c), values, (c,)))


def _subject_sentence(rows: Rows, name: str | None, found: Subjects | None) -> str:
    count = f"{rows.units.max() + 1:,} in {len(rows):,} rows"
    if found is None:
        return f"Whole subjects are held out{f' by {name!r}' if name else ''} ({count}), as given."
    if found.certain:
        return f"Whole subjects are held out by {name!r} ({count}), as {found.reason}."
    return (
        f"Rows with the same {name!r} are held out together ({count}), as {found.reason}. "
        "It may name subjects or be a real feature, so it stays a candidate; the error is that for "
        "values of it that are new."
    )


def _dates(
    rows: Rows,
    examined: np.ndarray,
    is_feature: np.ndarray,
    clues: list[Clue],
    rng: np.random.Generator,
) -> Clue | None:
    """The dates by which rows most resemble each other, if they do, as steps."""
    if not clues:
        return None
    some = rows.take(examined)
    others = np.setdiff1d(np.flatnonzero(is_feature), [c for clue in clues for c in clue.columns])
    features = some.X.iloc[:, others[:100]].select_dtypes("number")
    best, highest = None, 0.0
    for clue in clues:
        dates = clue.values
        if _BIRTH.search(clue.name) or dates.isna().mean() > 0.2 or dates.nunique() < LEAST_DATES:
            continue
        # A row without a date takes that of the row above it.
        time = as_steps(dates.ffill().bfill().rank().to_numpy(), rows.X)
        strength = Timeline(time[examined], some.groups, some.target, rng).resemblance(features)
        if strength > highest:
            best, highest = clue._replace(values=pd.Series(time)), strength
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
