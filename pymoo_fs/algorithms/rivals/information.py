"""Entropy and mutual information in bits, from columns rounded to 256 levels."""

from typing import Any, Self

import numpy as np

from pymoo_fs.algorithms.core.pareto import min_max_scaled
from pymoo_fs.algorithms.rivals.filters import Sample
from pymoo_fs.scoring.jit import kernel

_LEVELS = 256
_EPSILON = 1e-6  # added to every H, I and SU, so that all of them can divide
_MAX_PAIRS = 2**20  # remembered; all of them would take D x D


class Information:
    """What the features say about the class, and about each other.

    Attributes:
        entropy: H(i) of each feature, and last the class's.
        relevance: I(i, c).
        uncertainty: The symmetric uncertainty SU(i, c) = 2 I(i, c) / (H(i) + H(c)).
    """

    def __init__(self, sample: Sample) -> None:
        columns = np.column_stack([sample.X, min_max_scaled(sample.y)])
        self.levels = np.ascontiguousarray(((_LEVELS - 1) * columns.T).round(), np.uint8)
        n_rows, n_features = sample.X.shape
        counts = np.arange(n_rows + 1)
        # What a cell's c log2(c) / n gains with its next row.
        self.gains = np.diff(counts * np.log2(counts.clip(1))) / n_rows
        self.entropy, self.relevance = _against_class(self.levels, self.gains)
        self.uncertainty = 2 * self.relevance / (self.entropy[:-1] + self.entropy[-1]) + _EPSILON
        self.pairs = np.zeros((min(n_features**2, _MAX_PAIRS), 2))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # pymoo copies a search for every entry of a history

    def subset_filters(self, masks: np.ndarray) -> np.ndarray:
        """FPPFS's five filters of each mask, higher for a better one: [mask, filter]."""
        singles = self.entropy, self.relevance, self.uncertainty
        return _subset_filters(masks, self.levels, self.gains, self.pairs, *singles)


@kernel
def _joint_entropy(a: np.ndarray, b: np.ndarray, gains: np.ndarray, table: np.ndarray) -> float:
    """`table` counts the pairs of levels. It is given and left as zeros."""
    entropy = np.log2(len(a))
    for row in range(len(a)):
        entropy -= gains[table[a[row], b[row]]]
        table[a[row], b[row]] += 1
    for row in range(len(a)):
        table[a[row], b[row]] = 0
    return max(entropy, 0.0)


@kernel
def _against_class(levels: np.ndarray, gains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    table = np.zeros((_LEVELS, _LEVELS), np.uint16)
    H, joint = np.empty(len(levels)), np.empty(len(levels))
    for i in range(len(levels)):
        H[i] = _joint_entropy(levels[i], levels[i], gains, table)
        joint[i] = _joint_entropy(levels[i], levels[-1], gains, table)
    return H + _EPSILON, (H + H[-1] - joint)[:-1] + _EPSILON


@kernel
def _subset_filters(
    masks: np.ndarray,
    levels: np.ndarray,
    gains: np.ndarray,
    pairs: np.ndarray,
    H: np.ndarray,
    r: np.ndarray,
    su: np.ndarray,
) -> np.ndarray:
    """A row of `pairs` holds the number of the pair that last used it, and that pair's I."""
    table, filters = np.zeros((_LEVELS, _LEVELS), np.uint16), np.empty((len(masks), 5))
    for row in range(len(masks)):
        features = np.flatnonzero(masks[row])
        k, q = len(features), np.zeros(len(features))
        R = s = redundancy = weighted = t = 0.0
        for a, i in enumerate(features):
            R, s = R + r[i] / k, s + su[i] / k
            redundancy, weighted, t = redundancy + 1, weighted + r[i] / H[i], t + 1  # the diagonal
            for b in range(a):
                j = features[b]
                number = i * len(r) + j
                slot = number % len(pairs)
                if pairs[slot, 0] != number:
                    joint = _joint_entropy(levels[i], levels[j], gains, table)
                    pairs[slot, 0], pairs[slot, 1] = number, H[i] + H[j] - joint - _EPSILON
                m = pairs[slot, 1]
                redundancy += 2 * m
                weighted += (r[i] / H[i] + r[j] / H[j]) * m
                t += 2 * (2 * m / (H[i] + H[j]) + _EPSILON)
                shared = m * min(r[i], r[j]) / max(m, r[i], r[j])
                q[a], q[b] = max(q[a], shared), max(q[b], shared)
        filters[row, 0] = R
        filters[row, 1] = R - redundancy / k**2
        filters[row, 2] = R - weighted / k**2
        filters[row, 3] = (R - q.sum() / k**2) / H[-1]
        filters[row, 4] = k * s / np.sqrt(k + k * (k - 1) * t / k**2)
    return filters
