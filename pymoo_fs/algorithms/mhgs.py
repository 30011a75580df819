"""The modified hunger games search."""

from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms.core.base import Members, Phase, Search, state
from pymoo_fs.algorithms.core.gradient import amplitude, escape_jump, gradient_rule


class MHGS(Search):
    """Hungry members forage about the best one, between a random restart and a local escape.

    Hashim et al. (2023), doi:10.1007/s00521-023-08936-9. A generation costs 1 to 3 times
    `pop_size` evaluations, 2.1 on average.

    Reconstructed: the order of the stages, that each is one batch, the population of 10 and the
    100 generations. The gradient rule, which the paper does not define, is GBO's. The paper's
    control E is left out because its final update does not use it, and so is GBO's blend of three
    points (Eqs. 13-14). `production=False, local_escape=False, foraging="original"` gives HGS.

    Args:
        production: Whether members try a blend with a random position (mPO).
        local_escape: Whether members try the local escaping operator (mLEO).
        foraging: "modified", or "original" for the rule of HGS.
        l: The chance of a hunger-weighted pull, and in HGS of a random walk.
        hunger_floor: LH, the least hunger that a member gains.
        production_rate, escape_rate: The chance that a member takes part in those stages.
        theta_min, theta_max: The range of the escape's schedule.

    Example:
        >>> minimize(problem, MHGS(), seed=1).best.mask  # doctest: +SKIP
    """

    default_termination: ClassVar = ("n_gen", 101)
    min_pop_size: ClassVar = 4

    pop_size: int = 10
    production: bool = True
    local_escape: bool = True
    foraging: str = "modified"
    l: float = 0.03  # noqa: E741
    hunger_floor: float = 100.0
    production_rate: float = 0.6
    escape_rate: float = 0.5
    theta_min: float = 0.2
    theta_max: float = 1.2

    hunger: np.ndarray = state()
    worst_fitness: float = state()

    def check(self) -> None:
        self.require_one_of("foraging", ("modified", "original"))
        for chance in ("l", "production_rate", "escape_rate"):
            self.require(chance, 0, 1)
        self.require("hunger_floor", 0)
        self.require("theta_min", 0)
        self.require("theta_max", self.theta_min)

    def begin(self, batch: Members) -> None:
        self.hunger = np.zeros(len(batch))
        self.worst_fitness = -np.inf

    def phases(self) -> list[Phase]:
        return [
            *[Phase(self.produce, self.keep_better)] * self.production,
            Phase(self.forage, self.replace),
            *[Phase(self.escape, self.keep_better)] * self.local_escape,
        ]

    def produce(self) -> np.ndarray:
        self.movers = np.flatnonzero(self.rng.random(self.pop_size) < self.production_rate)
        x = self.members.X[self.movers]
        a = self.rng.random((len(x), 1))
        return (1 - a) * x + a * self.anywhere(x.shape)  # Eq. 19

    def grow_hunger(self) -> None:
        f, floor = self.members.fitness, self.hunger_floor
        self.worst_fitness = max(self.worst_fitness, f.max())
        gap, span = f - self.best.fitness, self.worst_fitness - self.best.fitness
        r = self.rng.random(len(f))
        TH = 2 * r * gap / (span or 1)  # Eq. 5
        gain = np.where(floor > TH, floor * (1 + r), TH)  # Eq. 6
        self.hunger = np.where(gap > 0, self.hunger + gain, 0)  # Eq. 4

    def forage(self) -> np.ndarray:
        self.grow_hunger()
        x, best, rng = self.members.X, self.best.X, self.rng
        H, SH = self.hunger[:, None], self.hunger.sum()
        W1 = np.ones(x.shape)  # Eq. 2
        if SH > 0:
            rows, columns = np.nonzero(rng.random(x.shape) < self.l)
            W1[rows, columns] = self.hunger[rows] * len(x) / SH * rng.random(len(rows))
        W2 = 2 * rng.random(x.shape) * (1 - np.exp(-np.abs(H - SH)))  # Eq. 3
        shrink = 2 * (1 - self.progress)  # Eq. 9
        R = shrink * (2 * rng.random(x.shape) - 1)  # Eq. 8
        # Both papers choose a sign for the second term. R is symmetric, so that changes nothing.
        v = W1 * best + R * W2 * np.abs(best - x)  # Eq. 24
        if self.foraging == "original":  # Eq. 1
            walks = rng.random(len(x)) < self.l
            v[walks] = x[walks] * (1 + rng.standard_normal((walks.sum(), 1)))
        return v

    def escape(self) -> np.ndarray:
        X, best, rng = self.members.X, self.best.X, self.rng
        self.movers = np.flatnonzero(rng.random(self.pop_size) < self.escape_rate)
        x, (p, q) = X[self.movers], self.others(2, self.movers)
        ranked = self.members.fitness.argsort(kind="stable")
        M, spread = X[ranked[:4]].mean(axis=0), best - X[ranked[-1]]
        phi = amplitude(self.progress, self.theta_min, self.theta_max)  # Eq. 17
        lam1, lam2 = phi * (2 * rng.random((2, len(x), 1)) - 1)

        def gradient_point(base: np.ndarray, direction: np.ndarray) -> np.ndarray:
            u1, u2 = rng.random((2, len(x), 1))
            dm, delta = u1 * lam2 * direction, 2 * u2 * np.abs(M - x)  # Eq. 22
            dx = rng.random(x.shape) * np.abs(best - X[p] + delta) / 2
            return base - gradient_rule(x, base, dx, spread, dm, lam1, rng) + dm

        S1, S2 = gradient_point(x, best - x), gradient_point(best, X[p] - X[q])  # Eqs. 11, 12
        from_self = rng.random((len(x), 1)) < 0.5  # Eq. 15
        base, difference = np.where(from_self, x, best), np.where(from_self, x, S2) - S1
        v = escape_jump(base, difference, best, X[p] - X[q], X, self.anywhere(x.shape), lam1, rng)
        return np.where(np.isfinite(v), v, x)
