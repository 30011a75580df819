"""Multiform feature selection."""

from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms.core.base import Members, Phase, state
from pymoo_fs.algorithms.core.bits import hamming, is_among, swap
from pymoo_fs.algorithms.core.evolution import Evolution
from pymoo_fs.algorithms.core.pareto import first_occurrences, front_ranks, merit_order

_PATIENCE = 4  # generations without progress of the helpers before they restart


class MFFS(Evolution):
    """Two single-objective helpers share their children with a two-objective population.

    Jiao, Xue and Zhang (2023), doi:10.1109/TCYB.2022.3218345, as the authors' code runs it;
    PlatEMO's port differs. `members` is the main population, half of `pop_size`. Each helper has
    a quarter, and minimises (1 - a) error + a size. When both stall, they turn to the widest gaps
    of the front. A generation costs at most `pop_size` evaluations, and a restart half as many.

    Reconstructed: survival ends when its pool is exhausted, a is 0.5 at the ideal point, and a
    random a lasts until the next restart. An empty child gets one random feature, not fair bits.

    Example:
        >>> minimize(problem, MFFS(), ("n_eval", 5000), seed=1).F  # doctest: +SKIP
    """

    min_pop_size: ClassVar = 4

    helpers: list[Members] = state()
    a: np.ndarray = state()  # each helper's weight of the size
    midpoints: np.ndarray = state()  # of the gaps that they aim at
    leaders: list[np.ndarray] = state()  # their best objectives in the last generations

    def start(self) -> np.ndarray:
        return self.sized_masks(self.problem.n_var)

    def begin(self, batch: Members) -> None:
        self.a, self.midpoints = np.array([0.99, 0.01]), np.empty((0, 2))
        self.leaders = []
        self.select_main(batch)
        self.refill_helpers(batch)

    def phases(self) -> list[Phase]:
        return [Phase(self.breed, self.select), Phase(self.restart, self.refill_helpers)]

    def refill_helpers(self, batch: Members) -> None:
        self.helpers = [self.fittest(batch, a) for a in self.a]

    def breed(self) -> np.ndarray:
        populations = [self.members, *self.helpers]
        known = [population.X for population in populations]
        for population, n in zip(populations, self.pop_size // np.array([2, 4, 4]), strict=True):
            brood = self.one_point_children(self.parents(population, n))[:n]
            is_known = is_among(brood, np.vstack(known))
            brood[is_known] = swap(brood[is_known], self.rng)
            known.append(brood)
        return self.distinct(np.vstack(known[3:]))

    def select(self, batch: Members) -> None:
        self.select_main(self.members + batch)
        self.aim()
        self.helpers = [
            self.fittest(h + batch, a) for h, a in zip(self.helpers, self.a, strict=True)
        ]
        self.leaders = [*self.leaders[-_PATIENCE:], np.array([h.F[0] for h in self.helpers])]

    def select_main(self, pool: Members) -> None:
        n, held = len(self.members), self.members.X.sum(axis=0)
        h = 2 * held @ (n - held) / max(n * (n - 1), 1)  # the mean Hamming distance
        pool = pool[first_occurrences(pool.X)]
        ranks = front_ranks(pool.F)
        rows = np.flatnonzero(self.accepted(pool, ranks, h))
        order = merit_order(pool.F[rows], ranks[rows], self.rng)
        self.members = pool[rows[order[: self.pop_size // 2]]]

    def accepted(self, pool: Members, ranks: np.ndarray, h: float) -> np.ndarray:
        """Front after front, but of equal objectives only those at least h from a reference."""
        size, distance, is_in, rank = pool.F[:, 1], hamming(pool.X), ranks == 0, 0
        first = np.flatnonzero(is_in)
        while is_in.sum() < min(self.pop_size // 2, len(pool)):
            rank = rank % ranks.max() + 1
            waiting = np.flatnonzero((ranks == rank) & ~is_in)
            for s in np.unique(size[waiting]):  # on one front, equal sizes have equal errors
                group, peers = waiting[size[waiting] == s], np.flatnonzero(is_in & (size == s))
                reference = peers[0] if len(peers) else first[np.abs(size[first] - s).argmin()]
                far = distance[reference, group]
                is_in[group[far >= h] if far.max() >= h else group[far.argmax()]] = True
        return is_in

    def fittest(self, pool: Members, a: float) -> Members:
        rows = np.flatnonzero(first_occurrences(pool.X))
        error, size = (pool.F[rows] / self.problem.objective_scale).T
        return pool[
            rows[np.argsort((1 - a) * error + a * size, kind="stable")[: self.pop_size // 4]]
        ]

    def front(self) -> np.ndarray:
        """The main population's distinct best points, on one scale."""
        F = self.members.F
        return np.unique(F[front_ranks(F) == 0], axis=0) / self.problem.objective_scale

    def aim(self) -> None:
        """Turn each helper that has a midpoint towards it, as seen from the ideal point."""
        error, size = (self.midpoints - self.front().min(axis=0)).T
        a = np.divide(error, error + size, out=np.full(len(error), 0.5), where=error + size > 0)
        self.a[: len(a)] = a.round(2)

    def restart(self) -> np.ndarray:
        if len(self.leaders) <= _PATIENCE or (self.leaders[0] != self.leaders[-1]).any():
            return self.members.X[:0]
        F = self.front()
        angles = np.diff(np.arctan2(*(F - F.min(axis=0)).T))
        midpoints = ((F[1:] + F[:-1]) / 2)[np.argsort(-angles, kind="stable")]
        was_used = (midpoints[:, None] == self.midpoints).all(axis=2).any(axis=1)
        self.midpoints, self.a, self.leaders = midpoints[~was_used][:2], self.rng.random(2), []
        self.aim()
        return swap(self.members.X, self.rng)
