"""A table's rows with all that belongs to each, and the ways to take some of them."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import LeaveOneOut

from pymoo_fs.kinds import Splitting, Table, TableLike
from pymoo_fs.messages import ParameterError
from pymoo_fs.problems.inputs import as_column, as_steps, as_table
from pymoo_fs.problems.splits import DEFAULT_FOLDS, forward_folds, is_count, make_folds
from pymoo_fs.problems.task import Model, as_target
from pymoo_fs.scoring import Folds, Target, take

_MIN_GROUPS = 10  # of each class, so that every fold has some
_MANY_GROUPS = 400


@dataclass(frozen=True, eq=False)
class Rows:
    """A checked table.

    Attributes:
        groups: A code for each row's subject, if a split must keep those whole.
        time: Each row's position among the dates, if a split must test later rows.
        gap: How many dates such a split leaves out before its test rows.
        are_groups_found: Whether the groups come from the table, and not from the user.
    """

    X: Table
    target: Target
    groups: np.ndarray | None = None
    time: np.ndarray | None = None
    gap: int = 0
    are_groups_found: bool = False

    @classmethod
    def checked(
        cls,
        X: TableLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        *,
        time: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        task: str = "auto",
        estimator: Model = None,
        positive: object = None,
    ) -> Self:
        X = as_table(X)
        if isinstance(X, pd.DataFrame) and X.shape[1] > len(X):
            X = X.copy()  # which joins the block that pandas may keep for each column
        target = as_target(y, X, task, estimator, sample_weight, positive)
        if groups is not None:
            groups = np.unique(as_column(groups, X, "groups"), return_inverse=True)[1]
        return cls(X, target, groups, None if time is None else as_steps(time, X))

    def __len__(self) -> int:
        return len(self.target)

    @property
    def units(self) -> np.ndarray:
        """A number from 0 for each row's group, or for the row itself."""
        return np.arange(len(self)) if self.groups is None else pd.factorize(self.groups)[0]

    def take(self, rows: np.ndarray) -> Self:
        groups, time = (None if c is None else c[rows] for c in (self.groups, self.time))
        return replace(
            self, X=take(self.X, rows), target=self.target.take(rows), groups=groups, time=time
        )

    def folds(self, cv: Splitting, seed: int) -> Folds:
        """The splits that `cv` describes. A number of folds respects the groups and the time."""
        if is_count(cv) and self.time is not None:
            return forward_folds(cv, self.time, self.gap, self.groups, seed)
        if not (is_count(cv) and self.are_groups_found):
            return make_folds(cv, self.target, self.groups, seed)
        if (units := self.units).max() >= _MANY_GROUPS:
            # scikit-learn balances groups one by one, which is slow, and needless among so many.
            first_rows = np.unique(units, return_index=True)[1]
            folds = make_folds(cv, self.target.take(first_rows), None, seed)
            return Folds(
                len(self), ((None, np.flatnonzero(np.isin(units, test))) for _, test in folds)
            )
        return make_folds(min(cv or DEFAULT_FOLDS, units.max() + 1), self.target, self.groups, seed)

    def set_aside(self, share: float, seed: Any) -> tuple[np.ndarray, np.ndarray]:
        """The rows to keep and those set aside: `share` of the groups, or rows, of every class.

        Unlike scikit-learn's stratified splitters, it takes any share with groups, and classes of
        one row. A group's class is that of its first row.
        """
        rng, units = np.random.default_rng(seed), self.units
        first_rows = np.unique(units, return_index=True)[1]
        order = rng.permutation(len(first_rows))
        if self.target.classes is not None:
            order = order[self.target.values[first_rows[order]].argsort(kind="stable")]
        quotas = np.floor(share * np.arange(len(order) + 1) + rng.random())
        is_aside = np.isin(units, order[np.diff(quotas) > 0])
        if is_aside.all() or not is_aside.any():
            kind = "rows" if self.groups is None else "groups"
            raise ValueError(f"a share of {share} of {len(order)} {kind} leaves one side empty")
        return np.flatnonzero(~is_aside), np.flatnonzero(is_aside)

    def sample(self, max_rows: int | None, seed: int, class_floor: int = 250) -> np.ndarray:
        """About `max_rows` rows in whole groups, each class in proportion or with `class_floor`."""
        if max_rows is not None and not (isinstance(max_rows, Integral) and max_rows >= 20):
            raise ParameterError("{max_rows} must be a whole number from 20, not {!r}", max_rows)
        if max_rows is None or len(self) <= max_rows:
            return np.arange(len(self))
        rng = np.random.default_rng(seed)
        return _stratified(self.target, self.groups, max_rows, class_floor, rng)

    def take_with_folds(self, rows: np.ndarray, cv: Splitting, seed: int) -> tuple[Self, Folds]:
        """Some rows and their folds. A splitter sees all rows, as it may go by their positions."""
        if len(rows) == len(self):
            return self, self.folds(cv, seed)
        if not (is_count(cv) or isinstance(cv, LeaveOneOut)):
            cv = [[np.flatnonzero(np.isin(rows, side)) for side in p] for p in self.folds(cv, seed)]
        part = self.take(rows)
        return part, part.folds(cv, seed)

    def with_columns(self, columns: np.ndarray) -> Self:
        return replace(self, X=take(self.X, columns=columns))


def _stratified(
    target: Target, groups: np.ndarray | None, size: int, floor: int, rng: np.random.Generator
) -> np.ndarray:
    n = len(target.values)
    classes = np.zeros(n, int) if target.classes is None else target.values
    counts = np.bincount(classes)
    quotas = np.maximum(np.round(counts * size / n), min(floor, size // len(counts)))
    group_of = np.arange(n) if groups is None else np.unique(groups, return_inverse=True)[1]
    group_sizes = np.bincount(group_of)

    # A group counts for its rarest class.
    by_rarity = np.argsort(counts, kind="stable")
    strata = np.full(len(group_sizes), len(counts))
    np.minimum.at(strata, group_of, np.argsort(by_rarity)[classes])
    is_taken = np.zeros(len(group_sizes), bool)
    for stratum, label in enumerate(by_rarity):
        members = rng.permutation(np.flatnonzero(strata == stratum))
        has = np.bincount(group_of[classes == label], minlength=len(group_sizes))
        enough = np.searchsorted(has[members].cumsum(), quotas[label] - has[is_taken].sum()) + 1
        is_taken[members[: max(enough, 0 if groups is None else _MIN_GROUPS)]] = True
    rows = np.flatnonzero(is_taken[group_of])
    if groups is not None and len(rows) > 2 * size:  # whole groups are too large: thin them
        rows = rows[_stratified(Target(classes[rows], counts), None, size, floor, rng)]
    return rows
