"""Choosing one subset from a finished search."""

from collections.abc import Sequence
from numbers import Integral
from typing import NamedTuple

import numpy as np
from pymoo.core.result import Result

from pymoo_fs.messages import ParameterError
from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.problems.space import SubsetSpace
from pymoo_fs.selection.model import Recipe

RULES = ("auto", "min_error", "one_se", "weighted", "stable")


def check_pick(pick: object) -> None:
    is_size = isinstance(pick, Integral) and not isinstance(pick, bool) and int(pick) >= 1
    if not (is_size or (isinstance(pick, str) and pick in RULES)):
        rules = ", ".join(map(repr, RULES))
        raise ParameterError(
            "{pick} must be one of {} or a number of features, not {!r}", rules, pick
        )


class Pick(NamedTuple):
    """A subset, its search error, and how to fit its model."""

    mask: np.ndarray
    error: float
    recipe: Recipe


class Picks:
    """What every rule picks. It keeps no data, so a fitted selector can pick again.

    `name` is that of the search's model. If the search was `cut_short`, nothing further is scored.

    Attributes:
        front, space: The masks of the front, and the features that they switch.
        by_rule: "auto" is "one_se" until it is replaced, and "stable" has to be added.
    """

    def __init__(self, result: Result, name: str, cut_short: bool) -> None:
        problem, self.front, self._errors = result.problem, result.X, result.F[:, 0]
        self.space, self._recipe = problem.space, Recipe.of(problem, name)
        self.best_score, lowest = problem.scorer.metric.best, self._errors[-1]
        margin = _standard_error(problem, result.X[-1], lowest, cut_short)
        one_se = self._row(int(np.argmax(self._errors <= lowest + margin)))
        self.by_rule = {
            "auto": one_se,
            "min_error": self._row(-1),
            "one_se": one_se,
            "weighted": Pick(result.best.mask, result.best.error, self._recipe),
        }

    def adopt(self, auto: Pick) -> None:
        """Take the default pick, and its model for every rule."""
        self._recipe = auto.recipe
        self.by_rule = {rule: p._replace(recipe=auto.recipe) for rule, p in self.by_rule.items()}
        self.by_rule["auto"] = auto

    def widen(self, space: SubsetSpace) -> None:
        """Restate all masks in a space that has further features."""
        places = space.features_of(self.space.offered)

        def widened(masks: np.ndarray) -> np.ndarray:
            wide = np.zeros((*masks.shape[:-1], len(space)), bool)
            wide[..., places] = masks
            return wide

        self.space, self.front = space, widened(self.front)
        self.by_rule = {rule: p._replace(mask=widened(p.mask)) for rule, p in self.by_rule.items()}

    def _row(self, row: int) -> Pick:
        return Pick(self.front[row], float(self._errors[row]), self._recipe)

    def choose(self, pick: str | int) -> Pick:
        """A number gives the front's best of at most that size."""
        if isinstance(pick, str):
            if pick not in self.by_rule:
                raise ParameterError("{pick} takes searches of its own; set it and fit", pick=pick)
            return self.by_rule[pick]
        counts = self.front.sum(axis=1)
        if pick < counts.min():
            raise ParameterError(
                "{pick}, but the smallest subset on the front has {} features; search with "
                "{max_features}",
                counts.min(),
                pick=pick,
                max_features=pick,
            )
        return self._row(int(np.flatnonzero(counts <= pick)[-1]))


def stable_subset(problem: FeatureSelectionProblem, masks: Sequence[np.ndarray]) -> np.ndarray:
    """The features that most of `masks` hold, or as near to that as the problem's limits allow."""
    votes = np.sum(masks, axis=0)
    size = int(np.count_nonzero(2 * votes > len(masks)))
    return problem.space.leading(np.argsort(-votes, kind="stable"), size)


def _standard_error(
    problem: FeatureSelectionProblem, mask: np.ndarray, error: float, cut_short: bool
) -> float:
    """Binomial for a rate; else the error times the relative standard error of the row losses."""
    metric = problem.scorer.metric
    if metric.is_rate or cut_short:
        relative = error / metric.scale
        return metric.scale * np.sqrt(abs(relative * (1 - relative)) / metric.effective_rows)
    losses = problem.evaluate(mask, return_values_of=["F", "loss"])[1]
    return abs(error) * losses.std() / (losses.mean() or 1) / np.sqrt(metric.effective_rows)
