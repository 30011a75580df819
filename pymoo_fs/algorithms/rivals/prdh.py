"""Problem reformulation and duplication handling."""

import numpy as np

from pymoo_fs.algorithms.core.base import Members, Phase
from pymoo_fs.algorithms.core.bits import overlaps
from pymoo_fs.algorithms.core.evolution import Evolution
from pymoo_fs.algorithms.core.pareto import dominates, first_occurrences, front_ranks, merit_order


class PRDH(Evolution):
    """Subsets must be as accurate as the smallest one, and equal ones must differ from the front.

    Jiao, Xue and Zhang (2024), doi:10.1109/TEVC.2022.3215745, as the authors' code runs it;
    PlatEMO's port differs. A generation costs at most `pop_size` evaluations, since repeated
    children are scored once.

    Reconstructed: the first population passes through survival too, and where members survive by
    error alone, the smaller wins a tie. An empty child gets one random feature, not fair bits.

    Example:
        >>> minimize(problem, PRDH(), ("n_eval", 5000), seed=1).F  # doctest: +SKIP
    """

    def start(self) -> np.ndarray:
        return self.sized_masks(3 * self.pop_size)

    def begin(self, batch: Members) -> None:
        self.select(batch[:0])

    def phases(self) -> list[Phase]:
        return [Phase(self.breed, self.select)]

    def breed(self) -> np.ndarray:
        children = self.one_point_children(self.parents(self.members, self.pop_size))
        return self.distinct(children[: self.pop_size])

    def select(self, batch: Members) -> None:
        pool = self.members + batch
        pool = pool[first_occurrences(pool.X)]
        ranks = front_ranks(pool.F)
        rows = np.flatnonzero(~self.redundant(pool, ranks == 0))
        self.members = pool[rows[self.survivors(pool.F[rows], ranks[rows])]]

    def redundant(self, pool: Members, is_first: np.ndarray) -> np.ndarray:
        """Dominated masks that are nearer to the first front than another of equal objectives."""
        shared = overlaps(pool.X)
        counts = shared.diagonal()
        lacking = counts[is_first] - shared[:, is_first]
        differing = lacking + counts[:, None] - shared[:, is_first]
        gaps = np.abs(pool.F.T[:, :, None] - pool.F[is_first].T[:, None]).round(12)
        by_error, by_size = gaps == gaps.min(axis=2, keepdims=True)
        u = np.average(differing, axis=1, weights=by_error)
        v = np.average(lacking / counts[is_first], axis=1, weights=by_size).round(12)
        error, size = pool.F.T
        is_twin = (error[:, None] == error) & (size[:, None] == size)
        return ~is_first & (is_twin & dominates(-np.column_stack([u, v]))).any(axis=0)

    def survivors(self, F: np.ndarray, ranks: np.ndarray) -> np.ndarray:
        """The best of the feasible, if they can fill the population; else the lowest errors."""
        error, size = F.T
        feasible = np.flatnonzero(error <= error[size == size.min()].min())
        if len(feasible) < self.pop_size:
            return np.lexsort((size, error))[: self.pop_size]
        return feasible[merit_order(F[feasible], ranks[feasible], self.rng)[: self.pop_size]]
