"""Growing the shallow trees of gradient boosting, from histograms of binned columns."""

from typing import NamedTuple

import numpy as np

from pymoo_fs.scoring.jit import inlined, kernel

DEPTH, BINS = 4, 64
INNER = 2**DEPTH - 1  # the nodes that split, in the order of a heap; the leaves follow
_RATE, _PENALTY = 0.12, 1.0
_NOISE = 1e-9  # what a subtraction may leave in an empty bin


class Trees(NamedTuple):
    """Arrays [model, output, node]. A row goes left if its bin in the column is at most the cut."""

    columns: np.ndarray
    cuts: np.ndarray
    leaves: np.ndarray
    gains: np.ndarray


@inlined
def _count(
    bins: np.ndarray, offered: np.ndarray, rows: np.ndarray, pulls: np.ndarray, sums: np.ndarray
) -> None:
    """Add up the slopes and curvatures of some rows, as sums[offered column, bin]."""
    for j in range(len(offered)):
        for b in range(BINS):
            sums[j, b] = 0
    for row in rows:
        for j in range(len(offered)):
            sums[j, bins[row, offered[j]]] += pulls[row]


@inlined
def _merit(total: complex) -> float:
    return total.real**2 / (total.imag + _PENALTY)


@inlined
def _best_split(sums: np.ndarray, total: complex, least: float) -> tuple[float, int, int, complex]:
    """Its gain, the offered column, the cut, and the left side's sums. Without one, all go left."""
    best, whole = (0.0, 0, BINS - 1, total), _merit(total)
    for j in range(len(sums) if 2 * least <= total.imag else 0):
        left = 0j
        for b in range(BINS):
            left += sums[j, b]
            if left.imag > total.imag - least:
                break
            if sums[j, b].imag > _NOISE and least <= left.imag:
                gain = _merit(left) + _merit(total - left) - whole
                if gain > best[0] + _NOISE * gain:
                    best = gain, j, b, left
    return best


@inlined
def _part(bins: np.ndarray, column: int, cut: int, rows: np.ndarray) -> int:
    """Move the rows that go left to the front, and count them."""
    count = 0
    for place in range(len(rows)):
        row = rows[place]
        rows[place], rows[count] = rows[count], row
        count += bins[row, column] <= cut
    return count


@kernel
def grow(
    bins: np.ndarray,
    offered: np.ndarray,
    pulls: np.ndarray,
    least: float,
    scores: np.ndarray,
    trees: Trees,
) -> None:
    """Add a tree to the `scores` of each [model, output]. A side needs `least` curvature.

    A row's pull has its slope as the real part and its curvature as the imaginary, so that one
    addition takes both. Of two siblings only the smaller is counted; the other is the rest.
    """
    sums = np.empty((INNER, offered.shape[1], BINS), np.complex128)
    totals, spans = np.empty(2 * INNER + 1, np.complex128), np.empty((2 * INNER + 1, 2), np.intp)
    rows = np.empty(len(bins), np.uint32)
    for m in range(scores.shape[0]):
        for c in range(scores.shape[1]):
            own, columns, cuts, count = pulls[m, c], trees.columns[m, c], trees.cuts[m, c], 0
            totals[0] = 0
            for row in range(len(bins)):
                rows[count], totals[0] = row, totals[0] + own[row]
                count += own[row] != 0
            spans[0, 0], spans[0, 1] = 0, count
            _count(bins, offered[c], rows[:count], own, sums[0])
            for node in range(INNER):
                gain, j, cuts[node], left = _best_split(sums[node], totals[node], least)
                trees.gains[m, c, node], columns[node] = gain, offered[c, j]
                start, stop, child = spans[node, 0], spans[node, 1], 2 * node + 1
                middle = start + _part(bins, columns[node], cuts[node], rows[start:stop])
                spans[child, 0], spans[child, 1], totals[child] = start, middle, left
                spans[child + 1, 0], spans[child + 1, 1] = middle, stop
                totals[child + 1] = totals[node] - left
                if child < INNER:
                    small = child + (stop - middle < middle - start)
                    _count(
                        bins, offered[c], rows[spans[small, 0] : spans[small, 1]], own, sums[small]
                    )
                    for j in range(offered.shape[1]):
                        for b in range(BINS):
                            sums[2 * child + 1 - small, j, b] = sums[node, j, b] - sums[small, j, b]
            for leaf in range(INNER + 1):
                total = totals[INNER + leaf]
                trees.leaves[m, c, leaf] = _RATE * total.real / (total.imag + _PENALTY)
            for row in range(len(bins)):
                at = np.uint32(0)
                for _ in range(DEPTH):
                    at = np.uint32(2 * at + 1 + (bins[row, np.uint32(columns[at])] > cuts[at]))
                scores[m, c, row] += trees.leaves[m, c, np.uint32(at - INNER)]
