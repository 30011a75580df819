"""Moth-flame optimisation."""

import numpy as np

from pymoo_fs.algorithms.baselines.steps import Elitist, spiral
from pymoo_fs.algorithms.core.base import Members, Phase, state


class MFO(Elitist):
    """Each moth spirals about its own flame, and the flames go out one by one, worst first.

    Mirjalili, Knowledge-Based Systems (2015). `members` are the flames, the best positions so far.
    A generation costs `pop_size` evaluations.

    Args:
        b: The spiral's shape.
    """

    b: float = 1.0

    moths: np.ndarray = state()

    def check(self) -> None:
        self.require("b", 0)

    def begin(self, batch: Members) -> None:
        super().begin(batch)
        self.moths = batch.X

    def phases(self) -> list[Phase]:
        return [Phase(self.fly, self.land)]

    def fly(self) -> np.ndarray:
        flames, n = self.members.X, self.pop_size
        n_flames = round(n - self.progress * (n - 1))
        turn = spiral(self.b, self.progress, self.rng.random(flames.shape))
        return np.abs(flames - self.moths) * turn + flames[np.minimum(np.arange(n), n_flames - 1)]

    def land(self, batch: Members) -> None:
        self.moths = batch.X
        self.keep_fittest(batch)
