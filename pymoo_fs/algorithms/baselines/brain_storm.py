"""Brain storm optimisation."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from pymoo_fs.algorithms.baselines.steps import horizon, roulette
from pymoo_fs.algorithms.core.base import Phase, Search

_MAX_ROUNDS = 20


def k_means(x: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's cluster, by Lloyd's method from k random rows. Empty clusters are dropped."""
    means, labels = rng.permutation(x)[:k], np.full(len(x), -1)
    for _ in range(_MAX_ROUNDS):
        previous = labels
        used, labels = np.unique(cdist(x, means).argmin(axis=1), return_inverse=True)
        if (labels == previous).all():
            break
        belongs = labels == np.arange(len(used))[:, None]
        means = belongs @ x / belongs.sum(axis=1, keepdims=True)
    return labels


class BSO(Search):
    """New ideas are noisy copies from one cluster of ideas, or blends from two.

    Shi, ICSI (2011), reconstructed from public implementations. A cluster's centre is its best
    member. A generation costs `pop_size` evaluations; a centre that is replaced at random serves
    as a source only, and is not evaluated.

    Args:
        n_clusters: How many clusters k-means looks for.
        p_replace: The chance that one centre is replaced by a random position.
        p_one: The chance that an idea comes from one cluster.
        p_one_centre, p_two_centres: The chance that it starts from centres, for one and for two.
        slope: k in the noise's scale, logistic((T / 2 - t) / k).
    """

    n_clusters: int = 5
    p_replace: float = 0.2
    p_one: float = 0.8
    p_one_centre: float = 0.4
    p_two_centres: float = 0.5
    slope: float = 20.0

    def check(self) -> None:
        self.require("n_clusters", 1, self.pop_size, whole=True)
        for chance in ("p_replace", "p_one", "p_one_centre", "p_two_centres"):
            self.require(chance, 0, 1)
        self.require("slope", 1e-9)

    def phases(self) -> list[Phase]:
        return [Phase(self.create, self.keep_better)]

    def sources(self) -> np.ndarray:
        x, f, rng, n = self.members.X, self.members.fitness, self.rng, self.pop_size
        labels = k_means(x, self.n_clusters, rng)
        sizes = np.bincount(labels)
        centres = x[np.lexsort((f, labels))[sizes.cumsum() - sizes]]
        if rng.random() < self.p_replace:
            centres[rng.integers(len(centres))] = self.anywhere(x.shape[1:])

        # A single cluster is drawn by its size, and each of a pair uniformly.
        i, (j, k) = rng.integers(n, size=n), roulette(1 / sizes[labels], (2, n), rng)
        r_one, r_centre, r = rng.random((3, n, 1))
        single = np.where(r_centre < self.p_one_centre, centres[labels[i]], x[i])
        first, second = np.where(r_centre < self.p_two_centres, centres[labels[[j, k]]], x[[j, k]])
        return np.where(r_one < self.p_one, single, r * first + (1 - r) * second)

    def create(self) -> np.ndarray:
        y = self.sources()
        scale = expit((0.5 - self.progress) * horizon(self) / self.slope)
        return y + scale * self.rng.random(y.shape) * self.rng.standard_normal(y.shape)
