"""The multi-verse optimiser."""

import numpy as np

from pymoo_fs.algorithms.baselines.steps import reciprocal, roulette, signs
from pymoo_fs.algorithms.core.base import Phase, Search


class MVO(Search):
    """Poor universes take coordinates from good ones, and wormholes lead close to the best.

    Mirjalili, Mirjalili and Hatamlou (2016), doi:10.1007/s00521-015-1870-7. A generation costs
    `pop_size` evaluations. Implementations differ in the roulette; this one weighs by 1 / fitness.

    Args:
        wep_min, wep_max: The chance of a wormhole, which rises linearly from one to the other.
        p: The travelling distance rate is 1 - (t / T)^(1 / p).
        tdr: If given, that rate falls linearly from this value to 0 instead.
    """

    wep_min: float = 0.2
    wep_max: float = 1.0
    p: float = 6.0
    tdr: float | None = None

    def check(self) -> None:
        self.require("wep_min", 0, 1)
        self.require("wep_max", self.wep_min, 1)
        self.require("p", 1)
        if self.tdr is not None:
            self.require("tdr", 0)

    def phases(self) -> list[Phase]:
        return [Phase(self.travel, self.replace)]

    def travel(self) -> np.ndarray:
        x, f, rng, u = self.members.X, self.members.fitness, self.rng, self.progress
        WEP = self.wep_min + u * (self.wep_max - self.wep_min)
        TDR = 1 - u ** (1 / self.p) if self.tdr is None else self.tdr * (1 - u)
        (r1, r2), spot = rng.random((2, *x.shape)), self.anywhere(x.shape)
        white_holes = np.take_along_axis(x, roulette(reciprocal(f), x.shape, rng), axis=0)
        y = np.where(r1 * np.linalg.norm(f) < f[:, None], white_holes, x)
        return np.where(r2 < WEP, self.best.X + signs(x.shape, rng) * TDR * spot, y)
