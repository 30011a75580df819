"""The evolutionary algorithm for sparse multi-objective problems."""

from typing import Any

import numpy as np

from pymoo_fs.algorithms.core.base import Members, Phase, state
from pymoo_fs.algorithms.core.bits import draw_set_bits
from pymoo_fs.algorithms.core.pareto import first_occurrences
from pymoo_fs.algorithms.rivals.singles import SinglesFirst, duel


class SparseEA(SinglesFirst):
    """Scores each feature alone, then adds good features and drops bad ones, a bit at a time.

    Tian, Zhang, Wang and Jin (2020), doi:10.1109/TEVC.2019.2918140, in its binary form as PlatEMO
    runs it. The first generation costs D + `pop_size` evaluations and each later one `pop_size`.

    Reconstructed: an empty child gets one good feature.

    Example:
        >>> minimize(problem, SparseEA(), ("n_eval", 5000), seed=1).F  # doctest: +SKIP
    """

    pop_size: Any = 100
    singles_share: float | None = None

    best_singles: Members = state()

    def record_singles(self, batch: Members) -> None:
        self.keep(self.members + batch if len(self.single_F) else batch)
        self.best_singles = self.members
        super().record_singles(batch)

    def begin(self, batch: Members) -> None:
        self.keep(batch + self.best_singles)

    def phases(self) -> list[Phase]:
        return [Phase(self.breed, self.select)]

    def switch(
        self, x: np.ndarray, candidates: np.ndarray, adds: np.ndarray, scores: np.ndarray
    ) -> None:
        """In each row, add a good one of its candidates, or else drop a bad one."""
        rows, pairs = draw_set_bits(candidates & ~self.problem.space.required, 2, self.rng)
        x[rows, duel(scores, pairs, adds[rows])] = adds[rows]

    def cross(self, x: np.ndarray, mates: np.ndarray, adds: np.ndarray) -> None:
        """Take a good feature of the mate's, or else drop a bad one that it lacks."""
        self.switch(x, (x != mates) & (x != adds[:, None]), adds, self.scores)

    def mutate(self, x: np.ndarray, adds: np.ndarray) -> None:
        self.switch(x, x != adds[:, None], adds, self.scores)

    def vary(self, x: np.ndarray, mates: np.ndarray, coins: np.ndarray) -> None:
        self.cross(x, mates, coins[0])
        self.mutate(x, coins[1])

    def breed(self) -> np.ndarray:
        x, mates = self.parents(self.members, 2 * self.pop_size)
        self.vary(x, mates, self.rng.random((2, len(x))) < 0.5)
        is_empty = ~x.any(axis=1)
        self.switch(x, is_empty[:, None], is_empty, self.scores)
        return x

    def select(self, batch: Members) -> None:
        self.keep(self.members + batch)

    def keep(self, pool: Members) -> None:
        """Only the earliest mask of each objective vector may survive."""
        self.survive(pool, first_occurrences(pool.F))
