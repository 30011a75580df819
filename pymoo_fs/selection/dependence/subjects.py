"""Finding the column that says which subject each row came from.

A subject column has many values with a few rows each, and those rows are alike: in the other
columns, in the target, or by standing together in the file. A measurement such as an age has that
too, but its nearby values are alike as well. A category such as a district has far more rows.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from pymoo_fs.data.screening import name_words, names_subjects
from pymoo_fs.scoring import Target
from pymoo_fs.selection.dependence.copies import as_numbers

_LEAST_SUBJECTS, _LEAST_NAMED = 7, 3  # fewer show no sign; fewer cannot be split twice
_FEW_ROWS, _MANY_ROWS = 20, 60  # for one subject
_QUERIES, _MOST_COLUMNS = 256, 256
_CHANCE = 1e-7  # of a sign arising by luck in one of thousands of columns


class Subjects(NamedTuple):
    """A column to split by. If it is not `certain`, it may be a real feature, and stays one."""

    column: int
    reason: str
    certain: bool


def find_subjects(
    X: pd.DataFrame, is_feature: np.ndarray, target: Target, rng: np.random.Generator
) -> Subjects | None:
    """The likeliest subject column of rows in the order of their file."""
    numbers = as_numbers(X)
    is_word = np.array([dtype.kind == "O" for dtype in X.dtypes])
    numbers[:, is_word] = np.where(numbers[:, is_word] < 0, np.nan, numbers[:, is_word])
    columns, levels = _repeating(numbers)
    named = [
        c
        for c, count in zip(columns, levels, strict=True)
        if count <= 0.98 * len(X)
        and names_subjects(X.columns[c])
        # A few words under "animal" or "subject" are more likely kinds than names.
        and (count >= _LEAST_SUBJECTS or _is_coded(X.iloc[:, c]))
    ]
    if named:
        widest = max((_Candidate(X, c) for c in named), key=lambda candidate: candidate.size)
        return Subjects(widest.column, "its name is a subject's and its values repeat", True)
    if not (is_few := (levels >= _LEAST_SUBJECTS) & (levels <= 0.7 * len(X))).any():
        return None
    space, profile = _RankSpace(numbers, is_word, is_feature, rng), target_profile(target)
    columns = columns[is_few][
        _show_a_sign(numbers[:, columns[is_few]], levels[is_few], space, profile)
    ]
    candidates = [_Candidate(X, c) for c in columns]
    judged = [(c, found) for c in candidates if (found := c.judge(space, profile))]
    best = max(
        judged, key=lambda j: (j[1].certain, j[0].is_in_blocks, -j[0].unevenness), default=None
    )
    return best and best[1]


def _is_coded(column: pd.Series) -> bool:
    values = map(str, column.dropna().unique())
    return "id" in name_words(str(column.name)) or all(any(map(str.isdigit, v)) for v in values)


def are_numberings(values: np.ndarray) -> np.ndarray:
    return ~((values > np.floor(values)) | (values < 0)).any(axis=0)


def _repeating(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns that could number enough subjects, and how many values they have."""
    columns = np.flatnonzero(are_numberings(numbers[:50]))
    ordered = np.sort(numbers[:, columns], axis=0)
    levels = 1 + (ordered[1:] > ordered[:-1]).sum(axis=0)
    is_kept = are_numberings(ordered) & (levels >= _LEAST_NAMED)
    return columns[is_kept], levels[is_kept]


def _show_a_sign(
    values: np.ndarray, levels: np.ndarray, space: "_RankSpace", profile: np.ndarray
) -> np.ndarray:
    """Which of many columns are worth a closer look."""
    order = values.argsort(axis=0)
    ordered = np.take_along_axis(values, order, axis=0)
    are_mates = ordered[1:] == ordered[:-1]
    repeats = are_mates.sum(axis=0)
    is_in_blocks = (values[1:] == values[:-1]).sum(axis=0) >= 0.9 * repeats
    hits = (values[space.queries] == values[space.nearest]).mean(axis=0)
    # A random mixture of the target's columns stands for them all.
    y = (profile @ np.random.default_rng(0).normal(size=profile.shape[1]))[order]
    disagreement = (np.square(np.diff(y, axis=0)) * are_mates).sum(axis=0) / (2 * y[:, :1].var())
    is_alike = hits >= np.clip(5 / levels, 0.05, 0.5)
    return is_in_blocks | is_alike | (disagreement < 0.3 * repeats)


def subject_codes(column: pd.Series) -> np.ndarray:
    """A code for each row, in the order of the values. A row without one is its own subject."""
    codes = pd.factorize(column.astype(object) if column.dtype.kind == "O" else column, sort=True)[
        0
    ]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


class _RankSpace:
    """Distances from some rows to all rows, on the ranks of the features."""

    def __init__(
        self,
        numbers: np.ndarray,
        is_word: np.ndarray,
        is_feature: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        columns = rng.permutation(np.flatnonzero(is_feature))[:_MOST_COLUMNS].tolist()
        ranks = pd.DataFrame(numbers[:, columns]).rank(pct=True).fillna(0.5).to_numpy()
        self._points = {
            c: self._embed(own, rng) if is_word[c] else own[:, None]
            for c, own in zip(columns, ranks.T, strict=True)
        }
        self.queries = rng.permutation(len(numbers))[:_QUERIES]
        # The noise settles ties at random, and not by the order of the file.
        self._distances = rng.random((len(self.queries), len(numbers))) * 1e-9
        if columns:
            self._distances += self._between(np.hstack(list(self._points.values())))
        self._distances[np.arange(len(self.queries)), self.queries] = np.inf
        self.nearest = self._distances.argmin(axis=1)

    @staticmethod
    def _embed(column: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A random point for each category, as far from the others as two ranks are."""
        codes = pd.factorize(column)[0]
        return rng.normal(0, 48**-0.5, (codes.max() + 1, 4))[codes]

    def _between(self, points: np.ndarray) -> np.ndarray:
        norms = np.square(points).sum(axis=1)
        return norms[self.queries, None] + norms - 2 * points[self.queries] @ points.T

    def without(self, column: int) -> np.ndarray:
        own = self._points.get(column)
        return self._distances - (0 if own is None else self._between(own))


class _Candidate:
    """The signs that one column gives.

    Attributes:
        size: How many rows share the value of a typical row.
        chance: The chance that two rows share a value.
        unevenness: 1 if all values have equally many rows.
    """

    def __init__(self, X: pd.DataFrame, column: int) -> None:
        values = X.iloc[:, column]
        self.column, self.is_numeric = int(column), values.dtype.kind != "O"
        self.codes = subject_codes(values)
        self.counts = np.bincount(self.codes)
        self.has_mate = self.counts[self.codes] > 1
        self.size = float(self.counts[self.codes].mean())
        self.chance = (self.size - 1) / (len(values) - 1)
        self.unevenness = self.size / self.counts.mean()

    @cached_property
    def is_in_blocks(self) -> bool:
        repeats = np.count_nonzero(self.codes[1:] == self.codes[:-1])
        return bool(repeats >= 0.95 * (len(self.codes) - len(self.counts)))

    def judge(self, space: _RankSpace, profile: np.ndarray) -> Subjects | None:
        if self.has_mate.mean() < 0.5 or self.chance > 1 / 5:
            return None
        agreement, trend = self._target_signs(profile)
        is_constant, is_small = agreement > 0.95, self.size <= _FEW_ROWS
        is_even = self.unevenness < 1.6 and self.size <= _MANY_ROWS
        is_listed = self.is_in_blocks and (is_even or is_constant)
        if not (is_constant or is_listed or (self.size <= _MANY_ROWS and self.unevenness < 2.5)):
            return None
        likeness, smoothness = self._feature_signs(space)
        is_label = not self.is_numeric or smoothness < 0.5
        if likeness and (is_label or is_listed or (is_constant and trend < 0.5)):
            reason = "rows with the same value are alike"
            if is_constant or is_small or is_listed:
                return Subjects(self.column, reason, is_label or (is_constant and trend < 0.5))
            return Subjects(self.column, reason, False) if likeness > 0.9 else None
        shares_target = agreement > (0.3 if is_listed else 0.8)
        if is_small and shares_target and is_label and (trend < 0.5 or is_listed):
            is_certain = trend < 0.5 and (is_listed or is_constant)
            return Subjects(self.column, "rows with the same value share their target", is_certain)
        return None

    def _target_signs(self, y: np.ndarray) -> tuple[float, float]:
        """How far rows of one value agree in the target, and rows of consecutive numbers."""
        n, k = len(self.codes), len(self.counts)
        means = (
            np.column_stack([np.bincount(self.codes, part) for part in y.T]) / self.counts[:, None]
        )
        within, total = np.square(y - means[self.codes]).sum(), np.square(y).sum()
        ratio = (total - within) / (k - 1) / max(within / (n - k), 1e-12)
        if not total or stats.f.sf(ratio, k - 1, n - k) > _CHANCE:
            return 0.0, 0.0
        trend = (means[1:] * means[:-1]).sum() / np.square(means).sum() if self.is_numeric else 0.0
        return 1 - within / (n - k) / (total / (n - 1)), trend

    def _feature_signs(self, space: _RankSpace) -> tuple[float, float]:
        """The share of rows whose nearest row has their value, or 0 if chance could give that.

        And the correlation of a row's value with that of its nearest row with another.
        """
        own, mated = self.codes[space.queries], self.has_mate[space.queries]

        def likeness(nearest: np.ndarray) -> float:
            hits, tries = np.count_nonzero(self.codes[nearest] == own), np.count_nonzero(mated)
            chance = self.chance / self.has_mate.mean()
            is_clear = hits >= tries * max(0.1, min(10 * chance, 0.7))
            return (
                hits / tries
                if is_clear and stats.binom.sf(hits - 1, tries, chance) < _CHANCE
                else 0
            )

        if not (self.is_in_blocks or likeness(space.nearest)):  # even with the column's own help
            return 0.0, 0.0
        distances = space.without(self.column)
        share = likeness(distances.argmin(axis=1))
        distances[own[:, None] == self.codes] = np.inf
        ranks = self.counts.cumsum()[self.codes]
        pair = np.cov(ranks[space.queries], ranks[distances.argmin(axis=1)])
        return share, pair[0, 1] / np.sqrt(pair[0, 0] * pair[1, 1] + 1e-12)


def target_profile(target: Target) -> np.ndarray:
    """Centred columns that describe the target: its ranks, or its commonest classes."""
    if target.classes is None:
        profile = stats.rankdata(target.values)[:, None]
    else:
        profile = target.values[:, None] == np.argsort(-np.bincount(target.values))[:20]
    return profile - profile.mean(axis=0)
