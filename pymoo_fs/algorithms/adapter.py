"""pymoo's own algorithms under this package's budget, repair and front."""

import copy
from typing import Any

import numpy as np
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.termination import NoTermination

from pymoo_fs.algorithms.base import Members, Phase, Search


class Wrapper(Search):
    """Drives the pymoo algorithm that `build` makes through ask and tell."""

    def build(self) -> Any:
        """A new pymoo algorithm."""
        raise NotImplementedError

    def view(self) -> Problem:
        """The problem as that algorithm sees it: the weighted fitness on [0, 1]^D."""
        return Problem(n_var=self.problem.n_var, n_obj=1, xl=0.0, xu=1.0)

    def start(self) -> np.ndarray:
        self.inner = self.build()
        self.inner.setup(self.view(), termination=NoTermination(), seed=self.rng)
        return self.ask_inner()

    def begin(self, batch: Members) -> None:
        self.tell_inner(batch)

    def phases(self) -> list[Phase]:
        return [Phase(self.ask_inner, self.tell_inner)]

    def ask_inner(self) -> np.ndarray:
        self.asked = self.inner.ask()
        if self.asked is None:  # it has converged or run out of new offspring
            return self.start()
        return np.atleast_2d(self.asked.get("X"))

    def tell_inner(self, batch: Members) -> None:
        F = batch.F if self.inner.problem.n_obj == 2 else batch.fitness[:, None]
        asked = self.asked if isinstance(self.asked, Population) else [self.asked]
        for individual, x, f in zip(asked, batch.X, F, strict=True):
            individual.X, individual.F = x.copy(), f.copy()
            individual.evaluated.update("FGH")
        self.inner.evaluator.n_eval += len(batch)
        self.inner.tell(infills=self.asked)
        self.members = batch


class SingleObjective(Wrapper):
    """Any single-objective pymoo algorithm, real or binary, steering by the weighted fitness.

    If it stops before the budget is spent, it starts again.

    Args:
        algorithm: The pymoo algorithm, which is copied. Its own population size holds.

    Example:
        >>> from pymoo.algorithms.soo.nonconvex.es import ES
        >>> search = SingleObjective(algorithm=ES(n_offsprings=20))
    """

    algorithm: Any

    def build(self) -> Any:
        return copy.deepcopy(self.algorithm)
