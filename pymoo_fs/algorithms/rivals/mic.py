"""The maximal information coefficient, by the approximation of Reshef et al. (2011).

doi:10.1126/science.1205438. One axis of a grid is cut into equal parts, and dynamic programming
finds the best cuts of the other. A table counts rows by their place on each axis.
"""

import math

import numpy as np

from pymoo_fs.algorithms.rivals.filters import Sample
from pymoo_fs.scoring.jit import kernel

_CLUMP_FACTOR = 15  # candidate cuts for each cut that a grid may have


def maximal_information(sample: Sample) -> np.ndarray:
    """Each feature's largest I / log min(p, q) with the class, over grids with p q < n^0.6."""
    n, n_classes = len(sample.y), sample.y.max() + 1
    cells, counts = max(math.ceil(n**0.6) - 1, 4), np.arange(n + 1)
    c_log_c, scores = counts * np.log(counts.clip(1)), []
    for column in sample.X.T:
        values = np.unique(column)
        places = np.searchsorted(values, column) * n_classes + sample.y
        table = np.bincount(places, minlength=len(values) * n_classes).reshape(-1, n_classes)
        scores.append(max(_best_grid(t, cells, c_log_c) for t in (table, table.T.copy())))
    return np.array(scores)


@kernel
def _equal_parts(table: np.ndarray, parts: int) -> np.ndarray:
    """The table with neighbouring lines added up into at most `parts`, of about equal counts."""
    merged = np.zeros((parts, table.shape[1]), np.int64)
    part, held, left = 0, 0, table.sum()
    for line in range(len(table)):
        size, goal = table[line].sum(), left / (parts - part)
        if held and abs(held + size - goal) >= abs(held - goal):
            part, held, left = part + 1, 0, left - held
        held += size
        for column in range(table.shape[1]):
            merged[part, column] += table[line, column]
    return merged[: part + 1]


@kernel
def _clumps(table: np.ndarray) -> np.ndarray:
    """The table with runs of lines added up that lie in one column. No best cut parts them."""
    merged, clump, previous = np.zeros(table.shape, np.int64), -1, -1
    for line in range(len(table)):
        top = table[line].argmax()
        only = top if table[line, top] == table[line].sum() else -1
        clump, previous = clump + (only < 0 or only != previous), only
        for column in range(table.shape[1]):
            merged[clump, column] += table[line, column]
    return merged[: clump + 1]


@kernel
def _least_entropies(table: np.ndarray, most: int, c_log_c: np.ndarray) -> np.ndarray:
    """The least n H(column | part) when the lines are cut into at most 1, 2, ... `most` parts."""
    least = np.full((len(table) + 1, most), np.inf)  # of the first so many lines
    least[0] = 0
    part = np.zeros(table.shape[1], np.int64)
    for end in range(1, len(table) + 1):
        part[:] = 0
        for first in range(end - 1, -1, -1):
            size, entropy = 0, 0.0
            for column in range(len(part)):
                part[column] += table[first, column]
                size, entropy = size + part[column], entropy - c_log_c[part[column]]
            entropy += c_log_c[size]
            for p in range(1, most):
                least[end, p] = min(least[end, p], least[first, p - 1] + entropy)
        least[end, 0] = entropy
    return least[-1]


@kernel
def _best_grid(table: np.ndarray, cells: int, c_log_c: np.ndarray) -> float:
    """The best score of grids that cut the columns evenly and the lines freely."""
    best, n, by_column = 0.0, table.sum(), table.T.copy()
    for q in range(2, min(cells // 2, table.shape[1]) + 1):
        most, grid = cells // q, _clumps(_equal_parts(by_column, q).T.copy())
        if len(grid) > _CLUMP_FACTOR * most:
            grid = _equal_parts(grid, _CLUMP_FACTOR * most)
        least = _least_entropies(grid, most, c_log_c)
        for p in range(2, most + 1):
            best = max(best, (least[0] - least[p - 1]) / n / np.log(max(min(p, grid.shape[1]), 2)))
    return best
