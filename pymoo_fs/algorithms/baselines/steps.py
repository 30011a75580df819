"""Steps that several of the baselines share."""

import math

import numpy as np

from pymoo_fs.algorithms.core.base import Members, Search

_BETA = 1.5
_SIGMA = (
    math.gamma(1 + _BETA)
    * math.sin(math.pi * _BETA / 2)
    / (math.gamma((1 + _BETA) / 2) * _BETA * 2 ** ((_BETA - 1) / 2))
) ** (1 / _BETA)


def levy_step(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Mantegna's heavy-tailed step with exponent 1.5, times 0.01."""
    u, v = rng.standard_normal((2, *shape))
    return 0.01 * _SIGMA * u / np.abs(v) ** (1 / _BETA)


def spiral(b: float, progress: float, u: np.ndarray) -> np.ndarray:
    """exp(b s) cos(2 pi s), where the uniform draws u put s between -1 - t / T and 1."""
    s = 1 - (2 + progress) * u
    return np.exp(b * s) * np.cos(2 * np.pi * s)


def signs(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """1 or -1, by a coin."""
    return np.where(rng.random(shape) < 0.5, 1.0, -1.0)


def roulette(weights: np.ndarray, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Indices drawn with replacement, in proportion to their weights."""
    wheel = weights.cumsum()
    return np.searchsorted(wheel, rng.random(shape) * wheel[-1])


def reciprocal(fitness: np.ndarray) -> np.ndarray:
    """Roulette weights 1 / f. Negative values, as on a real problem, are first shifted to 0."""
    return 1 / (fitness - min(fitness.min(), 0) + 1e-12)


def horizon(search: Search) -> int:
    """T, for a search that spends `pop_size` evaluations a generation; 100 under a time limit."""
    limits = search.limits
    generations = min(limits.generations, limits.evaluations / search.pop_size)
    return 100 if generations == math.inf else max(math.ceil(generations) - 1, 1)


class Elitist(Search):
    """A search whose members are the fittest `pop_size` of all that it has evaluated, in order."""

    def begin(self, batch: Members) -> None:
        self.members = batch.sorted()

    def keep_fittest(self, batch: Members) -> None:
        self.members = (self.members + batch).sorted()[: self.pop_size]
