"""The artificial bee colony."""

from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms.baselines.steps import roulette
from pymoo_fs.algorithms.core.base import Members, Phase, Search, state


class Colony(Search):
    """Half of the bees hold a food source each, and the others visit sources drawn by merit.

    Args:
        limit: How many failed visits a source may have before a scout replaces it.
    """

    min_pop_size: ClassVar = 4

    limit: int = 100

    trials: np.ndarray = state()  # each source's failed visits

    def check(self) -> None:
        self.require("limit", 0, whole=True)

    def fresh(self) -> np.ndarray:
        """`pop_size` random sources."""
        return super().start()

    def start(self) -> np.ndarray:
        return self.fresh()[: self.pop_size // 2]

    def begin(self, batch: Members) -> None:
        self.trials = np.zeros(len(batch), int)

    def phases(self) -> list[Phase]:
        return [
            Phase(self.visit, self.judge),
            Phase(self.onlook, self.judge),
            Phase(self.scout, self.resettle),
        ]

    def visit(self) -> np.ndarray:
        """Candidates near the sources in `movers`."""
        raise NotImplementedError

    def judge(self, batch: Members) -> None:
        """Keep the candidates that succeed, and count the failures."""
        raise NotImplementedError

    def merit(self) -> np.ndarray:
        raise NotImplementedError

    def staleness(self) -> np.ndarray:
        """The failed visits that count towards abandoning each source."""
        return self.trials

    def onlook(self) -> np.ndarray:
        self.movers = roulette(self.merit(), (len(self.members),), self.rng)
        return self.visit()

    def scout(self) -> np.ndarray:
        trials = self.staleness()
        self.movers = np.flatnonzero((trials == trials.max()) & (trials > self.limit))[:1]
        return self.fresh()[:1] if len(self.movers) else self.members.X[:0]

    def resettle(self, batch: Members) -> None:
        self.replace(batch)
        self.trials[self.movers] = 0


class ABC(Colony):
    """A bee moves one coordinate of a source along its difference from another source.

    Karaboga and Basturk, Journal of Global Optimization (2007). There are `pop_size` / 2 sources,
    and a generation costs two evaluations for each, plus at most one scout. The onlookers are one
    batch, so those at the same source start from the same position.
    """

    def merit(self) -> np.ndarray:
        f = self.members.fitness
        return np.where(f >= 0, 1 / (1 + np.abs(f)), 1 - f)

    def visit(self) -> np.ndarray:
        x, (partner,) = self.members.X, self.others(1, self.movers)
        y, rows = x[self.movers], np.arange(len(self.movers))
        j = self.rng.integers(x.shape[1], size=len(y))
        y[rows, j] += (2 * self.rng.random(len(y)) - 1) * (y[rows, j] - x[partner, j])
        return y

    def judge(self, batch: Members) -> None:
        for row, source in enumerate(self.movers):
            self.trials[source] += 1
            if batch.fitness[row] < self.members.fitness[source]:
                self.members[source], self.trials[source] = batch[row], 0
