"""Biogeography-based optimisation with a sine-cosine step."""

from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms.core.base import Members, Phase, Search


def sine_cosine_step(
    x: np.ndarray, destination: np.ndarray, r1: float, r3_max: float, rng: np.random.Generator
) -> np.ndarray:
    """x + r1 sin(r2) |r3 destination - x|, with r2 and r3 drawn for each coordinate.

    SCA tosses a coin between sine and cosine. Over a whole turn both have the same distribution,
    so the sine serves for both.
    """
    r2, r3 = rng.random((2, *x.shape))
    return x + r1 * np.sin(2 * np.pi * r2, dtype=np.float32) * np.abs(r3_max * r3 * destination - x)


class Biogeography(Search):
    """Habitats take features from fitter ones; a subclass says how the worst half mutates."""

    n_elites: int = 2

    def check(self) -> None:
        self.require("n_elites", 0, self.pop_size - 1, whole=True)

    def begin(self, batch: Members) -> None:
        self.members = batch.sorted()

    def phases(self) -> list[Phase]:
        return [Phase(self.evolve, self.keep_elites)]

    def migrate(self) -> np.ndarray:
        x, n = self.members.X, self.pop_size
        rank = np.arange(1, n + 1)
        immigration = (rank - 1) / (n - 1)
        wheel = np.repeat(rank - 1, n - rank)  # the emigration rate of rank k is (n - k) / n
        donors = wheel[self.rng.integers(len(wheel), size=x.shape)]
        arrives = self.rng.random(x.shape) < immigration[:, None]
        return np.where(arrives, np.take_along_axis(x, donors, axis=0), x)

    def mutate(self, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def evolve(self) -> np.ndarray:
        y, worst_half = self.migrate(), slice(self.pop_size - self.pop_size // 2, None)
        y[worst_half] = self.mutate(y[worst_half])
        return y

    def keep_elites(self, batch: Members) -> None:
        survivors = batch.sorted()[: self.pop_size - self.n_elites]
        self.members = (survivors + self.members[: self.n_elites]).sorted()


class IBBO(Biogeography):
    """BBO whose mutation is a sine-cosine step of the worst half about the best position.

    Sindhu et al. (2019), doi:10.1155/2019/9517568. A generation costs `pop_size` evaluations; the
    paper runs 100, with `KernelELM` as the classifier.

    This is a reconstruction: the paper's prose was available, but not its equations. Migration and
    elitism follow Simon's BBO (2008) and the step follows Mirjalili's SCA (2016). The threshold of
    0.5 is ours. The prose seems to put the weight of 0.9 on the size; here it is on the error, as
    the paper's results require. The step vanishes only at 0, so the search drifts towards small
    subsets, and towards the origin of a real problem.

    Args:
        a: The step's first amplitude; it falls linearly to 0.
        r3_max: The upper bound of the random weight on the best position (2 in SCA).
        n_elites: How many of the best habitats survive each generation.

    Example:
        >>> minimize(get_problem("sphere"), IBBO(), seed=1).F  # doctest: +SKIP
    """

    default_termination: ClassVar = ("n_gen", 101)

    weight: float = 0.9
    a: float = 2.0
    r3_max: float = 1.0

    def check(self) -> None:
        super().check()
        self.require("a", 0)
        self.require("r3_max", 0)

    def mutate(self, y: np.ndarray) -> np.ndarray:
        r1 = self.a * (1 - self.progress)
        return sine_cosine_step(y, self.best.X, r1, self.r3_max, self.rng)
