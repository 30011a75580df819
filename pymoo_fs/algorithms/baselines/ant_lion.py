"""The ant lion optimiser and its binary form."""

from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms.baselines.steps import Elitist, horizon, reciprocal, roulette, signs
from pymoo_fs.algorithms.core.base import Phase

_SHRINK_AFTER = (0.1, 0.5, 0.75, 0.9, 0.95)
_MAX_WALKS = 1024
_MAX_STEPS = 1000


class Traps(Elitist):
    """Each ant combines a walk about the elite with one about an antlion drawn by roulette."""

    def phases(self) -> list[Phase]:
        return [Phase(self.trap, self.keep_fittest)]

    def trap(self) -> np.ndarray:
        x = self.members.X
        antlions = x[roulette(reciprocal(self.members.fitness), (len(x),), self.rng)]
        return self.combine(self.walk(antlions), self.walk(np.broadcast_to(x[0], x.shape)))

    def walk(self, centres: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def combine(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class ALO(Traps):
    """Ants walk at random in shrinking traps, and become antlions if they are fitter.

    Mirjalili (2015), doi:10.1016/j.advengsoft.2015.01.010. A generation costs `pop_size`
    evaluations. Where the lower bound is 0, each walk lies on one side of its antlion.

    The original simulates T steps for every coordinate of every ant. Here coordinates draw from
    1,024 fresh walks of at most 1,000 steps, so that the cost does not grow with D times T.
    """

    def walk(self, centres: np.ndarray) -> np.ndarray:
        u, rng = self.progress, self.rng
        stage = np.searchsorted(_SHRINK_AFTER, u)
        ratio = 1 + 10.0 ** (stage + 1) * u if stage else 1.0
        offsets = self.places(min(centres.size, _MAX_WALKS))
        if len(offsets) < centres.size:
            offsets = rng.choice(offsets, centres.size)
        s1, s2 = signs((2, len(centres), 1), rng)
        start, end = s1 * self.low, s2 * self.high
        return centres + (start + (end - start) * offsets.reshape(centres.shape)) / ratio

    def places(self, count: int) -> np.ndarray:
        """Where each walk stands at step t, from 0 at its lowest point to 1 at its highest."""
        T = min(horizon(self), _MAX_STEPS)
        walks = np.zeros((T + 1, count), np.int16)
        walks[1:] = 2 * self.rng.integers(2, size=(T, count), dtype=np.int16) - 1
        walks = walks.cumsum(axis=0, dtype=np.int16)
        return (walks[round(self.progress * T)] - walks.min(axis=0)) / np.ptp(walks, axis=0)

    def combine(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return (first + second) / 2


class BALO(Traps):
    """ALO on bit strings: a walk redraws bits, and a uniform crossover stands for the mean.

    Emary, Zawbaa and Hassanien (2016), doi:10.1016/j.neucom.2016.03.101. A generation costs
    `pop_size` evaluations. This is reconstructed from a public implementation of the paper's
    crossover approach; its transfer-function approaches are not built.

    Args:
        mutation_rate: The first chance that a walk redraws a bit; it falls linearly to 0.
    """

    is_binary: ClassVar = True

    mutation_rate: float = 1.0

    def check(self) -> None:
        self.require("mutation_rate", 0, 1)

    def start(self) -> np.ndarray:
        return self.fair_bits()

    def walk(self, centres: np.ndarray) -> np.ndarray:
        is_redrawn = self.rng.random(centres.shape) < self.mutation_rate * (1 - self.progress)
        return np.where(is_redrawn, self.fair_bits(), centres)

    def combine(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.where(self.fair_bits(), first, second)
