"""Crow search."""

import numpy as np

from pymoo_fs.algorithms.core.base import Members, Phase, Search, state


class CSA(Search):
    """Each crow flies towards the best place that a random crow remembers, unless that one notices.

    Askarzadeh, Computers and Structures (2016). `members` are the memories. A crow whose flight
    would leave the box stays where it is, so a generation costs at most `pop_size` evaluations.

    Args:
        awareness: AP, the chance that the follower is sent to a random position instead.
        flight_length: fl, the longest flight as a multiple of the distance.
    """

    awareness: float = 0.1
    flight_length: float = 2.0

    positions: np.ndarray = state()

    def check(self) -> None:
        self.require("awareness", 0, 1)
        self.require("flight_length", 0)

    def begin(self, batch: Members) -> None:
        self.positions = batch.X.copy()

    def phases(self) -> list[Phase]:
        return [Phase(self.follow, self.land)]

    def follow(self) -> np.ndarray:
        x, rng = self.positions, self.rng
        memory = self.members.X[rng.integers(len(x), size=len(x))]
        r_aware, r = rng.random((2, len(x), 1))
        flight = x + r * self.flight_length * (memory - x)
        y = np.where(r_aware < self.awareness, self.anywhere(x.shape), flight)
        self.movers = np.flatnonzero(((y >= self.low) & (y <= self.high)).all(axis=1))
        return y[self.movers]

    def land(self, batch: Members) -> None:
        self.positions[self.movers] = batch.X
        self.keep_better(batch)
