"""Teaching-learning-based optimisation."""

import numpy as np

from pymoo_fs.algorithms.core.base import Phase, Search


class TLBO(Search):
    """The class moves from its mean towards the best member, then each learns from a peer.

    Rao, Savsani and Vakharia (2011), doi:10.1016/j.cad.2010.12.015. A generation costs
    2 `pop_size` evaluations. A teaching factor of 2 pulls towards the origin.
    """

    def phases(self) -> list[Phase]:
        return [Phase(self.teach, self.keep_better), Phase(self.learn, self.keep_better)]

    def teach(self) -> np.ndarray:
        x = self.members.X
        TF = 1 + self.rng.integers(2, size=(len(x), 1))
        return x + self.rng.random(x.shape) * (self.best.X - TF * x.mean(axis=0))

    def learn(self) -> np.ndarray:
        x, f, (peer,) = self.members.X, self.members.fitness, self.others(1)
        towards_peer = np.where(f < f[peer], -1, 1)[:, None]
        return x + self.rng.random(x.shape) * towards_peer * (x[peer] - x)
