"""The grey wolf optimiser and its first binary form."""

from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms.core.base import Members, Phase, Search, state
from pymoo_fs.algorithms.core.pareto import first_occurrences
from pymoo_fs.algorithms.core.transfer import draw_bits, steep_sigmoid
from pymoo_fs.algorithms.gwo_srs import hunting_step


class GWO(Search):
    """Each wolf moves to the mean of three points, one about each of the three best so far.

    Mirjalili, Mirjalili and Lewis (2014), doi:10.1016/j.advengsoft.2013.12.007. A generation costs
    `pop_size` evaluations. The leaders are distinct subsets, and may tie in fitness.

    Args:
        a: The first step size; it falls linearly to 0.
    """

    a: float = 2.0

    leaders: Members = state()

    def check(self) -> None:
        self.require("a", 0)

    def begin(self, batch: Members) -> None:
        self.elect(batch)

    def phases(self) -> list[Phase]:
        return [Phase(self.hunt, self.replace_pack)]

    def elect(self, pool: Members) -> None:
        pool = pool.sorted()
        self.leaders = pool[np.resize(np.flatnonzero(first_occurrences(pool.masks)), 3)]

    def replace_pack(self, batch: Members) -> None:
        self.members = batch
        self.elect(self.leaders + batch)

    def hunt(self) -> np.ndarray:
        x, a = self.members.X, self.a * (1 - self.progress)
        points = [leader - hunting_step(leader, x, a, self.rng) for leader in self.leaders.X]
        return np.mean(points, axis=0)


class BGWO1(GWO):
    """Each bit follows one of the three leaders at random, and a long step switches it on.

    Emary, Zawbaa and Hassanien (2016), doi:10.1016/j.neucom.2015.06.083. A step can only set a
    bit, so subsets tend to be large.
    """

    is_binary: ClassVar = True

    def start(self) -> np.ndarray:
        return self.fair_bits()

    def hunt(self) -> np.ndarray:
        x, a = self.members.X, self.a * (1 - self.progress)
        # The crossover keeps one of three candidate bits, so only that one is worked out.
        leader = np.take_along_axis(self.leaders.X, self.rng.integers(3, size=x.shape), axis=0)
        return leader | draw_bits(steep_sigmoid, hunting_step(leader, x, a, self.rng), self.rng)
