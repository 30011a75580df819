"""A sample of the rows of a long table."""

from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.model_selection import LeaveOneOut

from pymoo_fs.problems.inputs import as_column, as_table, as_target
from pymoo_fs.problems.splits import make_folds
from pymoo_fs.scoring import Target, take

_MIN_GROUPS = 10  # of each class, so that every fold has some


class Rows(NamedTuple):
    """A checked table with its target, its groups and the way to split it."""

    X: Any
    target: Target
    groups: np.ndarray | None
    cv: Any

    @classmethod
    def checked(cls, X: Any, y: Any, groups: Any, cv: Any, task: str, estimator: Any) -> Self:
        X = as_table(X)
        groups = None if groups is None else as_column(groups, X.shape[0], "groups")
        return cls(X, as_target(y, X.shape[0], task, estimator), groups, cv)

    def sample(self, max_rows: int | None, seed: int, class_floor: int = 250) -> Self:
        """About `max_rows` rows in whole groups, each class in proportion or with `class_floor`."""
        if max_rows is not None and not (isinstance(max_rows, Integral) and max_rows >= 20):
            raise ValueError(f"max_rows must be None or a whole number from 20, not {max_rows!r}")
        if max_rows is None or self.X.shape[0] <= max_rows:
            return self
        rows = _stratified(
            self.target, self.groups, max_rows, class_floor, np.random.default_rng(seed)
        )
        cv = self.cv
        if not isinstance(cv, Integral | LeaveOneOut):  # it may depend on the rows' positions
            folds = make_folds(cv, self.target, self.groups, seed)
            cv = [[np.flatnonzero(np.isin(rows, side)) for side in pair] for pair in folds]
        groups = None if self.groups is None else self.groups[rows]
        return type(self)(take(self.X, rows), self.target.take(rows), groups, cv)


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
