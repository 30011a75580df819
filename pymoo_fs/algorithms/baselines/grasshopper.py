"""The grasshopper optimisation algorithm."""

import numpy as np
from scipy.spatial.distance import cdist

from pymoo_fs.algorithms.core.base import Phase, Search


class GOA(Search):
    """Each grasshopper lands at the best position, displaced by the forces of all the others.

    Saremi, Mirjalili and Lewis (2017), doi:10.1016/j.advengsoft.2017.01.004. A generation costs
    `pop_size` evaluations. Nothing is random after the start and the forces are weak, so the swarm
    stays close to the best of its first positions.

    Args:
        c_max, c_min: The scale of the forces, which falls linearly from one to the other.
    """

    c_max: float = 1.0
    c_min: float = 0.00004

    def check(self) -> None:
        self.require("c_min", 0)
        self.require("c_max", self.c_min)

    def phases(self) -> list[Phase]:
        return [Phase(self.swarm, self.replace)]

    def swarm(self) -> np.ndarray:
        x, c = self.members.X, self.c_max - self.progress * (self.c_max - self.c_min)
        d = cdist(x, x)
        z = 2 + d % 2
        s = 0.5 * np.exp(-z / 1.5) - np.exp(-z)
        pull = np.divide(s, d, out=np.zeros_like(d), where=d > 0)
        forces = pull @ x - pull.sum(axis=1, keepdims=True) * x
        return self.best.X + c * c * (self.high - self.low) / 2 * forces
