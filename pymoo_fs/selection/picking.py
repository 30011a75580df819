"""Choosing one subset from a finished search."""

from numbers import Integral
from typing import Any

import numpy as np

from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.selection.cautious import Consensus, cautious_subset

RULES = ("auto", "min_error", "one_se", "weighted")


def check_pick(pick: Any) -> None:
    is_size = isinstance(pick, Integral) and not isinstance(pick, bool) and int(pick) >= 1
    if not (is_size or (isinstance(pick, str) and pick in RULES)):
        rules = ", ".join(map(repr, RULES))
        raise ValueError(f"pick must be one of {rules} or a number of features, not {pick!r}")


class Choices:
    """What every rule picks. It keeps no data, so a fitted selector can pick again.

    If the search was `cut_short`, nothing further is scored, and "auto" is "one_se".
    """

    def __init__(self, result: Any, consensus: Consensus, cut_short: bool) -> None:
        self.masks, self._errors = result.X, result.F[:, 0]
        problem, lowest = result.problem, self._errors[-1]
        margin = _standard_error(problem, result.X[-1], lowest, cut_short)
        one_se = self._row(int(np.argmax(self._errors <= lowest + margin)))
        self._by_rule = {
            "auto": one_se if cut_short else cautious_subset(result, consensus),
            "min_error": self._row(-1),
            "one_se": one_se,
            "weighted": (result.best.mask, result.best.error),
        }

    def _row(self, row: int) -> tuple[np.ndarray, float]:
        return self.masks[row], float(self._errors[row])

    def choose(self, pick: str | int) -> tuple[np.ndarray, float]:
        """A mask and its search error. A number gives the front's best of at most that size."""
        if isinstance(pick, str):
            return self._by_rule[pick]
        counts = self.masks.sum(axis=1)
        if pick < counts.min():
            raise ValueError(
                f"pick={pick}, but the smallest subset on the front has {counts.min()} features; "
                f"search with max_features={pick}"
            )
        return self._row(int(np.flatnonzero(counts <= pick)[-1]))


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
