"""pymoo's own PSO, GA and DE. Their modules are slow to import, so `build` imports them."""

from typing import Any, ClassVar

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population

from pymoo_fs.algorithms.core.adapter import Wrapper
from pymoo_fs.algorithms.core.operators import MaskDuplicateElimination


def fitter_of_each_pair(pop: Population, pairs: np.ndarray, **kwargs: Any) -> np.ndarray:
    """The binary tournament. pymoo's own comparison cannot be pickled."""
    f = pop.get("F")[pairs, 0]
    return np.take_along_axis(pairs, f.argmin(axis=1, keepdims=True), axis=1)


class PSO(Wrapper):
    """Particle swarm optimisation: velocities are drawn to the personal and the global best.

    Kennedy and Eberhart (1995), doi:10.1109/ICNN.1995.488968. This is pymoo's, without its
    adaptation of the parameters and its mutation of the best particle. A generation costs
    `pop_size` evaluations.

    Args:
        w_start, w_end: The inertia, which moves linearly from one to the other.
        c1, c2: The pulls of the personal and the global best.
        v_max: The largest step, as a share of the range.
    """

    w_start: float = 0.9
    w_end: float = 0.4
    c1: float = 2.0
    c2: float = 2.0
    v_max: float = 0.2

    def check(self) -> None:
        for name in ("w_start", "w_end", "c1", "c2", "v_max"):
            self.require(name, 0)

    def build(self) -> Algorithm:
        from pymoo.algorithms.soo.nonconvex import pso

        return pso.PSO(
            pop_size=self.pop_size,
            c1=self.c1,
            c2=self.c2,
            max_velocity_rate=self.v_max,
            adaptive=False,
            pertube_best=False,
        )

    def ask_inner(self) -> np.ndarray:
        self.inner.w = self.w_start + (self.w_end - self.w_start) * self.progress
        return super().ask_inner()


class GA(Wrapper):
    """pymoo's binary genetic algorithm: tournaments, one-point crossover, bit flips, elitism.

    Holland, Adaptation in Natural and Artificial Systems (1975). A generation costs `pop_size`
    evaluations.

    Args:
        crossover_rate: The chance that two parents are crossed.
        mutation_rate: The chance that a bit flips; None is 1 / D.
    """

    is_binary: ClassVar = True

    crossover_rate: float = 0.9
    mutation_rate: float | None = None

    def check(self) -> None:
        self.require("crossover_rate", 0, 1)
        if self.mutation_rate is not None:
            self.require("mutation_rate", 0, 1)

    def build(self) -> Algorithm:
        from pymoo.algorithms.soo.nonconvex.ga import BGA
        from pymoo.operators.crossover.pntx import SinglePointCrossover
        from pymoo.operators.mutation.bitflip import BitflipMutation
        from pymoo.operators.selection.tournament import TournamentSelection

        return BGA(
            pop_size=self.pop_size,
            selection=TournamentSelection(fitter_of_each_pair),
            crossover=SinglePointCrossover(prob=self.crossover_rate * (self.problem.n_var > 1)),
            mutation=BitflipMutation(prob_var=self.mutation_rate),
            eliminate_duplicates=MaskDuplicateElimination(),
        )


class DE(Wrapper):
    """Differential evolution, rand/1/bin: pymoo's, without its extra polynomial mutation.

    Storn and Price, Journal of Global Optimization (1997). A generation costs `pop_size`
    evaluations.

    Args:
        F: The weight of the difference of two members.
        CR: The chance that a coordinate comes from the donor.
    """

    min_pop_size: ClassVar = 4

    F: float = 0.5
    CR: float = 0.9

    def check(self) -> None:
        self.require("F", 0, 2)
        self.require("CR", 0, 1)

    def build(self) -> Algorithm:
        from pymoo.algorithms.soo.nonconvex import de

        return de.DE(
            pop_size=self.pop_size, variant="DE/rand/1/bin", F=self.F, CR=self.CR, prob_mut=0.0
        )
