"""Non-dominated sorting and crowding, on arrays."""

import numpy as np
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

from pymoo_fs.scoring.cache import mask_keys


def front_ranks(F: np.ndarray) -> np.ndarray:
    """Each row's front, counted from 0."""
    if F.shape[1] == 1:
        return np.unique(F[:, 0], return_inverse=True)[1]
    return NonDominatedSorting().do(F, return_rank=True)[1]


def dominates(F: np.ndarray) -> np.ndarray:
    """[i, j] says whether row i dominates row j."""
    is_no_worse = np.logical_and.reduce([values[:, None] <= values for values in F.T])
    return is_no_worse & ~is_no_worse.T


def min_max_scaled(values: np.ndarray) -> np.ndarray:
    """Each column on [0, 1]; a constant one becomes 0."""
    span = np.ptp(values, axis=0)
    return (values - values.min(axis=0)) / np.where(span > 0, span, 1)


def crowding(F: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """NSGA-II's crowding distance of each row within its front; infinite at a front's ends."""
    distance = np.zeros(len(F))
    for values in F.T:
        order = np.lexsort((values, ranks))
        ordered, is_first = values[order], np.diff(ranks[order], prepend=-1) > 0
        is_last = np.roll(is_first, -1)
        span = (ordered[is_last] - ordered[is_first])[is_first.cumsum() - 1]
        gaps = (np.roll(ordered, -1) - np.roll(ordered, 1)) / np.where(span > 0, span, 1)
        distance[order] += np.where(is_first | is_last, np.inf, gaps)
    return distance


def merit_order(F: np.ndarray, ranks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rows by front, then by falling crowding distance, then at random."""
    return np.lexsort((rng.random(len(F)), -crowding(F, ranks), ranks))


def first_occurrences(points: np.ndarray) -> np.ndarray:
    """Which rows differ from every row before them."""
    keys = mask_keys(points) if points.dtype == bool else [row.tobytes() for row in points]
    first: dict[bytes, int] = {}
    return np.array([first.setdefault(key, row) == row for row, key in enumerate(keys)], bool)


def pareto_order(points: np.ndarray, F: np.ndarray) -> np.ndarray:
    """Rows by front, then by falling crowding distance. Repeated points come last."""
    is_first = first_occurrences(points)
    distinct = np.flatnonzero(is_first)
    ranks = front_ranks(F[distinct])
    order = np.lexsort((-crowding(F[distinct], ranks), ranks))
    return np.concatenate([distinct[order], np.flatnonzero(~is_first)])
