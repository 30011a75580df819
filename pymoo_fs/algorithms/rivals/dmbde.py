"""Diversity-based multi-objective binary differential evolution."""

from typing import ClassVar

import numpy as np
from scipy.spatial.distance import cdist

from pymoo_fs.algorithms.core.base import Members, Phase, state
from pymoo_fs.algorithms.core.bits import flip, overlaps
from pymoo_fs.algorithms.core.evolution import Evolution
from pymoo_fs.algorithms.core.pareto import (
    crowding,
    dominates,
    first_occurrences,
    front_ranks,
    min_max_scaled,
)
from pymoo_fs.algorithms.rivals.filters import Sample
from pymoo_fs.algorithms.rivals.mic import maximal_information


class DMBDE(Evolution):
    """Binary differential evolution within niches, on the features that pass two filters.

    Wang, Xue, Liang and Zhang (2023), doi:10.1016/j.ins.2022.12.117, with min(D, 300) members.
    The authors' code chooses its base vector otherwise; this follows the paper. A generation costs
    `pop_size` evaluations.

    Reconstructed: a constant feature scores 0, all features stay if none passes, MIC may always
    use a 2-by-2 grid, and fewer than four members are drawn with replacement. An empty child gets
    one random feature.

    Args:
        niche_mating: The chance that donors come from a member's niche.
        flip_rate: The chance that a bit of the base flips; 0.5 more where the other donors differ.
        crossover_rate: The chance that a bit comes from the mutant.

    Example:
        >>> minimize(problem, DMBDE(), ("n_eval", 5000), seed=1).F  # doctest: +SKIP
    """

    default_termination: ClassVar = ("n_gen", 100)
    min_pop_size: ClassVar = 4

    niche_mating: float = 0.8
    flip_rate: float = 0.005
    crossover_rate: float = 0.5

    features: np.ndarray = state()  # those that pass the filters

    def check(self) -> None:
        for name in ("niche_mating", "flip_rate", "crossover_rate"):
            self.require(name, 0, 1)

    def source_pop_size(self) -> int:
        return min(self.problem.n_var, 300)

    def start(self) -> np.ndarray:
        sample, N = Sample.of(self.problem), self.pop_size
        filters = np.column_stack([sample.fisher_scores(), maximal_information(sample)])
        merit = min_max_scaled(filters).mean(axis=1)
        self.features = np.flatnonzero((merit > merit.max() / 10) | (merit.max() == 0))
        if (d := len(self.features)) <= 3 * N:
            return self.expand(self.rng.random((N, d)) < 0.5)
        sizes = 1 + self.rng.choice(3 * N - 1, (N, 1), replace=False)
        return self.expand(self.rng.permuted(np.arange(d) < sizes, axis=1))

    def phases(self) -> list[Phase]:
        return [Phase(self.breed, self.select)]

    def expand(self, bits: np.ndarray) -> np.ndarray:
        masks = np.zeros((len(bits), self.problem.n_var), bool)
        masks[:, self.features] = bits
        return masks

    def niches(self) -> np.ndarray:
        """[i, j] says whether j is within three deviations of i's three nearest distances."""
        scaled = min_max_scaled(self.members.F)
        distance = cdist(scaled, scaled)
        np.fill_diagonal(distance, np.inf)
        nearest = np.sort(distance, axis=1)[:, :3]
        reach = np.maximum(nearest.mean(axis=1) + 3 * nearest.std(axis=1), nearest[:, 2])
        return distance <= reach[:, None]

    def donors(self) -> np.ndarray:
        """Three other members for each, the first of which the other two do not dominate."""
        n = len(self.members)
        if n < 4:
            trio = self.rng.integers(n, size=(3, n))
        else:
            is_local = self.rng.random((n, 1)) < self.niche_mating
            trio = self.draw_members(np.where(is_local, self.niches(), ~np.eye(n, dtype=bool)), 3)
        is_dominated = dominates(self.members.F)[trio[:, None], trio].any(axis=0)
        return np.take_along_axis(trio, is_dominated.argsort(axis=0, kind="stable"), axis=0)

    def breed(self) -> np.ndarray:
        x, (base, u, v) = self.members.X.take(self.features, axis=1), self.donors()
        n, d = x.shape
        mutant = flip(x[base], self.flip_rate, self.rng)
        explores = ~dominates(self.members.F)[base, np.arange(n)]
        cells = np.flatnonzero((x[u] != x[v]) & explores[:, None])
        mutant.flat[cells] = x[base].flat[cells] ^ (
            self.rng.random(len(cells)) < 0.5 + self.flip_rate
        )
        cells, always = np.flatnonzero(mutant != x), d * np.arange(n) + self.rng.integers(d, size=n)
        taken = np.r_[cells[self.rng.random(len(cells)) < self.crossover_rate], always]
        x.flat[taken] = mutant.flat[taken]
        return self.expand(x)

    def select(self, batch: Members) -> None:
        """Whole fronts, then the masks of the next that least resemble any other so far."""
        pool = self.members + batch
        rows = np.flatnonzero(first_occurrences(pool.X))
        ranks = front_ranks(pool.F[rows])
        is_in = ranks <= np.sort(ranks)[: self.pop_size][-1]
        rows, ranks = rows[is_in], ranks[is_in]
        shared = overlaps(pool.X[rows])
        cosines = shared / np.sqrt(np.outer(shared.diagonal(), shared.diagonal()))
        np.fill_diagonal(cosines, 0)
        order = np.lexsort((-crowding(pool.F[rows], ranks), cosines.max(axis=1).round(12), ranks))
        self.members = pool[rows[order[: self.pop_size]]]
