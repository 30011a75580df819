"""The whale optimisation algorithm."""

import numpy as np

from pymoo_fs.algorithms.baselines.steps import spiral
from pymoo_fs.algorithms.core.base import Phase, Search


class WOA(Search):
    """By a coin, a whale spirals in on the best position, or encircles it or a random whale.

    Mirjalili and Lewis (2016), doi:10.1016/j.advengsoft.2016.01.008. A generation costs `pop_size`
    evaluations. A and C are scalars, so all of a whale's coordinates move the same way.

    Args:
        a: The first bound on A; it falls linearly to 0.
        b: The spiral's shape.
    """

    a: float = 2.0
    b: float = 1.0

    def check(self) -> None:
        self.require("a", 0)
        self.require("b", 0)

    def phases(self) -> list[Phase]:
        return [Phase(self.hunt, self.replace)]

    def hunt(self) -> np.ndarray:
        x, best = self.members.X, self.best.X
        r1, r2, r3, p = self.rng.random((4, len(x), 1))
        A, C = self.a * (1 - self.progress) * (2 * r1 - 1), 2 * r2
        prey = np.where(np.abs(A) < 1, best, x[self.rng.integers(len(x), size=len(x))])
        encircling = prey - A * np.abs(C * prey - x)
        bubble_net = best + np.abs(best - x) * spiral(self.b, self.progress, r3)
        return np.where(p < 0.5, encircling, bubble_net)
