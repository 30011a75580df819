"""Intervals and paired comparisons that count subjects, or stretches of time, and not rows.

Both rest on the jackknife: a statistic is computed again without each block of the test rows.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from pymoo_fs.problems.rows import Rows
from pymoo_fs.scoring import Folds

Statistic = Callable[[np.ndarray], float]  # of the test rows at some positions of `folds.rows`

# A row is tested in one fold and trains the others, so errors vary more than those of independent
# rows would (Bates et al., doi:10.1080/01621459.2023.2197686).
_INFLATION = 1.2
_MOST_BLOCKS, _MOST_WORK = 100, 400_000  # the work is blocks times rows
_MOST_STRETCHES = 20
_SKEW, _MOST_STRETCH = 1.5, 3  # of a loss's upper arm, on the log scale and at most
_Z = stats.norm.ppf(0.975)


class Spread(NamedTuple):
    """A standard error, and the degrees of freedom with which it is known."""

    error: float
    freedom: float

    @classmethod
    def of(cls, without: np.ndarray, is_rate: bool) -> "Spread":
        """From a statistic's values without each block."""
        without = without[np.isfinite(without)]
        if (n := len(without)) < 2:
            return cls(np.inf, 1)
        squares, freedom = np.square(without - without.mean()), n - 1.0
        if squares.any() and not is_rate:
            # Satterthwaite: where a loss has no bound, a few blocks may make up its variance.
            kurtosis = np.mean(np.square(squares / squares.mean()))
            freedom = min(freedom, 2 * n / max(kurtosis - 1, 1e-9))
        return cls(np.sqrt((n - 1) * squares.mean()), freedom)

    @property
    def margin(self) -> float:
        return float(stats.t.ppf(0.975, self.freedom) * self.error)


class Jackknife:
    """The blocks of some folds' test rows that are independent of each other.

    Attributes:
        n_units: How many subjects or distinct rows were tested.
    """

    def __init__(self, rows: Rows, folds: Folds, is_slow: bool = False) -> None:
        units = pd.factorize(rows.units[folds.rows])[0]
        self.n_units = int(units.max()) + 1
        most = 20 if is_slow else int(np.clip(_MOST_WORK // len(units), 20, _MOST_BLOCKS))
        self._blocks = [np.random.default_rng(0).permutation(self.n_units)[units] % most]
        if rows.time is not None:
            time = rows.time[folds.rows]
            count = np.clip(np.ptp(time) // (3 * max(rows.gap, 1)), len(folds), _MOST_STRETCHES)
            self._blocks.append((stats.rankdata(time, "min") - 1).astype(int) * count // len(time))
        self._folds = folds.fold_of
        self._is_nested, self._class_shares = len(folds) > 1, None
        if (
            rows.target.n_classes
            and rows.time is None
            and self.n_units > 0.9 * len(set(folds.rows))
        ):
            classes = rows.target.values[folds.rows]
            is_majority = classes == np.bincount(classes).argmax()
            (self._class_shares,) = self.values(lambda part: is_majority[part].mean())

    @staticmethod
    def _without_each(statistic: Statistic, blocks: np.ndarray) -> np.ndarray:
        return np.array([statistic(np.flatnonzero(blocks != block)) for block in np.unique(blocks)])

    def values(self, statistic: Statistic) -> list[np.ndarray]:
        """The statistic without each block, for each way of cutting the rows into blocks."""
        return [self._without_each(statistic, blocks) for blocks in self._blocks]

    def margin(self, values: list[np.ndarray], is_rate: bool) -> float:
        """Half the width of a 95% interval."""
        return (_INFLATION if self._is_nested else 1) * max(
            Spread.of(v, is_rate).margin for v in values
        )

    def interval(
        self, statistic: Statistic, error: float, rate_rows: float | None = None
    ) -> tuple[float, float]:
        """The 95% interval of an error. A rate, of `rate_rows` effective rows, gets Wilson's.

        The folds count as blocks too, as only they see the variety of selections. A loss has a
        longer upper arm, since a sample that lacks its rare large values also looks steady.
        """
        is_rate = rate_rows is not None
        margin = self.margin(self.values(statistic), is_rate)
        if self._is_nested:
            margin = max(
                margin, Spread.of(self._without_each(statistic, self._folds), is_rate).margin
            )
        if rate_rows is not None:
            variance = error * (1 - error)
            n = variance * (_Z / margin) ** 2 if margin and variance else self.n_units
            # The spread of a few subjects is itself a matter of luck.
            return _wilson(error, max(min(n, rate_rows, self.n_units**2 / 10), 0.5))
        # A score such as R2 is biased in small folds, so the pooled one is covered too.
        pooled = statistic(np.arange(len(self._folds)))
        low, high = np.fmin(error, pooled), np.fmax(error, pooled)
        if low <= 0 or not np.isfinite(margin):
            return float(low - margin), float(high + margin)
        share = margin / low
        growth = min(np.exp(min(_SKEW * share, 9)), 1 + _MOST_STRETCH * _SKEW * share)
        return float(max(low - margin, low / (1 + _MOST_STRETCH * share))), float(high * growth)

    def compare(
        self, gain: float, ours: list[np.ndarray], theirs: list[np.ndarray], is_rate: bool
    ) -> int:
        """1 if a `gain` in error over a rival is clear, -1 if a loss is, else 0.

        Among independent rows, the spread that the sizes of the classes explain is left out, as in
        a stratified test.
        """
        gaps, shares = [a - b for a, b in zip(ours, theirs, strict=True)], self._class_shares
        if shares is not None and np.ptp(shares) and np.isfinite(gaps[0]).all():
            gaps = [gaps[0] - stats.linregress(shares, gaps[0]).slope * shares]
        return int(np.sign(gain)) * bool(abs(gain) > self.margin(gaps, is_rate) + 1e-12)


def _wilson(rate: float, n: float) -> tuple[float, float]:
    centre = (rate + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    margin = _Z * np.sqrt(rate * (1 - rate) / n + (_Z / (2 * n)) ** 2) / (1 + _Z**2 / n)
    return float(np.clip(centre - margin, 0, rate)), float(np.clip(centre + margin, rate, 1))
