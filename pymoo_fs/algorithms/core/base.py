"""The base class of every algorithm: what a search sees and the steps that most of them share."""

import warnings
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from pymoo.core.problem import Problem
from pymoo.core.result import Result

from pymoo_fs.algorithms.core.ledger import Subset
from pymoo_fs.algorithms.core.lifecycle import Batch, Phase, PhasedAlgorithm, state
from pymoo_fs.algorithms.core.members import Members
from pymoo_fs.indicators import WEIGHT, weighted_fitness
from pymoo_fs.messages import Notice
from pymoo_fs.problems import FeatureSelectionProblem

__all__ = ["Members", "Phase", "Search", "is_test_function", "state"]


def is_test_function(problem: Problem) -> bool:
    """Whether a real problem has one objective, finite bounds and no constraints."""
    is_bounded = problem.has_bounds() and np.isfinite(problem.bounds()).all()
    return bool(is_bounded and problem.n_obj == 1 and not problem.has_constraints())


class Search(PhasedAlgorithm):
    """A search over feature subsets. A subclass declares its parameters and its `phases`.

    It proposes either boolean masks or real positions, which are clipped to [0, 1] and select a
    feature where they exceed 0.5. Masks are repaired to the problem's limits. The result is the
    front of everything evaluated, and `result.best` is its fittest subset. On a real problem,
    positions are that problem's own points.

    Args:
        pop_size: The number of members.
        weight: The error's share of the fitness; the relative size has the rest.
        patience: Stop after this many generations in which the front did not change.
        termination, seed, verbose, callback, ...: As for any pymoo algorithm.

    Attributes:
        members: The population.
        best: The fittest member ever evaluated.
        progress: From 0 to 1: t / T under `n_gen`, else the share of the budget that was spent
            when the generation began.
        low, high: The bounds of a position.
        on_subsets: Whether the problem is a `FeatureSelectionProblem`, and not a real one.
        rng: The only source of random numbers.
        movers: The members that the current proposal is for; all, unless `propose` sets it.
    """

    is_binary: ClassVar[bool] = False  # a search that moves masks refuses real problems
    min_pop_size: ClassVar[int] = 2

    pop_size: int = 20
    weight: float = WEIGHT

    members: Members = state()
    best: Members = state()
    movers: np.ndarray = state()
    low: float | np.ndarray = state()
    high: float | np.ndarray = state()
    rng: np.random.Generator = state()
    on_subsets: bool = state()
    _has_begun: bool = state()

    def __post_init__(self) -> None:
        super().__post_init__()
        self.low, self.high = 0.0, 1.0
        self._check_all()

    def check(self) -> None:
        """Validate the subclass's parameters, with `require` and `require_one_of`."""

    def start(self) -> np.ndarray:
        """The first positions."""
        return self.anywhere((self.pop_size, self.problem.n_var))

    def begin(self, batch: Members) -> None:
        """Take the evaluated first positions, and set up any further state."""
        self.members = batch

    def phases(self) -> Sequence[Phase]:
        """The batches of one generation, in order. An empty proposal is skipped."""
        raise NotImplementedError

    def replace(self, batch: Members) -> None:
        """Each mover takes its new position."""
        self.members[self.movers] = batch

    def keep_better(self, batch: Members) -> None:
        """Each mover takes its new position if that is strictly fitter."""
        is_better = batch.fitness < self.members.fitness[self.movers]
        if is_better.any():
            self.members[self.movers[is_better]] = batch[is_better]

    def others(self, count: int, rows: np.ndarray | None = None) -> np.ndarray:
        """For each member, or each of `rows`, `count` distinct other members: [count, member]."""
        n = len(self.members)
        rows = np.arange(n) if rows is None else rows
        return (rows + 1 + self.rng.random((n - 1, len(rows))).argsort(axis=0)[:count]) % n

    def anywhere(self, shape: tuple[int, ...]) -> np.ndarray:
        """Positions drawn uniformly within the bounds."""
        return self.low + (self.high - self.low) * self.rng.random(shape)

    def fair_bits(self) -> np.ndarray:
        """A population of masks in which every bit is a coin toss."""
        return self.rng.random((self.pop_size, self.problem.n_var)) < 0.5

    def require(self, name: str, low: float, high: float = np.inf, *, whole: bool = False) -> None:
        """Refuse a parameter outside [low, high]."""
        value = getattr(self, name)
        if not (isinstance(value, Integral if whole else Real) and low <= value <= high):  # type: ignore[operator]
            kind = "a whole number" if whole else "a number"
            span = f"of at least {low}" if high == np.inf else f"from {low} to {high}"
            raise ValueError(f"{name} must be {kind} {span}, not {value!r}")

    def require_one_of(self, name: str, options: Iterable[object]) -> None:
        """Refuse a parameter that is not among `options`."""
        if (value := getattr(self, name)) not in list(options):
            raise ValueError(
                f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}"
            )

    def _check_all(self) -> None:
        self.require("pop_size", self.min_pop_size, whole=True)
        self.require("weight", 0, 1)
        if self.patience is not None:
            self.require("patience", 1, whole=True)
        self.check()

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        self._check_all()  # minimize may have overwritten parameters
        self.on_subsets = isinstance(problem, FeatureSelectionProblem)
        name = type(self).__name__
        if not self.on_subsets:
            if self.is_binary:
                raise ValueError(f"{name} searches masks, so it needs a FeatureSelectionProblem")
            if not is_test_function(problem):
                raise ValueError(
                    f"{name} needs a FeatureSelectionProblem, or a real problem with finite "
                    "bounds, one objective and no constraints"
                )
            self.low, self.high = np.array(problem.bounds(), float)
        self.rng, self._has_begun = self.random_state, False

    def _generation(self) -> Sequence[Phase]:
        return self.phases() if self._has_begun else [Phase(self.start, self._begin)]

    def _begin(self, batch: Members) -> None:
        self.members, self._has_begun = batch, True
        self.begin(batch)

    def _enter(self, phase: Phase) -> np.ndarray:
        self.movers = np.arange(len(self.members) if self._has_begun else 0)
        if (X := phase.propose()) is None:
            raise TypeError(f"{phase.propose.__qualname__} returned None, and not positions")
        return X

    def _prepare(self, X: np.ndarray) -> Batch:
        if X.dtype == bool:
            masks = self.problem.space.repair(X, self.rng)
            return Batch(masks.copy(), masks)
        X = X.clip(self.low, self.high)
        if np.isnan(X.min()):
            text = "{} proposed positions that are NaN; look for 0 / 0 or inf - inf in its moves."
            warnings.warn(Notice(text, type(self).__name__), stacklevel=1)
        return Batch(
            X, self.problem.space.repair(X > 0.5, self.rng) if self.on_subsets else X.copy()
        )

    def _evaluate(self, points: np.ndarray) -> np.ndarray:
        return self.problem.evaluate(points)

    def _assess(self, batch: Batch, F: np.ndarray) -> tuple[Members, np.ndarray]:
        if self.on_subsets:
            fitness = weighted_fitness(F, self.problem, self.weight)
            valid = self.problem.is_valid(F)
        else:
            fitness, valid = np.fmin(F[:, 0], np.inf), ~np.isnan(F[:, 0])
        members, fittest = Members(batch.X, batch.points, F, fitness), fitness.argmin()
        if not self.ledger.n_eval or fitness[fittest] < self.best.fitness:
            self.best = members[fittest]
        return members, valid

    def _population(self) -> tuple[np.ndarray, np.ndarray] | None:
        return (self.members.masks, self.members.F) if self._has_begun else None

    def result(self) -> Result:
        result = super().result()
        if self.on_subsets and self.ledger.n_eval:
            if not len(self.ledger.F):
                cause = self.problem.scorer.failure
                raise cause or ValueError("no subset had a finite score; check scoring and y")
            fitness = weighted_fitness(result.F, self.problem, self.weight)
            row = fitness.argmin()
            error, size = result.F[row, 0].item(), self.problem.space.sizes(result.X)[row].item()
            result.best = Subset(result.X[row], error, size, float(fitness[row]))
        return result
