"""The multi-stage knowledge-guided evolutionary algorithm."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from pymoo_fs.algorithms.core.base import Members, state
from pymoo_fs.algorithms.core.bits import random_cells
from pymoo_fs.algorithms.core.pareto import first_occurrences, front_ranks
from pymoo_fs.algorithms.rivals.sparse_ea import SparseEA

_GOLDEN = 0.618


class MSKEA(SparseEA):
    """SparseEA that trusts, as the run goes on, less a feature's own score and more the front.

    Ding, Chen, Sun and Zhang (2022), doi:10.1016/j.swevo.2022.101119, in its binary form as PlatEMO
    runs it. It starts as SparseEA does, and a later generation costs `pop_size` evaluations.

    Reconstructed: `singles_share` caps the scoring of features alone, a range of 0 counts as 1, and
    an empty child gets one good feature.

    Example:
        >>> minimize(problem, MSKEA(), ("n_eval", 5000), seed=1).F  # doctest: +SKIP
    """

    pop_size: Any = None
    singles_share: float | None = 0.5

    s: np.ndarray = state()
    front_size: int = state()  # summed over the generations

    def begin(self, batch: Members) -> None:
        super().begin(batch)
        self.scores = np.log(1 + self.scores)  # of p, which would overflow in a long run
        self.s, self.front_size = np.zeros(len(self.scores)), 0

    def learn(self) -> np.ndarray:
        """Count f, each feature's holders on the first front, and update s, its running share."""
        front, u = self.members.X[front_ranks(self.members.F) == 0], self.progress
        f, n = front.sum(axis=0), len(front)
        self.s, self.front_size = (self.front_size * self.s + f) / (self.front_size + n), n
        if u < _GOLDEN:
            self.scores += np.log1p((1 - self.s) * np.sqrt(u))
        return f

    def vary(self, x: np.ndarray, mates: np.ndarray, coins: np.ndarray) -> None:
        f, u = self.learn(), self.progress
        if u >= _GOLDEN or (u >= _GOLDEN**2 and self.rng.random() < 0.5):
            self.resample(x, mates)
            return
        self.cross(x, mates, coins[0])
        if self.rng.random() < u:
            self.mutate(x, coins[1])
        else:
            self.switch(x, x != (f > 0), coins[1], -f)

    def resample(self, x: np.ndarray, mates: np.ndarray) -> None:
        """Where the parents differ, and at the rate 1 / D, a bit is set with the chance s."""
        D = x.shape[1]
        for cells in (np.flatnonzero(x != mates), random_cells(x.size, 1 / D, self.rng)):
            x.flat[cells] = self.rng.random(len(cells)) < self.s[cells % D]

    def keep(self, pool: Members) -> None:
        """Whole fronts; the last loses its most crowded member until it fits, as in SPEA2."""
        rows = np.flatnonzero(first_occurrences(pool.F))
        F, ranks = pool.F[rows], front_ranks(pool.F[rows])
        last = np.sort(ranks)[: self.pop_size][-1]
        whole, thinned = rows[ranks < last], rows[ranks == last]
        span = np.ptp(F[ranks == 0], axis=0)
        while len(whole) + len(thinned) > self.pop_size:
            points = pool.F[thinned] / np.where(span > 0, span, 1)
            nearest_first = np.sort(cdist(points, points), axis=1)
            thinned = np.delete(thinned, np.lexsort(nearest_first.T[::-1])[0])
        self.survive(pool, np.isin(np.arange(len(pool)), np.r_[whole, thinned]))
