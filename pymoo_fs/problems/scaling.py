"""Filling and scaling numeric columns."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from pymoo_fs.kinds import Table

SCALES = ("minmax", "standard", "robust-minmax", "robust-standard", None)

_WILD_SHARE = 0.05  # of a column's cells, at either end
_WILD_GAP = 10  # ranges of the other cells
_HUGE = 1e150  # beyond this, squares overflow


class Scaling(NamedTuple):
    """For each column: gaps become `fill`, then (clip(x, floor, ceiling) - shift) / spread."""

    fill: np.ndarray
    floor: np.ndarray
    ceiling: np.ndarray
    shift: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, numbers: Table, scale: str | None) -> Self:
        """Fit to a float matrix, which is overwritten."""
        kind, width = (scale or "").removeprefix("robust-"), numbers.shape[1]
        fill, shift, spread = np.zeros(width), np.zeros(width), np.ones(width)
        floor, ceiling = np.full(width, -_HUGE), np.full(width, _HUGE)
        if sparse.issparse(numbers):
            numbers.data = np.nan_to_num(numbers.data).clip(-_HUGE, _HUGE)
            low, high = numbers.min(axis=0).toarray().ravel(), numbers.max(axis=0).toarray().ravel()
            if kind == "standard":
                spread = np.sqrt(mean_variance_axis(numbers, axis=0)[1])
        else:
            ordered = np.sort(numbers, axis=0).clip(-_HUGE, _HUGE)  # NaN comes last
            last, columns = len(ordered) - 1 - np.isnan(ordered).sum(axis=0), np.arange(width)
            middle = ordered[last // 2, columns] / 2 + ordered[(last + 1) // 2, columns] / 2
            fill = np.nan_to_num(middle)
            low, high = np.nan_to_num(ordered[0]), np.nan_to_num(ordered[last, columns])
            if scale and kind != scale:
                tame_low, tame_high = _tame_range(ordered, last)
                reach = tame_high - tame_low
                floor = tame_low - reach * np.where(tame_low > low, 0.5, _WILD_GAP)
                ceiling = tame_high + reach * np.where(tame_high < high, 0.5, _WILD_GAP)
                low, high = tame_low, tame_high
            if kind == "standard":
                np.copyto(numbers, fill, where=np.isnan(numbers))
                numbers.clip(floor, ceiling, out=numbers)
                shift, spread = numbers.mean(axis=0), numbers.std(axis=0)
            elif kind == "minmax":
                shift = low
        spread = high - low if kind == "minmax" else spread
        return cls(fill, floor, ceiling, shift, np.where((high > low) & (spread > 0), spread, 1))

    def apply(self, numbers: Table, impute: bool = True) -> Table:
        """Transform a float matrix in place."""
        if sparse.issparse(numbers):
            values = np.nan_to_num(numbers.data).clip(-_HUGE, _HUGE)
            numbers.data = values / self.spread[numbers.indices]
            return numbers
        if impute:
            np.copyto(numbers, self.fill, where=np.isnan(numbers))
        numbers.clip(self.floor, self.ceiling, out=numbers)
        numbers -= self.shift
        numbers /= self.spread
        return numbers


def _tame_range(ordered: np.ndarray, last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sorted column's range without the few cells that a huge gap sets apart from the rest."""
    columns, last = np.arange(ordered.shape[1]), np.maximum(last, 0)
    most = np.where(last >= 9, np.maximum(_WILD_SHARE * (last + 1), 1), 0).astype(int)
    is_varied = ordered[last - last // 10, columns] > ordered[last // 10, columns]
    depths = np.minimum(np.arange(most.max(initial=0) + 1)[:, None], most * is_varied)
    lows, highs = -ordered[depths, columns], ordered[last - depths, columns]

    def edge(own: np.ndarray, other: np.ndarray) -> np.ndarray:
        is_gap = -np.diff(own, axis=0, prepend=own[:1]) > _WILD_GAP * (own + other[-1])
        return np.nan_to_num(own[(is_gap * depths).max(axis=0), columns])

    return -edge(lows, highs), edge(highs, lows)
