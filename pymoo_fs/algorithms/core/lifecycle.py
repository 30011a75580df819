"""pymoo's life cycle, run on arrays: setup, ask and tell, generations, termination, the result."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple, Self, dataclass_transform

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.evaluator import Evaluator
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.result import Result
from pymoo.util.archive import Archive
from pymoo.util.display.display import Display
from pymoo.util.display.output import Output
from pymoo.util.misc import termination_from_tuple

from pymoo_fs.algorithms.core.budget import Limits, limits_of
from pymoo_fs.algorithms.core.ledger import Ledger
from pymoo_fs.algorithms.core.output import SearchOutput

_SLICE_SECONDS = 1.0
_PYMOO_OPTIONS = (
    *("termination", "seed", "verbose", "callback", "save_history"),
    *("output", "display", "evaluator", "archive", "return_least_infeasible"),
)


class Phase(NamedTuple):
    """One batch of a generation: `propose` gives positions, and `accept` gets them evaluated."""

    propose: Callable[[], np.ndarray]
    accept: Callable[[Any], None] | None = None


class Batch(NamedTuple):
    """Positions that wait for their objectives, and the points to evaluate for them."""

    X: np.ndarray
    points: np.ndarray


def state(*, init: Literal[False] = False) -> Any:
    """Marks an attribute that a run sets, and that is no parameter."""
    return field(init=init, repr=False)


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field, state))
class Parameterised:
    """Makes the annotated attributes of every subclass its keyword-only parameters."""

    def __init_subclass__(cls) -> None:
        dataclass(cls, kw_only=True, eq=False)  # type: ignore[call-overload]


class PhasedAlgorithm(Parameterised, Algorithm):
    """A pymoo algorithm whose generations are sequences of phases, under an exact budget.

    `Population` objects cost more than a fast evaluation, so they are built only on request.
    """

    default_termination: ClassVar[tuple[str, int]] = ("n_eval", 2000)

    patience: int | None = field(default=None, repr=False)
    termination: Any = field(default=None, repr=False)
    seed: int | np.random.Generator | None = field(default=None, repr=False)
    verbose: bool = field(default=False, repr=False)
    callback: Callable[[Algorithm], object] | None = field(default=None, repr=False)
    save_history: bool = field(default=False, repr=False)
    output: Output = field(default_factory=SearchOutput, repr=False)
    display: Display | None = field(default=None, repr=False)
    evaluator: Evaluator = field(default=None, repr=False)
    archive: Archive | None = field(default=None, repr=False)
    return_least_infeasible: bool = field(default=False, repr=False)

    ledger: Ledger = state()
    progress: float = state()
    _phases: list[Phase] = state()  # those left of the generation
    _waiting: Batch | None = state()
    _last: tuple[np.ndarray, np.ndarray] | None = state()  # the latest points and objectives
    _done: list[np.ndarray] = state()  # the objectives of the waiting batch so far
    _slice: int = state()  # how many points to evaluate at a time
    _is_cut: bool = state()  # whether the waiting batch is only part of a proposal
    _improved_in: int = state()  # the generation that last changed the front

    def __post_init__(self) -> None:
        Algorithm.__init__(self, **{name: getattr(self, name) for name in _PYMOO_OPTIONS})

    def _generation(self) -> Sequence[Phase]:
        """The phases of the coming generation."""
        raise NotImplementedError

    def _enter(self, phase: Phase) -> np.ndarray:
        """The phase's proposal."""
        raise NotImplementedError

    def _prepare(self, X: np.ndarray) -> Batch:
        raise NotImplementedError

    def _evaluate(self, points: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _assess(self, batch: Batch, F: np.ndarray) -> tuple[Any, np.ndarray]:
        """What `accept` receives, and which rows may enter the front."""
        raise NotImplementedError

    def _population(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The current members' points and objectives."""
        raise NotImplementedError

    def setup(
        self, problem: Problem, verbose: bool = False, progress: bool = False, **options: Any
    ) -> Self:
        if unknown := sorted(options.keys() - vars(self).keys()):
            raise TypeError(f"{type(self).__name__} has no option {unknown[0]!r}")
        given = options.pop("termination", None) or self.termination or self.default_termination
        self.termination = termination_from_tuple(given)
        if min(limits_of(self.termination)) <= 0:
            raise ValueError("termination must allow at least one evaluation, generation or moment")
        self.ledger = Ledger(problem.n_var, problem.n_obj)
        self.progress = 0.0
        self._phases = []
        self._waiting = None
        self._last = None
        self._done = []
        self._slice, self._is_cut = 1, False
        self._improved_in = 1
        super().setup(problem, verbose=verbose or self.verbose, progress=progress, **options)
        self.evaluator.n_eval = 0
        return self

    @property
    def limits(self) -> Limits:
        """The run's hard limits; the algorithm's default budget if its termination has none."""
        limits = limits_of(self.termination)
        return (
            limits_of(termination_from_tuple(self.default_termination))
            if limits == Limits()
            else limits
        )

    @property
    def remaining(self) -> float:
        """The evaluations left in the budget; infinity if it does not count them."""
        return limits_of(self.termination).evaluations - self.ledger.n_eval

    @property
    def completed_generations(self) -> int:
        """Neither the start counts, nor a last generation that the budget cut short."""
        was_cut = self._is_cut or bool(self._phases)
        return max(self.n_gen - 2 - was_cut, 0)

    def finish(self) -> None:
        """End the run with this generation."""
        self.termination.terminate()

    def has_next(self) -> bool:
        return not (self.termination.force_termination or self.termination.has_terminated())

    def next(self) -> None:
        evaluator = self.evaluator
        if type(evaluator) is not Evaluator or evaluator.callback or self.archive is not None:
            super().next()  # these want to see a Population
            return
        if self.start_time is None:
            self._initialize()
        if (batch := self._next_batch()) is not None:
            self._evaluate_in_slices(batch.points)
        if self._advance_with(self._take_done()):
            self._close_generation()

    def stop(self) -> None:
        """End the run now, as after Ctrl-C, keeping what is scored of the batch under way."""
        self.finish()
        self._advance_with(self._take_done())

    def _evaluate_in_slices(self, points: np.ndarray) -> None:
        """A slice takes about a second, so a slow model loses little to a deadline or Ctrl-C."""
        deadline = self.start_time + limits_of(self.termination).seconds
        while (done := sum(map(len, self._done))) < len(points):
            start, rows = time.time(), points[done : done + self._slice]
            self._done.append(self._evaluate(rows))
            pace = max(time.time() - start, 1e-6) / len(rows)
            self._slice = int(min(_SLICE_SECONDS / pace + 1, 8 * self._slice, 2**20))
            if time.time() >= deadline:
                self.finish()
                return

    def _take_done(self) -> np.ndarray | None:
        """The objectives so far of the waiting batch, which is cut to match."""
        slices, self._done = self._done, []
        if not slices or self._waiting is None:
            return None
        F = np.concatenate(slices)
        if len(F) < len(self._waiting.X):
            self._waiting, self._is_cut = Batch(*(a[: len(F)] for a in self._waiting)), True
        return F

    def _close_generation(self) -> None:
        self.is_initialized = True
        self._post_advance()
        if not self.has_next():
            self.finalize()

    def _next_batch(self) -> Batch | None:
        if self._waiting is None:
            seconds = time.time() - self.start_time
            self.progress = self.limits.fraction(self.ledger.n_eval, self.n_gen, seconds)
            self._phases = list(self._generation())
            self._propose()
        return self._waiting

    def _propose(self) -> None:
        """Go on to the generation's next phase that has something to evaluate."""
        while self._phases:
            X = self._enter(self._phases[0])
            if len(X):
                self._is_cut = len(X) > self.remaining
                self._waiting = self._prepare(
                    X[: int(np.ceil(self.remaining))] if self._is_cut else X
                )
                return
            self._phases.pop(0)

    def _advance_with(self, F: np.ndarray | None) -> bool:
        """Take the waiting batch's objectives, and say whether the generation is over."""
        batch, self._waiting = self._waiting, None
        if batch is not None and F is not None:
            assessed, valid = self._assess(batch, F)
            if self.ledger.record(batch.points, F, valid):
                self._improved_in = self.n_gen
            self.evaluator.n_eval = self.ledger.n_eval
            self._last = batch.points.copy(), F.copy()
            if (accept := self._phases.pop(0).accept) and not self._is_cut:
                accept(assessed)
            if self.remaining > 0 and self.has_next():
                self._propose()
        if self._waiting is not None:
            return False
        if self.patience is not None and self.n_gen - self._improved_in >= self.patience:
            self.finish()
        return True

    def _infill(self) -> Population | None:
        batch = self._next_batch()
        return None if batch is None else Population.new(X=batch.points)

    def _advance(self, infills: Population | None = None, **kwargs: Any) -> bool:
        if self._waiting is None:
            if infills is not None:
                raise ValueError("tell takes the solutions of the latest ask, once")
            return True
        if infills is None or not np.array_equal(infills.get("X"), self._waiting.points):
            raise ValueError("tell takes the solutions of the latest ask, unchanged and in order")
        F = np.asarray(infills.get("F"), float)
        if F.size != len(infills) * self.problem.n_obj:
            raise ValueError("tell takes evaluated solutions; set their F or use an Evaluator")
        return self._advance_with(F.reshape(len(infills), -1))

    def _initialize_infill(self) -> Population | None:
        return self._infill()

    def _initialize_advance(self, infills: Population | None = None, **kwargs: Any) -> None:
        self._advance(infills)

    def _set_optimum(self) -> None:
        """The ledger is always up to date."""

    def _view(self, name: str) -> Population | None:
        if "ledger" not in vars(self) or self._last is None:
            return None
        views = {"opt": (self.ledger.X, self.ledger.F), "off": self._last}
        X, F = views.get(name) or self._population() or self._last
        return Population.new(X=X, F=F)

    # pymoo assigns to these; here they are views of the arrays.
    pop = property(lambda self: self._view("pop"), lambda self, _: None)
    off = property(lambda self: self._view("off"), lambda self, _: None)
    opt = property(lambda self: self._view("opt"), lambda self, _: None)

    def result(self) -> Result:
        result = super().result()
        result.algorithm, result.trace = self, self.ledger.trace
        return result
