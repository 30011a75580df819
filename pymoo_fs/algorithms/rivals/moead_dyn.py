"""Decomposition by multiple reference points, which move to where the objectives conflict."""

from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms.core.base import Members, Phase, state
from pymoo_fs.algorithms.core.bits import random_cells
from pymoo_fs.algorithms.core.pareto import first_occurrences
from pymoo_fs.algorithms.rivals.singles import SinglesFirst

_THRESHOLD, _SELECTED = 0.6, 0.66  # a gene selects above the first; a filled one gets the second
_ETA = 20  # the index of polynomial mutation


class MOEADDYN(SinglesFirst):
    """Each member minimises the error under its own limit r on the share of features.

    Nguyen, Xue, Andreae, Ishibuchi and Zhang (2020), doi:10.1109/TEVC.2019.2913831, as the authors'
    code of 2017 runs it, with min(D, 200) members; the paper may differ. Six in ten limits are
    fixed. The rest move up through intervals of size, until a larger size no longer helps. A
    generation costs `pop_size` evaluations, plus one for each member that is refitted or redrawn.

    Reconstructed: a generation's children are one batch; ranking and repairs count against the
    budget, and `singles_share` caps the ranking; interval k of K is tested when k / K of the rest
    is spent; movers are trimmed by size; genes are clipped; and a limit of 0 allows one feature.

    Args:
        neighbor_mating: The chance that a member mates and competes with its neighbours only.
        F, CR: The weight of a difference of two members, and the chance that a gene moves by it.

    Example:
        >>> minimize(problem, MOEADDYN(), ("n_eval", 5000), seed=1).F  # doctest: +SKIP
    """

    default_termination: ClassVar = ("n_gen", 201)
    min_pop_size: ClassVar = 4

    neighbor_mating: float = 0.85
    F: float = 0.7
    CR: float = 0.6

    genes: np.ndarray = state()
    gene_of: np.ndarray = state()  # each feature's
    trials: np.ndarray = state()  # the children's genes
    r: np.ndarray = state()  # each member's limit
    caps: np.ndarray = state()  # the same in features
    interval: np.ndarray = state()  # of each fixed member
    K: int = state()  # how many intervals there are
    tested: int = state()  # and how many have had their turn
    is_neighbor: np.ndarray = state()
    pools: np.ndarray = state()  # whom each member mates and competes with

    def check(self) -> None:
        super().check()
        self.require("neighbor_mating", 0, 1)
        self.require("F", 0, 2)
        self.require("CR", 0, 1)

    def source_pop_size(self) -> int:
        return min(self.problem.n_var, 200)

    def start(self) -> np.ndarray:
        N, D = self.pop_size, self.problem.n_var
        # The genes are in order of merit, so that trimming and filling are running counts.
        self.gene_of = self.feature_scores().argsort(kind="stable").argsort()
        self.K, self.tested = min(9 if D < 20 else 4, 3 * N // 5), 0
        shares = [len(part) for part in np.array_split(range(3 * N // 5), self.K)]
        fixed = [(k + np.arange(1, n + 1) / n) / self.K for k, n in enumerate(shares)]
        self.interval = np.r_[1, np.repeat(1 + np.arange(self.K), shares)]
        self.r = np.concatenate([[0], *fixed, np.zeros(N - len(self.interval))])
        self.place(0, 1)
        self.genes = self.rng.random((N, D))
        return self.decode(self.genes)

    def phases(self) -> list[Phase]:
        return [
            Phase(self.breed, self.compete),
            Phase(self.relocate, self.replace),
            Phase(self.redraw, self.replace),
        ]

    def decode(self, genes: np.ndarray) -> np.ndarray:
        return (genes > _THRESHOLD).take(self.gene_of, axis=1)

    def place(self, low: int, high: int) -> None:
        """Give the movers limits in (low / K, high / K], and find everyone's neighbours."""
        N, D, n_fixed = self.pop_size, self.problem.n_var, len(self.interval)
        A, B = low * D // self.K, high * D // self.K
        free = np.setdiff1d(np.arange(A + 1, B + 1), (self.r[:n_fixed] * D + 1e-9).astype(int))
        m = (A + B) // 2
        around = np.resize(m + np.outer(np.arange(m - A + 1), [-1, 1]), N)
        self.r[n_fixed:] = np.r_[free, around][: N - n_fixed].clip(1) / D
        space = self.problem.space
        self.caps = (self.r * D + 1e-9).astype(int).clip(space.smallest, space.largest)[:, None]
        gaps = np.abs(self.r[:, None] - self.r) - np.eye(N)
        self.is_neighbor = gaps.argsort(axis=1, kind="stable").argsort(axis=1) < max(4, N // 10)

    def trim(self, genes: np.ndarray, caps: np.ndarray) -> None:
        """Switch off the worst features beyond each row's cap."""
        is_on = genes > _THRESHOLD
        genes[is_on & (is_on.cumsum(axis=1, dtype=np.int32) > caps)] = _THRESHOLD

    def mutate(self, genes: np.ndarray) -> None:
        cells = random_cells(genes.size, 1 / genes.shape[1], self.rng)
        x, u = genes.flat[cells], self.rng.random(len(cells))
        room, w = np.where(u < 0.5, x, 1 - x), 2 * np.minimum(u, 1 - u)
        step = 1 - (w + (1 - w) * (1 - room) ** (_ETA + 1)) ** (1 / (_ETA + 1))
        genes.flat[cells] = x + np.where(u < 0.5, -step, step)

    def breed(self) -> np.ndarray:
        x, (N, D) = self.genes, self.genes.shape
        self.pools = self.is_neighbor | (self.rng.random((N, 1)) >= self.neighbor_mating)
        u, v = self.draw_members(self.pools, 2)
        moves = self.rng.random((N, D)) < self.CR
        moves[np.arange(N), self.rng.integers(D, size=N)] = True
        self.trials = (x + self.F * (x[u] - x[v]) * moves).clip(0, 1)
        self.mutate(self.trials)
        self.trim(self.trials, self.caps)
        return self.decode(self.trials)

    def values(self, batch: Members) -> np.ndarray:
        """[i, j] is what subset i is worth under member j's limit; lower is better."""
        error, size = (batch.F / self.problem.objective_scale).T
        excess = (batch.X.sum(axis=1, keepdims=True) / self.problem.n_var - self.r).clip(0)
        return (error + 0.01 * size)[:, None] + 1e5 * excess

    def compete(self, batch: Members) -> None:
        """In random order, each child replaces a random one of its pool that it beats."""
        N, values = self.pop_size, np.where(self.pools, self.values(batch), np.inf)
        held, winners = self.values(self.members).diagonal().copy(), np.full(N, -1)
        for child, luck in zip(self.rng.permutation(N), self.rng.random(N), strict=True):
            if len(beaten := np.flatnonzero(values[child] < held)):
                loser = beaten[int(luck * len(beaten))]
                held[loser], winners[loser] = values[child, loser], child
        losers = np.flatnonzero(winners >= 0)
        self.members[losers] = batch[winners[losers]]
        self.genes[losers] = self.trials[winners[losers]]

    def relocate(self) -> np.ndarray:
        """When an interval's turn is over, move on, or back for good if it gained nothing."""
        ranking, k = self.n_singles / self.limits.evaluations, self.tested + 1
        if k >= self.K or self.progress < ranking + (1 - ranking) * k / self.K:
            return self.members.X[:0]
        F = self.members.F[: len(self.interval)]
        is_covered = (F[self.interval == k, None] >= F[self.interval == k - 1]).all(axis=2)
        is_futile = is_covered.any(axis=1).all()
        self.place(*((0, k - 1) if is_futile else (k, k + 1)))
        self.tested, self.movers = self.K if is_futile else k, self.movers[len(F) :]
        genes, caps = self.genes[len(F) :], self.caps[len(F) :]
        self.trim(genes, caps)
        is_off = genes <= _THRESHOLD
        room = caps - (~is_off).sum(axis=1, keepdims=True)
        genes[is_off & (is_off.cumsum(axis=1) <= room)] = _SELECTED
        return self.decode(genes)

    def redraw(self) -> np.ndarray:
        """Of members with equal objectives, all but the one with the lowest limit start anew."""
        order = self.r.argsort(kind="stable")
        self.movers = order[~first_occurrences(self.members.F[order])]
        masks = self.problem.space.sample(self.caps[self.movers, 0], self.rng)
        self.genes[self.movers[:, None], self.gene_of] = masks
        return masks
