"""The hard limits inside a pymoo termination criterion, however it is nested."""

import math
from typing import NamedTuple

from pymoo.core.termination import TerminateIfAll, Termination


class Limits(NamedTuple):
    """The first of these to be reached ends the run. Infinity stands for no limit."""

    evaluations: float = math.inf
    generations: float = math.inf
    seconds: float = math.inf

    def fraction(self, evaluations: int, generation: int, seconds: float) -> float:
        """How far a run has come. Generation 1 is the start, and the last one is at 1."""
        updates = (generation - 1) / max(self.generations - 1, 1)
        return min(1.0, max(evaluations / self.evaluations, updates, seconds / self.seconds))


def limits_of(termination: Termination) -> Limits:
    parts = getattr(termination, "criteria", None) or getattr(termination, "terminations", None)
    if parts:
        combine = max if isinstance(termination, TerminateIfAll) else min
        return Limits(*map(combine, zip(*map(limits_of, parts), strict=True)))
    found = [getattr(termination, name, None) for name in ("n_max_evals", "n_max_gen", "max_time")]
    return Limits(*[math.inf if limit is None else limit for limit in found])
