"""pymoo's NSGA-II, set up for feature subsets."""

from typing import Any, ClassVar

import numpy as np
from pymoo.core.problem import Problem
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation

from pymoo_fs.algorithms.core.adapter import Wrapper
from pymoo_fs.algorithms.core.base import Members
from pymoo_fs.algorithms.core.operators import (
    MaskDuplicateElimination,
    SparseSampling,
    SubsetRepair,
)


class SubsetNSGA2(Wrapper):
    """NSGA-II with two-point crossover, bit flips at the rate 1 / D and a sparse start.

    Deb et al. (2002), doi:10.1109/4235.996017. A generation costs `pop_size` evaluations. The run
    ends early if the population holds every allowed subset.
    """

    is_binary: ClassVar = True
    default_termination: ClassVar = ("n_gen", 101)

    pop_size: int = 100

    def view(self) -> Problem:
        return self.problem

    def build(self) -> Any:
        from pymoo.algorithms.moo.nsga2 import NSGA2  # slow to import

        algorithm = NSGA2(
            pop_size=self.pop_size,
            sampling=SparseSampling(),
            crossover=TwoPointCrossover() if self.problem.n_var > 2 else UniformCrossover(),
            mutation=BitflipMutation(),
            repair=SubsetRepair(),
            eliminate_duplicates=MaskDuplicateElimination(),
        )
        if self.problem.space.count() < 4 * self.pop_size:
            algorithm.mating.n_max_iterations = 2  # retries cannot find a full set of new masks
        return algorithm

    def tell_inner(self, batch: Members) -> None:
        super().tell_inner(batch)
        if len(self.inner.pop) == self.problem.space.count(self.pop_size + 1):
            self.finish()

    def _population(self) -> tuple[np.ndarray, np.ndarray] | None:
        return self.inner.pop.get("X", "F") if len(self.inner.pop) else None
