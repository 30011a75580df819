"""The steering-matrix-based multi-objective evolutionary algorithm."""

import math
from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms.core.base import Members, Phase, state
from pymoo_fs.algorithms.core.pareto import front_ranks
from pymoo_fs.algorithms.core.transfer import sigmoid
from pymoo_fs.algorithms.rivals.filters import Sample
from pymoo_fs.algorithms.rivals.information import Information
from pymoo_fs.algorithms.rivals.singles import SinglesFirst

_REWARD, _PENALTY = math.exp(0.8 / math.sqrt(2)), math.exp(-0.2 / math.sqrt(2))


class SMMOEA(SinglesFirst):
    """Dominated members shed features and copy a leader's, as a matrix of importances S steers.

    Cheng, Chu, Xu and Zhang (2021), doi:10.1109/TCYB.2021.3053944, as the authors' code runs it.
    It starts as SparseEA does, without keeping the one-feature masks. There is no selection, and
    a feature that no member has never returns.

    Reconstructed: only changed masks are scored, so a generation costs fewer than `pop_size`
    evaluations. Shedding fades as exp(-10 t / T), where T is the limit on generations, or else
    the source's 100. A leader's importance of 0 copies nothing, and an empty mask gets the best
    feature. After a generation that changes no mask, it starts again with new members.
    `singles_share` caps the scoring of features alone.

    Example:
        >>> minimize(problem, SMMOEA(), ("n_eval", 5000), seed=1).F  # doctest: +SKIP
    """

    default_termination: ClassVar = ("n_gen", 101)

    S: np.ndarray = state()  # [member, feature]
    shares: np.ndarray = state()  # each feature's of all relevance
    is_first: np.ndarray = state()  # which members are on the first front
    front_error: float = state()
    changes: np.ndarray = state()  # the bits that the last move flipped
    t: int = state()

    def start(self) -> np.ndarray:
        relevance = Information(Sample.of(self.problem)).relevance
        self.shares = relevance / relevance.sum()
        return super().start()

    def begin(self, batch: Members) -> None:
        self.members, self.t = batch, 0
        self.S = self.sort()

    def phases(self) -> list[Phase]:
        return [Phase(self.steer, self.learn), Phase(self.restart, self.begin)]

    def sort(self) -> np.ndarray:
        """Find the first front and its mean error. Return B, which grows with a member's rank."""
        ranks = front_ranks(self.members.F)
        self.is_first = ranks == 0
        self.front_error = self.members.F[self.is_first, 0].mean()
        d = (ranks > ranks[:, None]).mean(axis=1)
        return np.outer(d / len(d), self.shares)

    def steer(self) -> np.ndarray:
        self.t += 1
        T = self.limits.generations - 1 if self.limits.generations < np.inf else 100
        x, S = self.members.X, self.S
        leaders = self.rng.choice(np.flatnonzero(self.is_first), len(x))
        # Only a bit that the member or its leader has can change.
        i, j = np.divmod(np.flatnonzero((x | x[leaders]) & ~self.is_first[:, None]), x.shape[1])
        own, led = S[i, j], S[leaders[i], j]
        r1, r2 = self.rng.random((2, len(i)))
        shedding = math.exp(-10 * self.t / T) * sigmoid(5 * (S.mean(axis=1)[i] - own))
        sheds, copies = (own <= led) & (r1 < shedding), r2 * led < led - own
        moved = x.copy()
        moved[i, j] = np.where(copies, x[leaders[i], j], x[i, j] & ~sheds)
        moved[~moved.any(axis=1), self.scores.argmin()] = True
        moved = self.problem.space.repair(moved, self.rng)
        self.changes = moved != x
        self.movers = np.flatnonzero(self.changes.any(axis=1))
        return moved[self.movers]

    def learn(self, batch: Members) -> None:
        self.replace(batch)
        previous, B = self.front_error, self.sort()
        if self.front_error < previous:
            cells = self.changes & self.is_first[:, None]
            factors = np.where(self.members.X[cells], _REWARD, _PENALTY)
            self.S[cells] = np.minimum(self.S[cells] * factors, 1)
        else:
            self.S = 0.7 * self.S + 0.3 * B

    def restart(self) -> np.ndarray:
        return self.members.X[:0] if self.changes.any() else super().start()
