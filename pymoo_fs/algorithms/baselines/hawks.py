"""Harris hawks optimisation."""

import numpy as np

from pymoo_fs.algorithms.baselines.steps import levy_step
from pymoo_fs.algorithms.core.base import Members, Phase, Search, state


class HHO(Search):
    """Hawks perch while the prey's energy is high, and besiege it or dive at it as that falls.

    Heidari et al. (2019), doi:10.1016/j.future.2019.02.028. A generation costs `pop_size`
    evaluations, plus one for each dive that fails. Two of its moves use a difference as a
    position, which pulls strongly towards the origin.
    """

    dives: np.ndarray = state()  # which hawks dive
    divers: np.ndarray = state()  # those whose dive failed
    misses: np.ndarray = state()  # where those dives ended

    def phases(self) -> list[Phase]:
        return [Phase(self.hunt, self.strike), Phase(self.dive_again, self.keep_better)]

    def hunt(self) -> np.ndarray:
        x, prey, mean = self.members.X, self.best.X, self.members.X.mean(axis=0)
        r0, r1, r2, r3, r4, r5, q = self.rng.random((7, len(x), 1))
        E, J = 2 * (1 - self.progress) * (2 * r0 - 1), 2 * (1 - r5)
        explores, is_soft = np.abs(E) >= 1, np.abs(E) >= 0.5
        hawk = x[self.rng.integers(len(x), size=len(x))]

        spot = self.low + r4 * (self.high - self.low)
        perch = np.where(q >= 0.5, hawk - r1 * np.abs(hawk - 2 * r2 * x), prey - mean - r3 * spot)
        besiege = np.where(
            is_soft, prey - x - E * np.abs(J * prey - x), prey - E * np.abs(prey - x)
        )
        dive = prey - E * np.abs(J * prey - np.where(is_soft, x, mean))
        self.dives = (~explores & (q < 0.5)).ravel()
        return np.where(explores, perch, np.where(q < 0.5, dive, besiege))

    def strike(self, batch: Members) -> None:
        missed = self.dives & (batch.fitness >= self.members.fitness)
        self.members[~missed] = batch[~missed]
        self.divers, self.misses = np.flatnonzero(missed), batch.X[missed]

    def dive_again(self) -> np.ndarray:
        self.movers, y = self.divers, self.misses
        return y + self.rng.random(y.shape) * levy_step(y.shape, self.rng)
