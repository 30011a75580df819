"""The gradient-based optimiser."""

import numpy as np

from pymoo_fs.algorithms.core.base import Phase, Search
from pymoo_fs.algorithms.core.gradient import amplitude, escape_jump, gradient_rule


class GBO(Search):
    """Members blend Newton-like steps from themselves and from the best, and may then jump.

    Ahmadianfar, Bozorg-Haddad and Chu (2020), doi:10.1016/j.ins.2020.06.037; the equation numbers
    are those in the authors' code. A generation costs `pop_size` evaluations.

    It shares mHGS's gradient rule and jump. So a step and its probe have the same drift, the
    jump's second factor is normal, and a coin picks the jump's base.

    Args:
        pr: The chance of the local escaping operator.
        beta_min, beta_max: The range of the schedule.
    """

    pr: float = 0.5
    beta_min: float = 0.2
    beta_max: float = 1.2

    def check(self) -> None:
        self.require("pr", 0, 1)
        self.require("beta_min", 0)
        self.require("beta_max", self.beta_min)

    def phases(self) -> list[Phase]:
        return [Phase(self.move, self.keep_better)]

    def move(self) -> np.ndarray:
        x, best, rng, n = self.members.X, self.best.X, self.rng, self.pop_size
        alpha = amplitude(self.progress, self.beta_min, self.beta_max)  # Eqs. 14.1, 14.2
        rho1, rho2, rho3 = alpha * (2 * rng.random((3, n, 1)) - 1)
        four = x[rng.integers(n, size=(4, n))]
        spread, peers = best - x[self.members.fitness.argmax()], four[0] - four[1]

        def newton_point(base: np.ndarray, direction: np.ndarray) -> np.ndarray:
            delta = 2 * rng.random((n, 1)) * np.abs(four.mean(axis=0) - x)  # Eq. 16.2
            dx = rng.random(x.shape) * np.abs(best - four[0] + delta) / 2  # Eqs. 16, 16.1
            DM = rng.random((n, 1)) * rho2 * direction  # Eq. 18
            return base - gradient_rule(x, base, dx, spread, DM, rho1, rng) + DM

        X1, X2 = newton_point(x, best - four[0]), newton_point(best, peers)  # Eqs. 25, 26
        r, ra, rb = rng.random((3, *x.shape))
        X3 = x - alpha * (2 * r - 1) * (X2 - X1)
        y = ra * (rb * X1 + (1 - rb) * X2) + (1 - ra) * X3  # Eq. 27

        r_escape, r_base = rng.random((2, n, 1))
        base, fresh = np.where(r_base < 0.5, y, best), self.anywhere(x.shape)
        jump = escape_jump(base, X2 - X1, best, peers, x, fresh, rho3, rng)
        y = np.where(r_escape < self.pr, jump, y)  # Eq. 28
        return np.where(np.isfinite(y), y, x)
