"""The scores of a finished search: its fronts, and the subset that it chooses from each."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from pymoo.core.result import Result

from pymoo_fs.algorithms.core.ledger import Ledger
from pymoo_fs.indicators import weighted_fitness
from pymoo_fs.problems.rows import Rows
from pymoo_fs.scoring.metric import Scoring
from pymoo_fs.selection.assessment.held_out import classification_metrics
from pymoo_fs.storage.store import Record
from pymoo_fs.study.protocol import Protocol
from pymoo_fs.study.splitting import Arena, make_problem


@dataclass(frozen=True)
class Judging:
    """Judges the run of one seed."""

    rows: Rows
    protocol: Protocol
    seed: int

    @cached_property
    def arena(self) -> Arena:
        return make_problem(self.rows, self.protocol, self.seed)

    def record(self, result: Result) -> Record:
        """The front of all that was evaluated, and under "population" that of the last members."""
        problem, members = self.arena.problem, result.pop.get("X")
        last, F = Ledger(problem.n_var, 2), problem.evaluate(members)
        last.record(members, F, problem.is_valid(F))
        whole = self._front(result.X, result.F)
        is_other = len(last.X) and not np.array_equal(last.X, result.X)
        return whole | ({"population": self._front(last.X, last.F)} if is_other else {})

    def _front(self, masks: np.ndarray, F: np.ndarray) -> Record:
        problem, _, judge = self.arena
        chosen = int(weighted_fitness(F, problem, self.protocol.fitness_weight).argmin())
        record = {
            "front": F.tolist(),
            "masks": [np.packbits(mask).tobytes().hex() for mask in masks],
            "chosen": chosen,
        }
        scores = {name: self._score(s, masks[chosen]) for name, s in self._scorers().items()}
        if judge is None:
            return record | {"test_errors": None, "test_metrics": {}, "search_metrics": scores}
        tests = [self.arena.test(mask, row == chosen) for row, mask in enumerate(masks)]
        if problem.task == "classification":
            scores |= classification_metrics(tests[chosen].predicted, judge.truth)
        scores |= {"dummy_error": judge.test(judge.guessers()).error} | self._all_features
        return record | {"test_errors": [test.error for test in tests], "test_metrics": scores}

    @cached_property
    def _all_features(self) -> dict[str, float]:
        with suppress(Exception):  # then only this baseline is missing
            return {
                "all_features_error": self.arena.test(np.ones(self.rows.X.shape[1], bool)).error
            }
        return {}

    def _scorers(self) -> dict[str, Scoring]:
        """The user's, and where no held-out rows give them, the usual ones of classification."""
        n_classes, scorers = self.rows.target.n_classes, dict(self.protocol.metrics)
        if self.protocol.holds_out or not n_classes:
            return scorers
        average = "_macro" if n_classes > 2 else ""
        scorers |= {name: name for name in ("accuracy", "balanced_accuracy")}
        return scorers | {name: name + average for name in ("precision", "recall", "f1")}

    def _score(self, scoring: Scoring, mask: np.ndarray) -> float:
        """A subset's score on the held-out rows, or else on the search's own folds."""
        with warnings.catch_warnings(action="ignore"):  # the run has given them already
            arena = make_problem(self.rows, replace(self.protocol, scoring=scoring), self.seed)
        if arena.judge is not None:
            return arena.judge.metric.best - arena.test(mask).error
        problem, F = arena.problem, arena.problem.evaluate(mask[None])
        return float(problem.scorer.metric.best - F[0, 0]) if problem.is_valid(F)[0] else np.nan
