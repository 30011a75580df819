"""A fold's scatter matrix Z Z', where Z[column, row] is its centred, weighted, scaled rows."""

from typing import NamedTuple, Self

import numpy as np

from pymoo_fs.scoring.jit import kernel, step
from pymoo_fs.scoring.linear.blocks import Blocks
from pymoo_fs.scoring.linear.lapack import row_products
from pymoo_fs.scoring.linear.loops import add_multiple
from pymoo_fs.scoring.linear.moments import Moments

_MOST_CANCELLED = 200.0  # a difference may be this many times smaller than its terms


class Design(NamedTuple):
    """The columns, and how each fold centres, weighs and scales them."""

    columns: np.ndarray  # [column, row]
    bounds: np.ndarray
    classes: np.ndarray  # [row]
    root_weights: np.ndarray  # [row]
    root_factors: np.ndarray  # [fold, class]
    mass: np.ndarray  # [fold, group]; rows are centred all together, or each on its class
    means: np.ndarray  # [fold, group, column]
    spread: np.ndarray  # [fold, column], within the groups
    scales: np.ndarray  # [fold, column]; 0 where there is no spread

    @classmethod
    def of(cls, blocks: Blocks, columns: np.ndarray, groups: Moments, scales: np.ndarray) -> Self:
        spread = groups.within
        roots = np.sqrt(blocks.weights), np.sqrt(blocks.factors)
        centring = np.ascontiguousarray(groups.mass), np.ascontiguousarray(groups.means), spread
        return cls(columns, blocks.bounds, blocks.classes, *roots, *centring, scales * (spread > 0))


@step
def training_weights(design: Design, fold: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions of a fold's training rows, and the roots of their weights."""
    begin, gap = design.bounds[fold], design.bounds[fold + 1] - design.bounds[fold]
    n = len(design.classes) - gap
    rows, roots = np.empty(n, np.uintp), np.empty(n)
    for i in range(n):
        row = i if i < begin else i + gap
        rows[i] = row
        roots[i] = design.root_weights[row] * design.root_factors[fold, design.classes[row]]
    return rows, roots


@step
def training_rows(design: Design, chosen: np.ndarray, fold: int) -> np.ndarray:
    """Z itself."""
    rows, roots = training_weights(design, fold)
    Z, groups = np.empty((len(chosen), len(rows))), np.empty(len(rows), np.uintp)
    for i in range(len(rows)):
        groups[i] = design.classes[rows[i]] if design.mass.shape[1] > 1 else 0
    for a in range(len(chosen)):
        x, means = design.columns[chosen[a]], design.means[fold, :, chosen[a]]
        scale = design.scales[fold, chosen[a]]
        for i in range(len(rows)):
            Z[a, i] = (x[rows[i]] - means[groups[i]]) * (roots[i] * scale)
    return Z


@kernel
def fill_scatter(
    design: Design, chosen: np.ndarray, fold: int, A: np.ndarray, total: np.ndarray, G: np.ndarray
) -> None:
    """G's upper triangle: the products of all rows, less those of the test rows and of the means.

    A[column, row] and `total` carry the weighted rows and their products from fold to fold, so the
    folds must come in order.
    """
    size, n = A.shape
    is_stale = fold == 0
    for c in range(design.root_factors.shape[1]):
        is_stale |= design.root_factors[fold, c] != design.root_factors[fold - 1, c]
    if is_stale:
        roots = np.empty(n)
        for i in range(n):
            roots[i] = design.root_weights[i] * design.root_factors[fold, design.classes[i]]
        for a in range(size):
            x = design.columns[chosen[a]]
            for i in range(n):
                A[a, i] = x[i] * roots[i]
        row_products(A, 1.0, 0.0, total)

    scales, means = np.empty(size), np.empty(size)
    for a in range(size):
        scales[a] = design.scales[fold, chosen[a]]
        if scales[a] and total[a, a] > _MOST_CANCELLED * design.spread[fold, chosen[a]]:
            row_products(training_rows(design, chosen, fold), 1.0, 0.0, G)
            return
    row_products(A[:, design.bounds[fold] : design.bounds[fold + 1]], 1.0, 0.0, G)
    for g in range(design.mass.shape[1]):
        for a in range(size):
            means[a] = design.means[fold, g, chosen[a]]
        for a in range(size):
            add_multiple(design.mass[fold, g] * means[a], means[a:], G[a, a:])
    for a in range(size):
        row, whole, others = G[a, a:], total[a, a:], scales[a:]
        for b in range(len(row)):
            row[b] = (whole[b] - row[b]) * (scales[a] * others[b])


def all_scatters(design: Design) -> np.ndarray:
    """The upper triangles of [fold, column, column]."""
    size, n = design.columns.shape
    scatters = np.empty((len(design.mass), size, size))
    chosen, A, total = np.arange(size), np.empty((size, n)), np.empty((size, size))
    for fold, G in enumerate(scatters):
        fill_scatter(design, chosen, fold, A, total, G)
    return scatters
