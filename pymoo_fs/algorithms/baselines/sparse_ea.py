"""The evolutionary algorithm for sparse multi-objective problems."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np

from pymoo_fs.algorithms.core.base import Members, Phase, Search
from pymoo_fs.algorithms.core.pareto import crowding, first_occurrences, front_ranks

_BLOCK = 256  # one-feature masks per batch; all at once would take D x D bytes


class SparseEA(Search):
    """Scores each feature alone, then adds good features and drops bad ones, a bit at a time.

    Tian, Zhang, Wang and Jin (2020), doi:10.1109/TEVC.2019.2918140, in its binary form as PlatEMO
    runs it. The first generation costs D + `pop_size` evaluations and each later one `pop_size`. If
    the first uses up the budget, it warns and returns its front so far.

    Reconstructed: an empty child gets one good feature. `weight` only defines `result.best`.

    Example:
        >>> minimize(problem, SparseEA(), ("n_eval", 5000), seed=1).F  # doctest: +SKIP
    """

    is_binary: ClassVar = True
    default_termination: ClassVar = ("n_eval", 10_000)

    pop_size: int = 100

    def _setup(self, problem: Any, **kwargs: Any) -> None:
        super()._setup(problem, **kwargs)
        self.single_F = np.empty((0, 2))
        if self.remaining <= (first_pass := problem.n_var + self.pop_size):
            warnings.warn(
                f"sparse-ea needs {first_pass} evaluations for its first pass, and the budget is "
                f"{self.remaining}, so it returns its front without evolving; raise the budget",
                stacklevel=2,
            )

    def _generation(self) -> Sequence[Phase]:
        if self._has_begun:
            return self.phases()
        blocks = range(0, self.problem.n_var, _BLOCK)
        singles = [Phase(partial(self.singles, first), self.record_singles) for first in blocks]
        return [*singles, *super()._generation()]

    def singles(self, first: int) -> np.ndarray:
        D = self.problem.n_var
        return np.eye(min(_BLOCK, D - first), D, first, dtype=bool)

    def record_singles(self, batch: Members) -> None:
        self.survive(self.members + batch if len(self.single_F) else batch)
        self.single_F = np.vstack([self.single_F, batch.F])
        self.best_singles = self.members

    def start(self) -> np.ndarray:
        # A feature's score is its front, which the error alone decides unless costs differ.
        has_costs, D = self.problem.space.costs is not None, self.problem.n_var
        self.scores = front_ranks(self.single_F if has_costs else self.single_F[:, :1])
        masks = np.zeros((self.pop_size, D), bool)
        for mask, m in zip(masks, 1 + self.rng.integers(D, size=self.pop_size), strict=True):
            mask[self.duel(self.rng.integers(D, size=(2, m)), np.True_)] = True
        return masks

    def begin(self, batch: Members) -> None:
        self.survive(batch + self.best_singles)

    def phases(self) -> list[Phase]:
        return [Phase(self.breed, self.select)]

    def duel(self, pairs: np.ndarray, wants_good: Any) -> np.ndarray:
        """The better of each pair of features, or else the worse; the first on a tie."""
        first, second = self.scores[pairs]
        return np.where(np.where(wants_good, second < first, second > first), pairs[1], pairs[0])

    def switch(self, x: np.ndarray, candidates: np.ndarray, adds: np.ndarray) -> None:
        """In each row, add a good one of its candidates, or else drop a bad one."""
        D, cells = x.shape[1], np.flatnonzero(candidates)
        edges = np.searchsorted(cells, D * np.arange(len(x) + 1))
        rows = np.flatnonzero(counts := np.diff(edges))
        drawn = edges[rows] + (self.rng.random((2, len(rows))) * counts[rows]).astype(int)
        x[rows, self.duel(cells[drawn] % D, adds[rows])] = adds[rows]

    def parents(self) -> np.ndarray:
        """Binary tournaments; the members are in order of merit."""
        return self.rng.integers(len(self.members), size=(2, 2, self.pop_size)).min(axis=0)

    def breed(self) -> np.ndarray:
        x, mates = self.members.X[self.parents()]
        free = ~self.problem.space.required
        crossover_adds, mutation_adds = self.rng.random((2, len(x))) < 0.5
        self.switch(x, (x != mates) & (x != crossover_adds[:, None]), crossover_adds)
        self.switch(x, free & (x != mutation_adds[:, None]), mutation_adds)
        is_empty = ~x.any(axis=1)
        self.switch(x, free & is_empty[:, None], is_empty)
        return x

    def select(self, batch: Members) -> None:
        self.survive(self.members + batch)

    def survive(self, pool: Members) -> None:
        """The earliest mask of each objective vector, by front and then by crowding."""
        rows = np.flatnonzero(first_occurrences(pool.F))
        ranks = front_ranks(pool.F[rows])
        ties = self.rng.random(len(rows))
        order = np.lexsort((ties, -crowding(pool.F[rows], ranks), ranks))
        self.members = pool[rows[order[: self.pop_size]]]
