"""The variable granularity search-based multi-objective evolutionary algorithm."""

import math
from typing import ClassVar

import numpy as np
from scipy.stats import rankdata

from pymoo_fs.algorithms.core.base import Members, Phase, state
from pymoo_fs.algorithms.core.bits import exchange, flip, overlaps, tails
from pymoo_fs.algorithms.core.evolution import Evolution
from pymoo_fs.algorithms.core.pareto import first_occurrences, front_ranks, min_max_scaled
from pymoo_fs.algorithms.rivals.filters import Sample
from pymoo_fs.algorithms.rivals.information import Information
from pymoo_fs.threads import one_native_thread

_CROSSOVER_RATE = 0.9
_PERIODS = 10  # in a run


class VGSMOEA(Evolution):
    """A bit switches a group of similar features, and the groups are halved as the run goes on.

    Cheng, Cui, Wang and Zhang (2023), doi:10.1109/TEVC.2022.3160458, as the authors' code runs it.
    An archive of the best masks, `elites`, breeds with the members. A generation costs `pop_size`
    evaluations. With more than two classes, the groups depend on how these are coded.

    Reconstructed: a period is a tenth of the run, and at least one has groups. There are no more
    groups than distinct descriptions of features. A pair that does not cross still flips at the
    rate 1 / G, and an empty child gets one random group.

    Example:
        >>> minimize(problem, VGSMOEA(), ("n_eval", 5000), seed=1).F  # doctest: +SKIP
    """

    default_termination: ClassVar = ("n_gen", 101)

    elites: Members = state()
    group_of: np.ndarray = state()
    p: np.ndarray = state()  # each feature's mean rank by the filters, as a share
    period: int = state()
    grouped_periods: int = state()

    def start(self) -> np.ndarray:
        from sklearn.cluster import KMeans  # slow to import

        sample, D = Sample.of(self.problem), self.problem.n_var
        merits = np.column_stack([sample.correlations(), Information(sample).uncertainty])
        merits = min_max_scaled(merits.round(9)).round(6)
        K = min(max(round(10 * math.log2(D)), 1), len(np.unique(merits, axis=0)))
        with one_native_thread():
            labels = KMeans(K, n_init=1, random_state=self.rng.integers(2**32)).fit_predict(merits)
        self.group_of = np.unique(labels, return_inverse=True)[1]
        self.p = rankdata(-merits, axis=0).mean(axis=1) / D
        self.period, self.grouped_periods = 0, math.floor(math.log2(D / K) + 1)
        return self.expand(self.rng.random((self.pop_size, self.group_of.max() + 1)) < 0.5)

    def begin(self, batch: Members) -> None:
        self.elites = batch[:0]
        self.select(batch)

    def phases(self) -> list[Phase]:
        return [Phase(self.breed, self.select)]

    def refine(self) -> None:
        """Halve each group by feature order for every period that has ended."""
        while self.period + 1 < _PERIODS * self.progress:
            self.period += 1
            order, sizes = self.group_of.argsort(kind="stable"), np.bincount(self.group_of)
            place = order.argsort() - (sizes.cumsum() - sizes)[self.group_of]
            halves = 2 * self.group_of + (2 * place >= sizes[self.group_of])
            self.group_of = np.unique(halves, return_inverse=True)[1]

    def expand(self, bits: np.ndarray) -> np.ndarray:
        """The masks that bits of groups stand for."""
        empty = np.flatnonzero(~bits.any(axis=1))
        bits[empty, self.rng.integers(bits.shape[1], size=len(empty))] = True
        return bits.take(self.group_of, axis=1)

    def contract(self, masks: np.ndarray) -> np.ndarray:
        """The groups of which each mask has any feature."""
        rows, features = np.divmod(np.flatnonzero(masks), masks.shape[1])
        bits = np.zeros((len(masks), self.group_of.max() + 1), bool)
        bits[rows, self.group_of[features]] = True
        return bits

    def breed(self) -> np.ndarray:
        self.refine()
        masks, n = np.vstack([self.members.X, self.elites.X]), (self.pop_size + 1) // 2
        drawn = self.rng.integers(len(masks), size=2 * n)
        is_elite = drawn >= len(self.members)
        if self.period >= self.grouped_periods:
            self.group_of, is_elite = np.arange(self.problem.n_var), np.zeros_like(is_elite)
        children = self.vary(self.contract(masks[drawn]).reshape(2, n, -1), is_elite.reshape(2, n))
        return self.expand(children[: self.pop_size])

    def vary(self, parents: np.ndarray, is_elite: np.ndarray) -> np.ndarray:
        """One-point crossover. With an elite parent, the unshared bits are dealt out instead."""
        first, second = parents
        n, G = len(first), parents.shape[2]
        crosses, cuts = self.rng.random(n) < _CROSSOVER_RATE, 1 + self.rng.integers(G, size=n)
        children = exchange(first, second, tails(cuts, G) & crosses[:, None])
        is_dealt = (first != second) & (crosses & is_elite.any(axis=0))[:, None]
        pair, g = np.divmod(np.flatnonzero(is_dealt), G)
        children[pair, g] = children[n + pair, g] = False
        heir = np.where(1 + self.rng.integers(G, size=len(g)) > cuts[pair], pair, n + pair)
        children = flip(children, 1 / G, self.rng)
        p = np.bincount(self.group_of, self.p) / np.bincount(self.group_of)
        from_elite = is_elite[second[pair, g].astype(int), pair]
        children[heir, g] = self.rng.random(len(g)) >= 1 / G + from_elite * p[g]
        return children

    def select(self, batch: Members) -> None:
        self.update_elites(batch)
        pool = self.members + batch
        self.survive(pool, first_occurrences(pool.F))

    def update_elites(self, batch: Members) -> None:
        errors = batch.F[:, 0]
        pool = self.elites + batch[(front_ranks(batch.F) == 0) | (errors == errors.min())]
        pool = pool[first_occurrences(pool.X)]
        errors, is_first = pool.F[:, 0], front_ranks(pool.F) == 0
        others = self.rng.permutation(np.flatnonzero(~is_first & (errors == errors.min())))
        pool = pool[np.r_[np.flatnonzero(is_first), others][: max(self.pop_size, is_first.sum())]]
        # Where one mask contains another, the higher error goes, or on a tie the larger mask.
        shared = overlaps(pool.X)
        is_within = shared == shared.diagonal()
        place = np.lexsort((shared.diagonal(), pool.F[:, 0])).argsort()
        self.elites = pool[~((is_within | is_within.T) & (place < place[:, None])).any(axis=1)]
