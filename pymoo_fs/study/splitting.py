"""From a seed to a run's problem, and to the rows that it is judged on."""

import copy
from typing import NamedTuple

import numpy as np

from pymoo_fs.kinds import Table
from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.problems.rows import Rows
from pymoo_fs.scoring import Folds
from pymoo_fs.selection.assessment.held_out import HeldOut, Tested
from pymoo_fs.selection.model import fit_model
from pymoo_fs.study.entries import blaming
from pymoo_fs.study.protocol import Protocol, is_share


class Arena(NamedTuple):
    """The search's problem, its table, and the judge on the rows that it lacks, if any."""

    problem: FeatureSelectionProblem
    X: Table
    judge: HeldOut | None

    def test(self, mask: np.ndarray, in_full: bool = False) -> Tested:
        """Fit a subset on the searched rows, and predict the held-out ones."""
        assert self.judge is not None
        return self.judge.test([fit_model(self.problem, self.X, mask)], in_full)


def outer_folds(rows: Rows, protocol: Protocol, seed: int) -> Folds:
    with blaming("outer_cv"):
        return rows.folds(copy.deepcopy(protocol.outer_cv), seed)  # it may hold a generator


def _outer_split(rows: Rows, protocol: Protocol, seed: int) -> tuple[np.ndarray, np.ndarray]:
    if protocol.outer_cv is None:
        return rows.set_aside(protocol.holdout, [seed, 0])
    fold = (seed - protocol.seed) % len(outer_folds(rows, protocol, protocol.seed))
    folds = outer_folds(rows, protocol, seed - fold)
    return folds[fold % len(folds)]


def make_problem(rows: Rows, protocol: Protocol, seed: int) -> Arena:
    split = _outer_split(rows, protocol, seed) if protocol.holds_out else None
    seen, cv = rows if split is None else rows.take(split[0]), copy.deepcopy(protocol.cv)
    problem = FeatureSelectionProblem(
        seen.X,
        seen.target.labels,
        estimator=protocol.estimator,
        task=seen.target.task,
        scoring=protocol.scoring,
        cv=[seen.set_aside(cv, [seed, 1])] if is_share(cv) else cv,
        groups=seen.groups,
        sample_weight=seen.target.weights,
        positive=seen.target.positive_label,
        scale=protocol.scale,
        max_features=protocol.max_features,
        costs=protocol.costs,
        n_jobs=1,
        random_state=seed,
    )
    if split is None:
        return Arena(problem, seen.X, None)
    folds = Folds(len(rows), [split])
    return Arena(problem, seen.X, HeldOut(rows, folds, protocol.scoring, problem.estimator))
