"""The salp swarm algorithm."""

import numpy as np

from pymoo_fs.algorithms.baselines.steps import signs
from pymoo_fs.algorithms.core.base import Phase, Search


class SSA(Search):
    """Leaders scatter about the best position, and each follower closes on the salp ahead.

    Mirjalili et al. (2017), doi:10.1016/j.advengsoft.2017.07.002. A generation costs `pop_size`
    evaluations.

    Args:
        c: The leaders' reach is c exp(-(4 t / T)^2).
        leader_share: The share of the chain that leads; one salp always does.
    """

    c: float = 2.0
    leader_share: float = 0.5

    def check(self) -> None:
        self.require("c", 0)
        self.require("leader_share", 0, 1)

    def phases(self) -> list[Phase]:
        return [Phase(self.swim, self.replace)]

    def swim(self) -> np.ndarray:
        y, n_leaders = self.members.X.copy(), max(1, int(self.leader_share * self.pop_size))
        c1, shape = self.c * np.exp(-((4 * self.progress) ** 2)), y[:n_leaders].shape
        y[:n_leaders] = self.best.X + signs(shape, self.rng) * c1 * self.anywhere(shape)
        for i in range(n_leaders, len(y)):
            y[i] = (y[i] + y[i - 1]) / 2
        return y
