"""NSGA-II on masks, with a sparse start or the textbook's."""

from typing import Any, ClassVar

import numpy as np
from pymoo.core.crossover import Crossover
from pymoo.core.mutation import Mutation
from pymoo.core.population import Population
from pymoo.core.sampling import Sampling
from pymoo.operators.sampling.rnd import BinaryRandomSampling

from pymoo_fs.algorithms.core.base import Members, Phase
from pymoo_fs.algorithms.core.bits import exchange, flip, segments
from pymoo_fs.algorithms.core.evolution import Evolution
from pymoo_fs.algorithms.core.operators import SparseSampling
from pymoo_fs.algorithms.core.pareto import first_occurrences
from pymoo_fs.scoring.cache import mask_keys

_CROSSOVER_RATE = 0.9
_MAX_BROODS = 10  # bred in a generation, to find children that are no members yet
_OPERATORS = {"sampling": Sampling, "crossover": Crossover, "mutation": Mutation}


class SubsetNSGA2(Evolution):
    """NSGA-II with a sparse start, which on wide tables matters more than anything it does later.

    Deb et al. (2002), doi:10.1109/4235.996017. It runs on arrays and selects as pymoo's does.
    Children that repeat a member or each other are bred again, so a generation costs `pop_size`
    evaluations. The run ends early if the population holds every allowed subset.

    Args:
        sampling: A pymoo sampling. None draws masks with log-uniform sizes.
        crossover: A pymoo crossover. None is two-point crossover of nine pairs in ten.
        mutation: A pymoo mutation. None flips bits at the rate 1 / D.

    Example:
        >>> from pymoo.operators.crossover.ux import UniformCrossover
        >>> search = SubsetNSGA2(crossover=UniformCrossover())
    """

    default_termination: ClassVar = ("n_gen", 101)
    default_sampling: ClassVar[type[Sampling]] = SparseSampling

    pop_size: int = 100
    sampling: Sampling | None = None
    crossover: Crossover | None = None
    mutation: Mutation | None = None

    def check(self) -> None:
        for name, kind in _OPERATORS.items():
            if not isinstance(operator := getattr(self, name), kind | None):
                raise ValueError(f"{name} must be an instance of a pymoo {name}, not {operator!r}")

    def start(self) -> np.ndarray:
        return self.distinct(self.apply(self.sampling or self.default_sampling(), self.pop_size))

    def begin(self, batch: Members) -> None:
        self.select(batch[:0])

    def phases(self) -> list[Phase]:
        return [Phase(self.breed, self.select)]

    def apply(self, operator: Sampling | Crossover | Mutation, *arguments: Any) -> np.ndarray:
        """The masks that a pymoo operator makes."""
        X = operator(self.problem, *arguments, random_state=self.rng, algorithm=self).get("X")
        if X.dtype != bool and not np.isin(X, (0, 1)).all():
            raise ValueError(f"{operator.name} must make masks; use a binary operator")
        return X.astype(bool)

    def cross(self, count: int) -> np.ndarray:
        if (operator := self.crossover) is not None:
            matings = self.tournaments((-(-count // operator.n_offsprings), operator.n_parents))
            return self.apply(operator, Population.new(X=self.members.X, F=self.members.F)[matings])
        first, second = self.parents(self.members, count)
        between = segments(first.shape, self.rng)
        crosses = self.rng.random((len(first), 1)) < _CROSSOVER_RATE
        return exchange(first, second, between & crosses)

    def mutate(self, x: np.ndarray) -> np.ndarray:
        if self.mutation is not None:
            return self.apply(self.mutation, Population.new(X=x))
        return flip(x, min(0.5, 1 / x.shape[1]), self.rng)

    def breed(self) -> np.ndarray:
        known = set(mask_keys(self.members.X))
        children: dict[bytes, np.ndarray] = {}
        for _ in range(_MAX_BROODS):
            brood = self.problem.space.repair(self.mutate(self.cross(self.pop_size)), self.rng)
            keyed = zip(mask_keys(brood), brood, strict=True)
            children |= {key: mask for key, mask in keyed if key not in known}
            if len(children) >= self.pop_size:
                break
        return np.array(list(children.values()) or brood)[: self.pop_size]

    def select(self, batch: Members) -> None:
        pool = self.members + batch
        self.survive(pool, first_occurrences(pool.X))
        if len(self.members) == self.problem.space.count(self.pop_size + 1):
            self.finish()


class TextbookNSGA2(SubsetNSGA2):
    """NSGA-II as papers compare with it: without `sampling`, every first bit is a coin toss."""

    default_sampling: ClassVar = BinaryRandomSampling
