"""pymoo's own MOEA/D, NSGA-III, SPEA2 and SMS-EMOA, set up for masks."""

from typing import Any, ClassVar

import numpy as np
from pymoo.algorithms.moo import moead, nsga3, sms, spea2
from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.operators.selection.rnd import RandomSelection
from pymoo.operators.selection.tournament import TournamentSelection

from pymoo_fs.algorithms.core.adapter import FrontWrapper
from pymoo_fs.algorithms.core.base import Members
from pymoo_fs.algorithms.core.operators import MaskDuplicateElimination, SubsetRepair
from pymoo_fs.algorithms.core.pareto import dominates


def dominant_of_each_pair(pop: Population, pairs: np.ndarray, **kwargs: Any) -> np.ndarray:
    """SMS-EMOA's tournament, or else the first drawn. pymoo's own comparison cannot be pickled."""
    first, second = pairs.T
    return np.where(dominates(pop.get("F"))[second, first, None], pairs[:, 1:], pairs[:, :1])


class _ChildByChild(moead.ParallelMOEAD):
    """Keeps a generation open until as many children as members have been placed."""

    def _advance(self, infills: Population | None = None, **kwargs: Any) -> bool:
        super()._advance(infills, **kwargs)
        return self.evaluator.n_eval % self.pop_size == 0


class StockFront(FrontWrapper):
    """A start from fair bits, two-point crossover and bit flips at the rate 1 / D.

    A generation costs `pop_size` evaluations. `weight` only defines `result.best`. For other
    operators, give pymoo's algorithm to `MultiObjective`.
    """

    default_termination: ClassVar = ("n_gen", 101)

    pop_size: int = 100

    def directions(self) -> np.ndarray:
        """Evenly spaced weights on the two objectives, one pair for each member."""
        return np.linspace([0, 1], [1, 0], self.pop_size)

    def operators(self) -> dict[str, Any]:
        return {
            "sampling": BinaryRandomSampling(),
            "crossover": TwoPointCrossover(),
            "mutation": BitflipMutation(),
            "repair": SubsetRepair(),
        }

    def without_repeats(self, kind: type, **settings: Any) -> Algorithm:
        """An algorithm that breeds again in place of a repeated mask, if new ones are to be had."""
        is_roomy = self.problem.space.count(4 * self.pop_size) == 4 * self.pop_size
        return kind(
            pop_size=self.pop_size,
            eliminate_duplicates=MaskDuplicateElimination() if is_roomy else False,
            **self.operators(),
            **settings,
        )


class MOEAD(StockFront):
    """MOEA/D: each member minimises its own Tchebycheff weighting, and mates with its neighbours.

    Zhang and Li (2007), doi:10.1109/TEVC.2007.892759. Each child is scored and placed before the
    next is bred. This is pymoo's `ParallelMOEAD` with one child at a time, since its `MOEAD` cannot
    be pickled; so a child's subproblem is drawn with replacement.

    Args:
        n_neighbors: The size of a neighbourhood.
    """

    n_neighbors: int = 20

    def check(self) -> None:
        self.require("n_neighbors", 2, whole=True)

    def build(self) -> Algorithm:
        settings = {"n_neighbors": self.n_neighbors, "n_offsprings": 1}
        return _ChildByChild(self.directions(), **settings, **self.operators())


class NSGA3(StockFront):
    """NSGA-III: whole fronts survive, then the members nearest to the least crowded directions.

    Deb and Jain (2014), doi:10.1109/TEVC.2013.2281535. Parents are drawn at random, which is what
    pymoo's tournament does without constraints; that cannot be pickled.
    """

    def build(self) -> Algorithm:
        return self.without_repeats(
            nsga3.NSGA3, ref_dirs=self.directions(), selection=RandomSelection()
        )


class RealNSGA3(StockFront):
    """NSGA-III on real genes, with pymoo's simulated binary crossover and polynomial mutation.

    It stands in for MMFS (Dong et al. 2020, doi:10.1016/j.knosys.2020.106456), which adds two
    archives and operators of its own that nothing available specifies.

    Args:
        threshold: A gene above it selects its feature.
    """

    threshold: float = 0.5

    def check(self) -> None:
        self.require("threshold", 0, 1)

    def build(self) -> Algorithm:
        return nsga3.NSGA3(
            self.directions(), selection=RandomSelection(), eliminate_duplicates=False
        )

    def ask_inner(self) -> np.ndarray:
        return super().ask_inner() > self.threshold

    def told(self, batch: Members) -> dict[str, np.ndarray]:
        return super().told(batch) | {"X": self.asked.get("X")}


class SPEA2(StockFront):
    """SPEA2: members survive by the strength of those that dominate them, then by isolation.

    Zitzler, Laumanns and Thiele, TIK-Report 103 (2001). pymoo's scaling by the population's range
    is off, since it fails when all members have one size; the objectives are on one scale already.
    """

    def build(self) -> Algorithm:
        return self.without_repeats(spea2.SPEA2, survival=spea2.SPEA2Survival(normalize=False))


class SMSEMOA(StockFront):
    """SMS-EMOA: whole fronts survive, then the members that add the most hypervolume.

    Beume, Naujoks and Emmerich (2007), doi:10.1016/j.ejor.2006.08.008. pymoo breeds a population of
    children at a time, where the paper breeds one.
    """

    def build(self) -> Algorithm:
        return self.without_repeats(
            sms.SMSEMOA, selection=TournamentSelection(dominant_of_each_pair)
        )
