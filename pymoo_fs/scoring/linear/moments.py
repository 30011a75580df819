"""The means and variances of columns over each fold's training rows.

Rows are only ever added, never taken back out. So a column that is constant in training has a
spread of exactly 0, and a wild test row costs no digits.
"""

from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from pymoo_fs.scoring.jit import kernel
from pymoo_fs.scoring.linear.blocks import Blocks


class Moments(NamedTuple):
    mass: np.ndarray  # [fold, group], the sum of the weights
    means: np.ndarray  # [fold, group, column]
    spread: np.ndarray  # [fold, group, column], the weighted sum of squares about the mean

    @classmethod
    def by_class(cls, blocks: Blocks, columns: np.ndarray) -> Self:
        return cls._of(columns, blocks.bounds, blocks.classes, blocks.weights, blocks.mass.shape[1])

    @classmethod
    def unweighted(cls, blocks: Blocks, columns: np.ndarray) -> Self:
        """Of all classes together, as a scaler sees them."""
        n = len(blocks.order)
        return cls._of(columns, blocks.bounds, np.zeros(n, np.intp), np.ones(n), 1)

    @classmethod
    def _of(
        cls,
        columns: np.ndarray,
        bounds: np.ndarray,
        groups: np.ndarray,
        weights: np.ndarray,
        n: int,
    ) -> Self:
        """Each fold's rows before its test block, merged with those after it."""
        rows, sides = np.ascontiguousarray(columns.T), []
        for stops, direction in ((bounds[:-1], 1), (len(rows) - bounds[:0:-1], -1)):
            shape = (len(stops), n, len(columns))
            side = cls(np.zeros(shape[:2]), np.zeros(shape), np.zeros(shape))
            _accumulate(rows, groups, weights, stops, direction, *side)
            sides.append(cls._make(field[::direction] for field in side))
        return sides[0]._merged(sides[1])

    @property
    def variances(self) -> np.ndarray:
        """0 for a group without rows."""
        return self.spread / np.where(self.mass > 0, self.mass, 1)[..., None]

    @property
    def within(self) -> np.ndarray:
        """The spread of all groups, added in an order that no shape of array changes."""
        return reduce(np.add, self.spread.swapaxes(0, 1))

    def pooled(self, factors: np.ndarray) -> Self:
        """All groups as one, with their weights multiplied by factors[fold, group]."""
        scaled = self.mass * factors, self.means, self.spread * factors[..., None]
        groups = [type(self)(*(f[:, g, None] for f in scaled)) for g in range(factors.shape[1])]
        return reduce(type(self)._merged, groups)

    def _merged(self, other: Self) -> Self:
        """The pairwise update of Chan, Golub and LeVeque."""
        mass, gap = self.mass + other.mass, other.means - self.means
        move = gap * (other.mass / np.where(mass > 0, mass, 1))[..., None]
        spread = self.spread + other.spread + gap * move * self.mass[..., None]
        return type(self)(mass, self.means + move, spread)


@kernel
def _accumulate(
    rows: np.ndarray,
    groups: np.ndarray,
    weights: np.ndarray,
    stops: np.ndarray,
    direction: int,
    mass: np.ndarray,
    means: np.ndarray,
    spread: np.ndarray,
) -> None:
    """Welford's update, over the first `stops[f]` rows from the top or (-1) from the bottom."""
    for f in range(len(stops)):
        for g in range(mass.shape[1] if f else 0):
            mass[f, g] = mass[f - 1, g]
            for j in range(rows.shape[1]):
                means[f, g, j], spread[f, g, j] = means[f - 1, g, j], spread[f - 1, g, j]
        for position in range(stops[f - 1] if f else 0, stops[f]):
            i = position if direction == 1 else len(rows) - 1 - position
            g, weight = groups[i], weights[i]
            if weight == 0:
                continue
            mass[f, g] += weight
            share, row, mean, squares = weight / mass[f, g], rows[i], means[f, g], spread[f, g]
            for j in range(len(row)):
                gap = row[j] - mean[j]
                mean[j] += share * gap
                squares[j] += weight * (1 - share) * gap * gap
