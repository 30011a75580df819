"""The duplication analysis-based evolutionary algorithm."""

import math
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from pymoo_fs.algorithms.core.base import Members, Phase
from pymoo_fs.algorithms.core.bits import flip_balanced, hamming
from pymoo_fs.algorithms.core.evolution import Evolution
from pymoo_fs.algorithms.core.pareto import crowding, first_occurrences, front_ranks, min_max_scaled


def places_in_groups(groups: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each item's place within its group, from 0, by rising key."""
    order = np.lexsort((keys, groups))
    ordered, places = groups[order], np.empty(len(order), int)
    places[order] = np.arange(len(order)) - np.searchsorted(ordered, ordered)
    return places


class DAEA(Evolution):
    """Neighbours on the front mate, and similar masks with equal objectives are thinned out.

    Xu, Xue and Zhang (2021), doi:10.1109/TEVC.2020.3016049, as PlatEMO runs it. A generation costs
    at most `pop_size` evaluations, since repeated children are scored once.

    Reconstructed: an empty child gets a random feature, a constant objective scales to 0, and the
    last front is cut by the rarity of sizes.

    Args:
        local_mating: The chance that a mate is a neighbour in objective space.
        balanced_mutation: The chance that a child drops and adds one feature on average, instead
            of flipping each bit at the rate 1 / D.

    Example:
        >>> minimize(problem, DAEA(), ("n_eval", 5000), seed=1).F  # doctest: +SKIP
    """

    pop_size: Any = 100
    local_mating: float = 0.8
    balanced_mutation: float = 0.2

    def check(self) -> None:
        self.require("local_mating", 0, 1)
        self.require("balanced_mutation", 0, 1)

    def start(self) -> np.ndarray:
        largest = 3 * self.pop_size
        return self.fair_bits() if self.problem.n_var <= largest else self.sized_masks(largest)

    def phases(self) -> list[Phase]:
        return [Phase(self.breed, self.select)]

    def breed(self) -> np.ndarray:
        x = self.members.X
        return self.distinct(self.mutate(self.cross(x, x[self.mates()])))

    def mates(self) -> np.ndarray:
        scaled, n = min_max_scaled(self.members.F), len(self.members)
        distance = cdist(scaled, scaled)
        np.fill_diagonal(distance, np.inf)
        place = self.rng.integers(min(max(4, math.ceil(n / 5)), n - 1), size=n)
        neighbour = distance.argsort(axis=1, kind="stable")[np.arange(n), place]
        return np.where(self.rng.random(n) < self.local_mating, neighbour, self.others(1)[0])

    def cross(self, x: np.ndarray, mates: np.ndarray) -> np.ndarray:
        """Of the t bits in which parents differ, a child takes 1 to t - 1 from the mate."""
        differing = np.flatnonzero(x != mates)
        rows = differing // x.shape[1]
        t = np.bincount(rows, minlength=len(x))
        m = np.where(t > 1, 1 + (self.rng.random(len(x)) * (t - 1)).astype(int), 0)
        children = x.copy()
        taken = places_in_groups(rows, self.rng.random(len(rows))) < m[rows]
        children.flat[differing[taken]] ^= True
        return children

    def mutate(self, x: np.ndarray) -> np.ndarray:
        is_balanced = self.rng.random(len(x)) < self.balanced_mutation
        plain, children = x[~is_balanced], np.empty_like(x)
        children[is_balanced] = flip_balanced(x[is_balanced], self.rng)
        children[~is_balanced] = plain ^ (self.rng.random(plain.shape) < 1 / x.shape[1])
        return children

    def select(self, batch: Members) -> None:
        pool, n = self.members + batch, self.pop_size
        rows = np.flatnonzero(first_occurrences(pool.X))
        if len(rows) <= n:
            padding = self.rng.choice(len(pool), n - len(rows), replace=False)
            self.members = pool[np.concatenate([rows, padding])]
            return
        thinned = rows[~self.redundant(pool.X[rows], pool.F[rows])]
        rows = thinned if len(thinned) > n else rows
        self.members = pool[rows[self.survivors(pool.F[rows])]]

    def redundant(self, masks: np.ndarray, F: np.ndarray) -> np.ndarray:
        """Masks too close to another with the same objectives; one of each group is spared."""
        is_redundant, D = np.zeros(len(masks), bool), masks.shape[1]
        _, group, counts = np.unique(F, axis=0, return_inverse=True, return_counts=True)
        for label in np.flatnonzero(counts > 1):
            rows = np.flatnonzero(group.ravel() == label)
            s, distance = masks[rows].sum(axis=1), hamming(masks[rows])
            np.fill_diagonal(distance, np.inf)
            close = rows[distance.min(axis=1) / (2 * s) < 0.8 - 0.6 * (s - 1) / (D - 1)]
            is_redundant[self.rng.permutation(close)[1:]] = True
        return is_redundant

    def survivors(self, F: np.ndarray) -> np.ndarray:
        """Whole fronts, then from the last one the sizes that are rarest so far."""
        ranks = front_ranks(F)
        last = np.sort(ranks)[self.pop_size - 1]
        accepted, rest = np.flatnonzero(ranks < last), np.flatnonzero(ranks == last)
        size, closeness = F[rest, 1], -crowding(F, ranks)[rest]
        # A candidate's turn comes when its size has been accepted this many times.
        turn = (size[:, None] == F[accepted, 1]).sum(axis=1) + places_in_groups(size, closeness)
        return np.concatenate([accepted, rest[np.lexsort((closeness, turn))]])[: self.pop_size]
