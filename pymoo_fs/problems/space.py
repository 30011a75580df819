"""Which subsets are allowed, and how large each one is."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pymoo_fs.kinds import ColumnGroups, Columns, Costs
from pymoo_fs.messages import ParameterError
from pymoo_fs.problems.inputs import Names


def _is_mask(items: Any) -> bool:
    return np.ndim(items) == 1 and np.asarray(items).dtype == bool


class SubsetSpace:
    """The features that a mask switches, and the limits on a subset.

    A feature is a column, or a group of columns that move together and count as one. `empty`
    columns are excluded unless they are required or grouped.

    Attributes:
        names: Each feature's name.
        offered, owners: The columns that are not excluded, and the feature of each.
        is_grouped: Which columns are in a group.
        required: The mask of the features that every subset has.
        smallest, largest: The bounds on a subset's number of features.
        costs: Each feature's cost, or None if features are counted.
        total: The size of the subset that has every feature.
    """

    def __init__(
        self,
        columns: Names,
        must_include: Columns = None,
        min_features: int = 1,
        max_features: int | None = None,
        feature_groups: ColumnGroups = None,
        costs: Costs = None,
        exclude: Columns = None,
        empty: np.ndarray | None = None,
    ) -> None:
        self._columns = columns
        self._group_starts: dict[str, int] = {}
        must_include = [] if must_include is None else must_include
        is_offered = ~self.marked(exclude, "exclude")
        groups = self._groups(feature_groups, is_offered)
        if empty is not None:
            is_offered &= ~empty | self.is_grouped | self.marked(must_include, "must_include")
        self._number(is_offered, groups)
        self.required = self.mask_of(must_include, "must_include")
        self.costs = None if costs is None else self._costs(costs)
        self.total = len(self) if self.costs is None else float(self.costs.sum())

        cap = len(self) if max_features is None else max_features
        for argument, value in (("min_features", min_features), ("max_features", cap)):
            if not isinstance(value, Integral) or value < 1:
                raise ParameterError(
                    f"{{{argument}}} must be a whole number from 1, not {{!r}}", value
                )
        self.smallest = max(int(min_features), int(self.required.sum()))
        self.largest = min(int(cap), len(self))
        if self.smallest > self.largest:
            cause = "{min_features}" if min_features > self.largest else "{must_include}"
            limit = "{max_features}" if cap < len(self) else f"the {len(self)} that {{X}} has"
            raise ParameterError(
                f"{cause} asks for {self.smallest} features, more than {limit}", max_features=cap
            )
        self._required = np.flatnonzero(self.required)

    def __len__(self) -> int:
        return len(self.names)

    def positions(self, items: Any, argument: str) -> list[int]:
        """The columns that names or positions stand for."""
        positions = []
        for item in [items] if isinstance(items, str | Integral) else items:
            if isinstance(item, str):
                found = self._columns.find(item)
                if not found and item not in self._group_starts:
                    raise ParameterError(
                        f"{{{argument}}} names {{!r}}, which is not a column of {{X}}", item
                    )
                positions += found or [self._group_starts[item]]
            elif (
                type(item) is not bool
                and isinstance(item, Integral)
                and 0 <= int(item) < len(self._columns)
            ):
                positions.append(int(item))
            else:
                last = len(self._columns) - 1
                raise ParameterError(
                    f"{{{argument}}} takes names or positions 0 to {last}, not {{!r}}", item
                )
        return positions

    def marked(self, items: Any, argument: str) -> np.ndarray:
        """The mask of the columns that are given by name, by position or as such a mask."""
        if _is_mask(items) and len(items) == len(self._columns):
            return np.array(items)
        mask = np.zeros(len(self._columns), bool)
        mask[self.positions(() if items is None else items, argument)] = True
        return mask

    def _groups(self, given: ColumnGroups, is_offered: np.ndarray) -> list[tuple[str, list[int]]]:
        """The name and the columns of each group."""
        self.is_grouped, groups = np.zeros(len(is_offered), bool), []
        listed = [] if given is None else given
        for name, members in (
            given.items() if isinstance(given, Mapping) else ((None, g) for g in listed)
        ):
            columns = sorted(set(self.positions(members, "feature_groups")))
            if not columns or (self.is_grouped[columns] | ~is_offered[columns]).any():
                raise ParameterError("{feature_groups} must not be empty or share a column")
            if name is None and isinstance(members, str | Integral):
                raise ParameterError("{feature_groups} must be lists of columns, or a dict of them")
            name = "+".join(self._columns[np.array(columns)]) if name is None else str(name)
            self.is_grouped[columns], self._group_starts[name] = True, columns[0]
            groups.append((name, columns))
        return groups

    def _number(self, is_offered: np.ndarray, groups: list[tuple[str, list[int]]]) -> None:
        self.offered = np.flatnonzero(is_offered)
        if not len(self.offered):
            raise ParameterError("{X} has no column that may be a feature")
        leader = self.offered.copy()
        for _, columns in groups:
            leader[self.offered.searchsorted(columns)] = columns[0]
        leaders = self.offered[leader == self.offered]
        self.names, self.owners = self._columns[leaders], leaders.searchsorted(leader)
        for name, columns in groups:
            self.names[leaders.searchsorted(columns[0])] = name

    def features_of(self, columns: ArrayLike) -> np.ndarray:
        """The feature that each of some columns belongs to; -1 for an excluded one."""
        places = self.offered.searchsorted(columns).clip(max=len(self.offered) - 1)
        return np.where(self.offered[places] == columns, self.owners[places], -1)

    @property
    def feature_of(self) -> np.ndarray:
        return self.features_of(np.arange(len(self._columns)))

    def support(self, masks: np.ndarray) -> np.ndarray:
        """Masks over the columns."""
        masks = np.asarray(masks, bool)
        support = np.zeros((*masks.shape[:-1], len(self._columns)), bool)
        support[..., self.offered] = masks[..., self.owners]
        return support

    def _costs(self, costs: Costs) -> np.ndarray:
        """A group costs the sum of its columns, unless it is named. An unnamed column costs 1."""
        named = dict(costs.items()) if isinstance(costs, Mapping | pd.Series) else None
        by_column = np.array(costs if named is None else np.ones(len(self._columns)), dtype=float)
        if by_column.shape != (len(self._columns),):
            raise ParameterError(
                "{costs} must have one value for each of the {} columns", len(self._columns)
            )
        for item, cost in (named or {}).items():
            columns = self.positions(item, "costs")
            if item in self._group_starts:
                by_column[self.offered[self.owners == self.features_of(columns[0])]] = 0
            by_column[columns] = cost
        if not (np.isfinite(by_column).all() and by_column.min() >= 0 and by_column.any()):
            raise ParameterError("{costs} must be finite, not negative and not all zero")
        return np.bincount(self.owners, by_column[self.offered])

    def mask_of(self, items: Any, argument: str) -> np.ndarray:
        """The mask of the features given by name, by column position or as a mask."""
        if _is_mask(items):
            if len(items) == len(self):
                return np.array(items)
            if len(items) == len(self._columns):
                items = np.flatnonzero(items)
        features = self.features_of(self.positions(items, argument))
        mask = np.zeros(len(self), bool)
        if (features < 0).any():
            raise ParameterError(f"{{{argument}}} names a column that is excluded")
        mask[features] = True
        return mask

    @staticmethod
    def counts(masks: np.ndarray) -> np.ndarray:
        """How many features each subset has; packed, a wide mask is far quicker to count."""
        bits = masks if masks.shape[1] < 200 else np.bitwise_count(np.packbits(masks, axis=1))
        return np.add.reduce(bits, axis=1, dtype=int)

    def sizes(self, masks: np.ndarray) -> np.ndarray:
        """The second objective: each subset's feature count, or its cost."""
        if self.costs is None:
            return self.counts(masks)
        return np.multiply(masks, self.costs, order="C").sum(axis=1).round(12)

    def allows(self, masks: np.ndarray) -> np.ndarray:
        counts = self.counts(masks)
        allowed = (counts >= self.smallest) & (counts <= self.largest)
        return allowed & masks[:, self._required].all(axis=1) if len(self._required) else allowed

    def repair(self, masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A copy with the required features, and random ones added or dropped to fit the limits."""
        masks = masks | self.required
        for row in np.flatnonzero(~self.allows(masks)):
            count = int(np.count_nonzero(masks[row]))
            change = min(max(count, self.smallest), self.largest) - count
            choices = np.flatnonzero(~masks[row] if change > 0 else masks[row] & ~self.required)
            masks[row, rng.choice(choices, abs(change), replace=False)] = change > 0
        return masks

    def sample(self, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A random allowed subset for each of `counts`, which are clipped to the limits."""
        masks = np.tile(self.required, (len(counts), 1))
        free = np.flatnonzero(~self.required)
        for mask, count in zip(masks, np.clip(counts, self.smallest, self.largest), strict=True):
            mask[rng.choice(free, count - len(self._required), replace=False)] = True
        return masks

    def prefixes(
        self, orders: Iterable[np.ndarray], ratio: float, longest: float = math.inf
    ) -> np.ndarray:
        """The allowed subsets that lead each order of features, at sizes that grow by `ratio`."""
        largest = max(min(self.largest, longest), self.smallest)
        steps = math.ceil(math.log(largest / self.smallest, ratio)) + 1
        sizes = np.unique(np.geomspace(self.smallest, largest, steps).round())
        places = np.array([self._places(order) for order in orders])
        return (places < sizes[:, None, None]).reshape(-1, len(self))

    def leading(self, order: np.ndarray, size: int) -> np.ndarray:
        """The allowed subset that leads an order of the features, as near to `size` as may be."""
        return self._places(order) < np.clip(size, self.smallest, self.largest)

    def _places(self, order: np.ndarray) -> np.ndarray:
        """Each feature's place in an order, with the required ones moved to its head."""
        return np.argsort(np.r_[self._required, order[~self.required[order]]])

    def count(self, cap: int = 2**62) -> int:
        """How many subsets are allowed, or `cap` if they are more."""
        fixed, total = len(self._required), 0
        for size in range(self.smallest, self.largest + 1):
            total += math.comb(len(self) - fixed, size - fixed)
            if total >= cap:
                return cap
        return total
