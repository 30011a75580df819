"""The sine cosine algorithm."""

import numpy as np

from pymoo_fs.algorithms.core.base import Phase, Search
from pymoo_fs.algorithms.ibbo import sine_cosine_step


class SCA(Search):
    """Each coordinate swings by a sine or cosine of its distance to the weighted best position.

    Mirjalili (2016), doi:10.1016/j.knosys.2015.12.022. A generation costs `pop_size` evaluations.
    The threshold on r4 is no parameter, since sine and cosine give the same distribution.

    Args:
        a: The first amplitude; it falls linearly to 0.
    """

    a: float = 2.0

    def check(self) -> None:
        self.require("a", 0)

    def phases(self) -> list[Phase]:
        return [Phase(self.swing, self.replace)]

    def swing(self) -> np.ndarray:
        r1 = self.a * (1 - self.progress)
        return sine_cosine_step(self.members.X, self.best.X, r1, 2.0, self.rng)
