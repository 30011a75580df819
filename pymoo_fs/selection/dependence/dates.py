"""Whether rows that are close in date resemble each other, and how far that reaches."""

import numpy as np
import pandas as pd

from pymoo_fs.scoring import Target
from pymoo_fs.selection.dependence.subjects import target_profile

LEAST_DATES = 8
_CLEAR, _SLIGHT = 3.0, 0.05  # standard errors; a correlation
_LONGEST_GAP = 0.05  # of the dates


class Timeline:
    """The rows in order of date. Rows of one subject are never compared with each other."""

    def __init__(
        self, time: np.ndarray, groups: np.ndarray | None, target: Target, rng: np.random.Generator
    ) -> None:
        self._order = np.lexsort((rng.random(len(time)), time))
        self._groups = (np.arange(len(time)) if groups is None else groups)[self._order]
        self._n_dates = len(np.unique(time))
        self._targets = [target_profile(target)[self._order]]
        if groups is not None:  # large differences between subjects would hide a common course
            means = pd.DataFrame(self._targets[0]).groupby(self._groups).transform("mean")
            self._targets.append(self._targets[0] - means.to_numpy())

    def _correlation(self, centred: np.ndarray, lag: int) -> float:
        """Of rows that are `lag` apart; 0 if it is slight or could be chance."""
        is_pair = self._groups[lag:] != self._groups[:-lag]
        early, late = centred[:-lag][is_pair], centred[lag:][is_pair]
        products = (early * late).sum(axis=1)
        if products.sum() <= _CLEAR * np.linalg.norm(products):
            return 0.0
        correlation = products.sum() / (np.linalg.norm(early) * np.linalg.norm(late))
        return float(correlation) if correlation > _SLIGHT else 0.0

    def resemblance(self, features: pd.DataFrame) -> float:
        """The correlation of consecutive rows in the target, or a strong one in the features."""
        ranks = features.iloc[self._order].rank(pct=True)
        overall = self._correlation((ranks - ranks.mean()).fillna(0).to_numpy(float), 1)
        return max(overall * (overall > 0.5), *(self._correlation(y, 1) for y in self._targets))

    def gap(self) -> int:
        """The number of dates over which the target resembles itself, within bounds."""
        rows_per_date = len(self._order) / self._n_dates
        longest = self._n_dates * _LONGEST_GAP
        gap = 1
        while gap < longest and any(
            self._correlation(y, round(gap * rows_per_date)) for y in self._targets
        ):
            gap += 1 + gap // 4
        return max(min(gap, int(longest)), 1)
