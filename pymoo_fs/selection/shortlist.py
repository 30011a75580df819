"""A few promising subsets for a model that is too slow to search with."""

from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms import Members, Search
from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.selection.proposals import (
    by_weight,
    lasso_order,
    own_importances,
    screened,
    tree_gains,
)

_POOL = 150  # features by F-score that the model ranks, besides the proposed ones
_SIZES = (0.25, 0.5, 0.75, 1.1, 1.7)  # as shares of the features that hold most of the importance
_MOST_IMPORTANCE = 0.9


class Shortlist(Search):
    """Scores the given subsets in order, and ends."""

    is_binary: ClassVar = True

    subsets: np.ndarray

    def start(self) -> np.ndarray:
        return self.subsets

    def begin(self, batch: Members) -> None:
        self.members = batch
        self.finish()

    def _evaluate(self, points: np.ndarray) -> np.ndarray:
        # The losses come with the errors, and wait in the problem's cache for the pick.
        return self.problem.evaluate(points, return_values_of=["F", "mean_loss"])[0]


def promising_subsets(
    slow: FeatureSelectionProblem,
    fast: FeatureSelectionProblem,
    picks: list[np.ndarray],
    size: int | None,
) -> np.ndarray:
    """Masks for the `slow` problem: the fast searches' `picks`, and prefixes of two orders.

    One order is by the model's own importances, else by those of boosted trees. The other is a
    vote, in which the lasso, those trees and the picks have a say too. `size` is one to be sure of.
    """
    space = slow.space
    pool = np.any(picks, axis=0) | screened(fast, _POOL)
    gains = tree_gains(fast, pool)
    weights = gains if (own := own_importances(slow, pool)) is None else own
    places = [
        np.argsort(order) for order in (by_weight(weights), by_weight(gains), lasso_order(fast))
    ]
    votes = np.sum([1 / (5 + place) for place in places], axis=0) + np.sum(picks, axis=0) / 25
    order = by_weight(votes)

    typical = 1 + np.searchsorted(np.sort(gains)[::-1].cumsum(), _MOST_IMPORTANCE * gains.sum())
    typical = min(max(typical, np.median(np.sum(picks, axis=1))), space.largest)
    sizes = [*np.ceil(np.multiply(_SIZES, typical)).astype(int), *filter(None, [size])]
    masks = [
        *picks,
        *(space.leading(order, k) for k in sorted(sizes, key=lambda k: abs(k - typical))),
    ]
    masks += [space.leading(by_weight(weights), k) for k in (size or int(typical), 1)]
    distinct = {mask.tobytes(): mask for mask in masks}
    return np.array(list(distinct.values()))
