"""pymoo's own algorithms under this package's budget, repair and front."""

import copy
import warnings
from functools import partial
from typing import ClassVar

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.termination import Termination
from pymoo.termination import get_termination
from pymoo.termination.default import DefaultTermination

from pymoo_fs.algorithms.core.base import Members, Phase, Search, state
from pymoo_fs.algorithms.core.budget import limits_of


def _keep_cma_off_global_state(algorithm: Algorithm, rng: np.random.Generator) -> None:
    """pymoo hands its seed to the cma package, which would seed NumPy's global generator."""
    for options in (getattr(algorithm, name, None) for name in ("options", "opts")):
        if isinstance(options, dict) and options.get("seed") is rng:
            options.update(seed=np.nan, randn=partial(_randn, rng))


def _randn(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return rng.standard_normal(shape)


class Wrapper(Search):
    """Drives the pymoo algorithm that `build` makes through ask and tell.

    A generation is that algorithm's own, however many times it asks, as MOEA/D does for each child.
    """

    inner: Algorithm = state()
    asked: Population = state()  # what it waits to be told of

    def build(self) -> Algorithm:
        """A new pymoo algorithm."""
        raise NotImplementedError

    def view(self) -> Problem:
        """The problem as that algorithm sees it: the weighted fitness, within the bounds."""
        return Problem(n_var=self.problem.n_var, n_obj=1, xl=self.low, xu=self.high)

    def start(self) -> np.ndarray:
        self.inner = self.build()
        own = self.inner.termination
        # pymoo's generic default would restart a population after a few stale generations.
        stop = self._budget() if own is None or isinstance(own, DefaultTermination) else own
        self.inner.setup(self.view(), termination=stop, seed=self.rng)
        _keep_cma_off_global_state(self.inner, self.rng)
        return self.ask_inner()

    def _budget(self) -> Termination:
        """A limit no earlier than the run's own, for algorithms that plan by it, as RVEA does."""
        limits = limits_of(self.termination)
        if limits.generations < np.inf:
            return get_termination("n_gen", limits.generations)
        return get_termination("n_eval", min(limits.evaluations, 10**9))

    def begin(self, batch: Members) -> None:
        self.tell_inner(batch)

    def phases(self) -> list[Phase]:
        return [Phase(self.ask_inner, self.tell_inner)]

    def ask_inner(self) -> np.ndarray:
        self.asked = self.inner.ask() if self.inner.has_next() else None
        if self.asked is None:  # it has converged or run out of new offspring
            return self.start()
        X = np.atleast_2d(self.asked.get("X"))
        if X.dtype == bool and not self.on_subsets:
            name = type(self.inner).__name__
            raise ValueError(f"{name} searches masks, so it needs a FeatureSelectionProblem")
        return X

    def told(self, batch: Members) -> dict[str, np.ndarray]:
        """What the individuals that it asked for are given."""
        return {"X": batch.X, "F": batch.fitness[:, None], "mask": batch.masks, "own": batch.F}

    def _population(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Its survivors, if they are all individuals that it was told of."""
        pop = self.inner.pop
        if pop is None or not len(pop) or any(member.get("mask") is None for member in pop):
            return super()._population()
        return pop.get("mask", "own")

    def tell_inner(self, batch: Members) -> None:
        asked = self.asked if isinstance(self.asked, Population) else [self.asked]
        for name, values in self.told(batch).items():
            for individual, value in zip(asked, values.copy(), strict=True):
                individual.set(name, value)
        for individual in asked:
            individual.evaluated.update("FGH")
        self.inner.evaluator.n_eval += len(batch)
        generation = self.inner.n_gen
        with warnings.catch_warnings():  # NSGA-III and SPEA2 would silence all warnings for good
            self.inner.tell(infills=self.asked)
        self.members = batch
        if self.inner.n_gen == generation:
            self._phases += self.phases()


class FrontWrapper(Wrapper):
    """Shows a multi-objective algorithm both objectives, on the scale of the indicators.

    Beside a count, the error would weigh next to nothing in a decomposition or a distance.
    """

    is_binary: ClassVar = True

    def view(self) -> Problem:
        return self.problem

    def told(self, batch: Members) -> dict[str, np.ndarray]:
        return super().told(batch) | {"F": batch.F / self.problem.objective_scale}


class SingleObjective(Wrapper):
    """Any single-objective pymoo algorithm, real or binary, steering by the weighted fitness.

    If it stops before the budget is spent, as a converged local search does, it starts again.
    Seeding and pickling work as far as they do for the algorithm itself.

    Args:
        algorithm: The pymoo algorithm, which is copied. Its own population size holds.

    Example:
        >>> from pymoo.algorithms.soo.nonconvex.es import ES
        >>> search = SingleObjective(algorithm=ES(n_offsprings=20))
    """

    algorithm: Algorithm

    def check(self) -> None:
        if not isinstance(self.algorithm, Algorithm):
            raise ValueError(
                f"algorithm must be a pymoo algorithm such as ES(), not {self.algorithm!r}"
            )

    def build(self) -> Algorithm:
        return copy.deepcopy(self.algorithm)


class MultiObjective(FrontWrapper, SingleObjective):
    """Any multi-objective pymoo algorithm. It sees the error and the share of all features.

    Args:
        algorithm: The pymoo algorithm, which is copied. Its own population size holds.
    """


def as_search(algorithm: Algorithm) -> Search:
    """A copy of an algorithm; pymoo's own are wrapped."""
    if isinstance(algorithm, Search):
        return copy.deepcopy(algorithm)
    is_single = any(".algorithms.soo." in kind.__module__ for kind in type(algorithm).__mro__)
    return (SingleObjective if is_single else MultiObjective)(algorithm=algorithm)
