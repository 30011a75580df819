"""The multi-objective flamingo search with centroid opposition."""

from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms.core.base import Members, Phase, Search
from pymoo_fs.algorithms.core.pareto import front_ranks, pareto_order


class NCOBLMOFSA(Search):
    """Flamingos mirror themselves in the flock's centre, then migrate or forage after a leader.

    Durgam and Devarakonda (2023), doi:10.3233/JIFS-232128. A generation costs 2 `pop_size`
    evaluations, or half that without opposition. The paper's classifier is `WeightedKNN`.

    Everything multi-objective is reconstructed, as the paper does not specify it: survival by
    front and crowding, and leaders drawn from the first front. So are the threshold of 0.5,
    clipping and the 100 generations. The centre is a mean over members, where Eq. 3 prints a sum
    over coordinates. `weight` does not steer this search; it only defines `result.best`.

    Args:
        opposition: False gives MOFSA.
        n_neighbors: How many random others share a member's centre; None is the whole flock.
        migrant_share: MPb, the leading share of the flock that always migrates.
        sigma: The standard deviation of the migration factor.
        degrees_of_freedom: Of the chi-square divisor in foraging, which makes subsets small.

    Example:
        >>> minimize(problem, NCOBLMOFSA(), ("n_eval", 2000), seed=1).F  # doctest: +SKIP
    """

    default_termination: ClassVar = ("n_gen", 101)

    pop_size: int = 50
    opposition: bool = True
    n_neighbors: int | None = None
    migrant_share: float = 0.1
    sigma: float = 1.2
    degrees_of_freedom: float = 8

    def check(self) -> None:
        self.require("migrant_share", 0, 1)
        self.require("sigma", 0)
        self.require("degrees_of_freedom", 1)
        if self.n_neighbors is not None:
            self.require("n_neighbors", 1, self.pop_size - 1, whole=True)

    def begin(self, batch: Members) -> None:
        self.members = batch[pareto_order(batch.masks, batch.F)]

    def phases(self) -> list[Phase]:
        return [*[Phase(self.oppose, self.select)] * self.opposition, Phase(self.fly, self.select)]

    def select(self, batch: Members) -> None:
        pool = self.members + batch
        self.members = pool[pareto_order(pool.masks, pool.F)[: self.pop_size]]

    def oppose(self) -> np.ndarray:
        x = self.members.X
        if self.n_neighbors is None:
            centre = x.mean(axis=0)  # Eq. 3
        else:
            peers = self.others(self.n_neighbors)
            centre = sum((x[peer] for peer in peers), x) / (1 + len(peers))
        return np.clip(2 * centre - x, x.min(axis=0), x.max(axis=0))  # Eq. 4

    def fly(self) -> np.ndarray:
        x, n = self.members.X, self.pop_size
        n_first = round(self.migrant_share * n)
        n_forage = int(self.rng.random() * n * (1 - self.migrant_share))
        forages = np.zeros(n, bool)
        forages[n_first : n_first + n_forage] = True
        leaders = x[self.rng.choice(np.flatnonzero(front_ranks(self.members.F) == 0), n)]
        v = np.empty_like(x)
        v[forages] = self.forage(x[forages], leaders[forages])
        v[~forages] = self.migrate(x[~forages], leaders[~forages])
        return v

    def forage(self, x: np.ndarray, leader: np.ndarray) -> np.ndarray:
        r1, r2 = self.rng.uniform(-1, 1, (2, *x.shape))
        G1, G2 = self.rng.standard_normal((2, *x.shape))
        Q = self.rng.chisquare(self.degrees_of_freedom, x.shape)
        return (x + r1 * leader + G2 * np.abs(G1 * leader + r2 * x)) / Q  # Eq. 1

    def migrate(self, x: np.ndarray, leader: np.ndarray) -> np.ndarray:
        return x + self.rng.normal(0, self.sigma, x.shape) * (leader - x)  # Eq. 2
