"""Modified social group optimisation and its two binary forms."""

from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms.core import transfer
from pymoo_fs.algorithms.core.base import Phase, Search

_TRANSFERS = {"S": transfer.sigmoid, "V": transfer.erf}


class MSGO(Search):
    """Members learn from the best one, then from a random peer, and keep what improves them.

    Meesala, Parida and Naik (2024), doi:10.31449/inf.v48i11.6160. A generation costs
    2 `pop_size` evaluations; the paper's budget is 500.

    Reconstructed: the threshold of 0.5, and that each phase is one batch, built from the
    population as it stood when the phase began.

    Args:
        c: Self-introspection, the share of its position that a member keeps when improving.
        sap: Self-awareness probability, the chance that a member restarts when it beats its peer.
            0 gives the original SGO.

    Example:
        >>> minimize(problem, MSGO(), seed=1).best.mask  # doctest: +SKIP
    """

    default_termination: ClassVar = ("n_eval", 500)

    pop_size: int = 10
    c: float = 0.2
    sap: float = 0.7

    def check(self) -> None:
        self.require("c", 0, 1)
        self.require("sap", 0, 1)

    def phases(self) -> list[Phase]:
        return [Phase(self.improve, self.keep_better), Phase(self.acquire, self.keep_better)]

    def improve(self) -> np.ndarray:
        x = self.members.X.astype(float)
        best = x[self.members.fitness.argmin()]
        return self.encode(self.c * x + self.rng.random(x.shape) * (best - x))

    def acquire(self) -> np.ndarray:
        x, f = self.members.X.astype(float), self.members.fitness
        best, (peer,) = x[f.argmin()], self.others(1)
        is_ahead = f < f[peer]
        towards_better = np.where(is_ahead, 1, -1)[:, None] * (x - x[peer])
        u1, u2 = self.rng.random((2, *x.shape))
        v = x + u1 * towards_better + u2 * (best - x)
        restarts = is_ahead & (self.rng.random(len(x)) <= self.sap)
        v[restarts] = self.anywhere(v[restarts].shape)
        return self.encode(v)

    def encode(self, v: np.ndarray) -> np.ndarray:
        return v


class BMSGO(MSGO):
    """MSGO on bit strings: a transfer function T turns each move v into a mask.

    This departs from the paper's Eqs. 2 and 4, which print "0 if rand < T(v)", because that rule
    cannot give the small subsets that the paper reports. `rule` says what happens instead.
    Eq. 3's integral is taken in its erf form. Starting from fair bits and storing the mask as the
    new position are reconstructed.

    Args:
        variant: "S" for T = 1 / (1 + exp(-v)), or "V" for T = |erf(v sqrt(pi) / 2)|.
        rule: With the chance T(v), "set" makes a bit 1 and else 0, and "flip" inverts it and else
            keeps it. None is "set" for S, and for V "flip", which is nearer the paper's accuracies.
    """

    is_binary: ClassVar = True

    variant: str = "V"
    rule: str | None = None

    def check(self) -> None:
        super().check()
        self.require_one_of("variant", _TRANSFERS)
        self.require_one_of("rule", (None, "set", "flip"))

    def start(self) -> np.ndarray:
        return self.fair_bits()

    def encode(self, v: np.ndarray) -> np.ndarray:
        bits = transfer.draw_bits(_TRANSFERS[self.variant], v, self.rng)  # Eqs. 1-4
        flips = self.rule == "flip" if self.rule else self.variant == "V"
        return bits ^ self.members.X if flips else bits
