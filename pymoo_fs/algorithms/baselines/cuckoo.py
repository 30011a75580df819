"""Cuckoo search."""

import numpy as np

from pymoo_fs.algorithms.baselines.steps import levy_step
from pymoo_fs.algorithms.core.base import Phase, Search


class CS(Search):
    """Each nest tries a Levy flight, then a step along the difference of two nests.

    Yang and Deb, NaBIC (2009). A generation costs 2 `pop_size` evaluations.

    Args:
        pa: The discovery rate: the chance that a coordinate stays out of the second step.
    """

    pop_size: int = 25
    pa: float = 0.25

    def check(self) -> None:
        self.require("pa", 0, 1)

    def phases(self) -> list[Phase]:
        return [Phase(self.fly, self.keep_better), Phase(self.rebuild, self.keep_better)]

    def fly(self) -> np.ndarray:
        x, rng = self.members.X, self.rng
        return x + levy_step(x.shape, rng) * rng.standard_normal(x.shape) * (x - self.best.X)

    def rebuild(self) -> np.ndarray:
        x, rng = self.members.X, self.rng
        step = rng.random((len(x), 1)) * (rng.permutation(x) - rng.permutation(x))
        return x + step * (rng.random(x.shape) > self.pa)
