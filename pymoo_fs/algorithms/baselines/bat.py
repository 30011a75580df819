"""The bat algorithm."""

import numpy as np

from pymoo_fs.algorithms.core.base import Members, Phase, Search, state


class BA(Search):
    """Bats fly at a random frequency or walk about the best one, and grow quiet as they improve.

    Yang, NICSO (2010). A generation costs `pop_size` evaluations. As published, the velocity
    points away from the best bat. The walk is that of Yang's later code, a normal step of 0.1 times
    the loudness; the paper's has no such factor, and would span the whole range.

    Args:
        f_min, f_max: The range of frequencies.
        loudness: Every bat's first loudness; None draws each from [1, 2].
        pulse_rate: Every bat's first and greatest pulse rate; None draws each from [0, 1].
        alpha: What an accepted move multiplies the loudness by.
        gamma: How fast the pulse rate returns to its greatest value.
        walk: The walk's standard deviation at a mean loudness of 1, as a share of the range.
    """

    f_min: float = 0.0
    f_max: float = 2.0
    loudness: float | None = None
    pulse_rate: float | None = None
    alpha: float = 0.9
    gamma: float = 0.9
    walk: float = 0.1

    velocity: np.ndarray = state()
    A: np.ndarray = state()  # each bat's loudness
    pulse0: np.ndarray = state()
    pulse: np.ndarray = state()

    def check(self) -> None:
        self.require("f_min", 0)
        self.require("f_max", self.f_min)
        self.require("alpha", 0, 1)
        self.require("gamma", 0)
        self.require("walk", 0)
        if self.loudness is not None:
            self.require("loudness", 0)
        if self.pulse_rate is not None:
            self.require("pulse_rate", 0, 1)

    def begin(self, batch: Members) -> None:
        n, (r1, r2) = len(batch), self.rng.random((2, len(batch)))
        self.velocity = np.zeros_like(batch.X)
        self.A = 1 + r1 if self.loudness is None else np.full(n, self.loudness, float)
        self.pulse0 = r2 if self.pulse_rate is None else np.full(n, self.pulse_rate, float)
        self.pulse = self.pulse0.copy()

    def phases(self) -> list[Phase]:
        return [Phase(self.fly, self.settle)]

    def fly(self) -> np.ndarray:
        x, best = self.members.X, self.best.X
        r_frequency, r_pulse = self.rng.random((2, len(x), 1))
        self.velocity += (x - best) * (self.f_min + (self.f_max - self.f_min) * r_frequency)
        reach = self.walk * self.A.mean() * (self.high - self.low)
        walk = best + reach * self.rng.standard_normal(x.shape)
        return np.where(r_pulse > self.pulse[:, None], walk, x + self.velocity)

    def settle(self, batch: Members) -> None:
        moves = (batch.fitness <= self.members.fitness) & (self.rng.random(len(batch)) < self.A)
        self.members[moves] = batch[moves]
        self.A[moves] *= self.alpha
        self.pulse[moves] = self.pulse0[moves] * (1 - np.exp(-self.gamma * (self.n_gen - 1)))
