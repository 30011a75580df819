"""Harmony search."""

import numpy as np

from pymoo_fs.algorithms.baselines.steps import Elitist
from pymoo_fs.algorithms.core.base import Phase


class HS(Elitist):
    """Each coordinate of a new harmony is recalled from a random member, or drawn afresh.

    Geem, Kim and Loganathan, Simulation (2001). The original improvises one harmony at a time;
    here a generation is a batch of `pop_size`, which replace the worst members that they beat.

    Args:
        hmcr: The chance that a coordinate is recalled.
        par: The chance that a recalled coordinate is adjusted.
        bw: The largest adjustment, as a share of the range.
    """

    hmcr: float = 0.9
    par: float = 0.3
    bw: float = 0.01

    def check(self) -> None:
        for name in ("hmcr", "par", "bw"):
            self.require(name, 0, 1)

    def phases(self) -> list[Phase]:
        return [Phase(self.improvise, self.keep_fittest)]

    def improvise(self) -> np.ndarray:
        x = self.members.X
        recalled = np.take_along_axis(x, self.rng.integers(len(x), size=x.shape), axis=0)
        r_memory, r_pitch, r = self.rng.random((3, *x.shape))
        adjusted = recalled + (r_pitch < self.par) * self.bw * (self.high - self.low) * (2 * r - 1)
        return np.where(r_memory < self.hmcr, adjusted, self.anywhere(x.shape))
