"""Searches that begin by scoring each feature alone."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from pymoo_fs.algorithms.core.base import Members, Phase, state
from pymoo_fs.algorithms.core.evolution import Evolution
from pymoo_fs.algorithms.core.pareto import front_ranks
from pymoo_fs.algorithms.rivals.filters import Sample

_BLOCK = 256  # one-feature masks per batch; all at once would take D x D bytes


class SinglesFirst(Evolution):
    """Its first generation evaluates the one-feature masks, at the budget's expense, then starts.

    If that uses up the budget, it warns and returns its front so far.

    Args:
        singles_share: The most of a budget of evaluations that they may take. If that is too few
            for all features, those with the best Fisher scores are evaluated, and the rest rank
            behind them by that score. None evaluates all, as the sources do.
    """

    singles_share: float | None = 0.5

    queue: np.ndarray = state()  # the features, in the order to score them
    n_singles: int = state()
    single_F: np.ndarray = state()
    scores: np.ndarray = state()  # each feature's; lower is better

    def check(self) -> None:
        if self.singles_share is not None:
            self.require("singles_share", 0, 1)

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        super()._setup(problem, **kwargs)
        self.single_F = np.empty((0, 2))
        self.queue, self.n_singles = np.arange(problem.n_var), problem.n_var
        if self.singles_share is not None and self.remaining < np.inf:
            self.n_singles = int(np.clip(self.singles_share * self.remaining, 1, problem.n_var))
        if self.n_singles < problem.n_var:
            self.queue = np.argsort(-Sample.of(problem).fisher_scores(), kind="stable")
        if self.remaining <= (first_pass := self.n_singles + self.pop_size):
            warnings.warn(
                f"{type(self).__name__} needs {first_pass} evaluations for its first pass, and the "
                f"budget is {self.remaining}, so it returns its front without evolving; raise the "
                "budget",
                stacklevel=2,
            )

    def _generation(self) -> Sequence[Phase]:
        if self._has_begun:
            return self.phases()
        blocks = np.split(self.queue[: self.n_singles], range(_BLOCK, self.n_singles, _BLOCK))
        singles = [Phase(partial(self.singles, block), self.record_singles) for block in blocks]
        return [*singles, *super()._generation()]

    def singles(self, features: np.ndarray) -> np.ndarray:
        masks = np.zeros((len(features), self.problem.n_var), bool)
        masks[np.arange(len(features)), features] = True
        return masks

    def record_singles(self, batch: Members) -> None:
        self.single_F = np.vstack([self.single_F, batch.F])

    def feature_scores(self) -> np.ndarray:
        """Each feature's front, from 0, which the error alone decides unless costs differ."""
        has_costs, scores = self.problem.space.costs is not None, np.empty_like(self.queue)
        ranks = front_ranks(self.single_F if has_costs else self.single_F[:, :1])
        scores[self.queue] = np.r_[ranks, ranks.max() + 1 + np.arange(len(scores) - len(ranks))]
        return scores

    def start(self) -> np.ndarray:
        """Each mask has the winners of 1 to D duels between features."""
        self.scores, D = self.feature_scores(), self.problem.n_var
        masks = np.zeros((self.pop_size, D), bool)
        for mask, m in zip(masks, 1 + self.rng.integers(D, size=self.pop_size), strict=True):
            mask[duel(self.scores, self.rng.integers(D, size=(2, m)), np.True_)] = True
        return masks


def duel(scores: np.ndarray, pairs: np.ndarray, wants_good: np.ndarray | np.bool_) -> np.ndarray:
    """Of each pair of features the lower score wins, or else the higher; the first on a tie."""
    first, second = scores[pairs]
    return np.where(np.where(wants_good, second < first, second > first), pairs[1], pairs[0])
