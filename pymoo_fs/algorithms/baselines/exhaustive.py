"""Every subset, for the true front."""

import math
import warnings
from typing import Any, ClassVar

import numpy as np
from pymoo.core.problem import Problem
from pymoo.core.result import Result

from pymoo_fs.algorithms.core.base import Members, Phase, Search, state
from pymoo_fs.algorithms.core.budget import limits_of
from pymoo_fs.messages import Notice, ParameterError
from pymoo_fs.problems.space import SubsetSpace

MAX_SUBSETS = 2**22


def nth_subsets(space: SubsetSpace, start: int, stop: int) -> np.ndarray:
    """The allowed subsets with these numbers, in order of size."""
    free, masks, first = np.flatnonzero(~space.required), [], 0
    fixed = len(space) - len(free)
    for size in range(space.smallest - fixed, space.largest - fixed + 1):
        count = math.comb(len(free), size)
        numbers = np.arange(max(start - first, 0), min(stop - first, count))
        block = np.tile(space.required, (len(numbers), 1))
        # The combinatorial number system: n = C(c_size, size) + ... + C(c_1, 1).
        for place in range(size if len(numbers) else 0, 0, -1):
            binomials = np.array([min(math.comb(c, place), count) for c in range(len(free))])
            chosen = np.searchsorted(binomials, numbers, side="right") - 1
            block[np.arange(len(numbers)), free[chosen]] = True
            numbers = numbers - binomials[chosen]
        masks.append(block)
        if (first := first + count) >= stop:
            break
    return np.concatenate(masks)


class Exhaustive(Search):
    """Scores every allowed subset, smallest first, `pop_size` of them a generation.

    Its front is the true one, and so a true reference for IGD. It refuses a budget that it cannot
    finish, and more than 2**22 subsets: 22 features, or more under a low `max_features`.
    """

    is_binary: ClassVar = True
    default_termination: ClassVar = ("n_eval", MAX_SUBSETS)
    min_pop_size: ClassVar = 1

    pop_size: int = 256

    n_subsets: int = state()

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        super()._setup(problem, **kwargs)
        self.n_subsets = problem.space.count(MAX_SUBSETS + 1)
        if self.n_subsets > MAX_SUBSETS:
            raise ParameterError(
                "exhaustive takes at most {:,} subsets, and {} features give more; set "
                "{max_features}, or use another {algorithm}",
                MAX_SUBSETS,
                problem.n_var,
            )
        limits = limits_of(self.termination)
        if (budget := min(limits.evaluations, limits.generations * self.pop_size)) < self.n_subsets:
            raise ParameterError(
                "exhaustive needs {} evaluations, but {termination} allows {}; raise it or leave "
                "it out",
                self.n_subsets,
                budget,
            )

    def start(self) -> np.ndarray:
        done = self.ledger.n_eval
        return nth_subsets(self.problem.space, done, done + self.pop_size)

    def begin(self, batch: Members) -> None:
        self.members = batch
        if self.ledger.n_eval == self.n_subsets:
            self.finish()

    def phases(self) -> list[Phase]:
        return [Phase(self.start, self.begin)]

    def result(self) -> Result:
        if self.termination.has_terminated() and self.ledger.n_eval < self.n_subsets:
            notice = Notice("exhaustive was stopped early, so its front may not be the true one")
            warnings.warn(notice, stacklevel=2)
        return super().result()
