"""A two-objective bee colony in the style of B-MOABC."""

from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms.baselines.bee_colony import Colony
from pymoo_fs.algorithms.core.base import Members
from pymoo_fs.algorithms.core.bits import exchange, segments
from pymoo_fs.algorithms.core.pareto import front_ranks, pareto_order


class BMOABCStyle(Colony):
    """Bees breed masks by crossover and one-bit changes; sources survive by front and crowding.

    In the style of Hancer et al. (2018), doi:10.1016/j.ins.2017.09.028, and no reproduction of it:
    only its abstract was available, so every step is reconstructed. The `pop_size` / 2 sources and
    the limit of 5 are the settings in NCOBL-MOFSA's comparison. A generation costs eight
    evaluations for each source, plus at most one scout. `weight` only defines `result.best`.
    """

    is_binary: ClassVar = True

    pop_size: int = 50
    limit: int = 5

    def fresh(self) -> np.ndarray:
        return self.fair_bits()

    def merit(self) -> np.ndarray:
        return 1 / (1 + front_ranks(self.members.F))

    def staleness(self) -> np.ndarray:
        return np.where(front_ranks(self.members.F) > 0, self.trials, 0)

    def visit(self) -> np.ndarray:
        """Four children a visit: two by crossover, one a feature smaller, one a feature larger."""
        x, partner = self.members.X[self.movers], self.members.X[self.others(1, self.movers)[0]]
        crossed = exchange(x, partner, segments(x.shape, self.rng))
        return np.vstack([crossed, x ^ self.one_of(x), x ^ self.one_of(~x)])

    def one_of(self, bits: np.ndarray) -> np.ndarray:
        """For each row, one of its set bits, if it has any."""
        place = (self.rng.random((len(bits), 1)) * bits.sum(axis=1, keepdims=True)).astype(int)
        return bits & (bits.cumsum(axis=1) == place + 1)

    def judge(self, batch: Members) -> None:
        pool, n = self.members + batch, len(self.members)
        kept = pareto_order(pool.masks, pool.F)[:n]
        trials = np.zeros(len(pool), int)
        trials[:n] = self.trials + np.bincount(self.movers, minlength=n)
        trials[self.movers[(kept[kept >= n] - n) % len(self.movers)]] = 0
        self.members, self.trials = pool[kept], trials[kept]
