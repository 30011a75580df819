"""The fast, approximate half of the neighbour search.

Half the squared distance between rows a and b is h(a) + h(b) - a.b, with h(a) = a.a / 2. It is
computed in float32 for tiles of 4 x 16 pairs, each pair once. A tile is compared with its rows'
limits while it is still in registers, and the few pairs that pass enter sorted shortlists.
`reach` bounds the rounding error, so that `settle` can tell which shortlists are certain.

Rows are named here by their position in a `Layout`.
"""

from typing import Any

import numpy as np

from pymoo_fs.scoring.jit import inlined, kernel
from pymoo_fs.scoring.simd import (
    add_minus,
    clamp,
    lanes_below,
    load,
    lowest_bit,
    multiply_add,
    repeat,
    shift_up,
    store,
    where_below,
    zeros_like,
)

PANEL = 16  # partner rows per tile
QUERIES = 4  # query rows per tile
BLOCK = 128  # query rows that stay in the cache while the partners stream past
CHUNK = 8  # shortlist entries per vector


def prepare(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A table [column, row] in float32, and each column's grain.

    Centred and within [-1, 1], the columns neither cancel nor overflow. If all chosen columns hold
    multiples of a half, as binary ones do, distances are equal or at least a grain apart. Any
    other column has the grain 0.
    """
    unit = 2.0 ** -int(np.frexp(np.ptp(table, axis=1).max())[1])
    values = table - np.median(table[:, :101], axis=1, keepdims=True)
    values *= unit
    is_grained = ~(table[:, :8] % 0.5).any(axis=1)
    is_grained[is_grained] = ~(table[is_grained] % 0.5).any(axis=1)
    return values.astype(np.float32), is_grained * (unit / 2) ** 2 / 2


@kernel
def pack(prepared: Any, columns: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chosen columns as panels [panel, column, row], and h of each row.

    h also carries the row's number, as a fraction of the grain. That puts tied rows in their final
    order, so that they do not crowd the shortlists.
    """
    values, grains = prepared
    n_panels = (len(order) + PANEL - 1) // PANEL
    panels = np.empty((n_panels, len(columns), PANEL), np.float32)
    rows, halves = np.empty(n_panels * PANEL, np.uint32), np.empty(n_panels * PANEL, np.float32)
    for position in range(len(rows)):
        rows[position] = order[min(position, len(order) - 1)]
    grain = np.inf
    for f in range(len(columns)):
        grain, source = min(grain, grains[columns[f]]), values[columns[f]]
        for p in range(n_panels):
            for lane in range(PANEL):
                panels[p, f, lane] = source[rows[np.uint32(p * PANEL + lane)]]
    for p in range(n_panels):
        squares = zeros_like(load(halves, 0, PANEL))
        for f in range(len(columns)):
            column = load(panels, (p * len(columns) + f) * PANEL, PANEL)
            squares = multiply_add(column, column, squares)
        store(halves, p * PANEL, squares)
    for position in range(len(rows)):
        nudge = grain * rows[position] / values.shape[1] if position < len(order) else np.inf
        halves[position] = (halves[position] + nudge) / 2
    return panels, halves


@inlined
def rounding(panels: np.ndarray) -> Any:
    """g such that a computed distance is within g (h(a) + h(b)) of the true one."""
    return np.float32((2 * panels.shape[1] + 20) * 2.0**-24)


@inlined
def reach(distance: Any, half: Any, g: Any) -> Any:
    """The computed distance from which a row is surely farther than one at `distance`.

    Both distances may be off, and h(b) <= 2 h(a) + 2 distance by the triangle inequality. The
    last term covers underflow.
    """
    return distance + g * (np.float32(4) * distance + np.float32(6) * half) + np.float32(1e-30)


@inlined
def fill_tile(panels: np.ndarray, halves: np.ndarray, i: int, p: int, tile: np.ndarray) -> None:
    """The distances of rows i to i + 3 from the rows of panel p."""
    size = panels.shape[1] * PANEL
    queries, partners = (i >> 4) * size + (i & 15), p * size
    theirs = load(halves, p * PANEL, PANEL)
    dot0 = dot1 = dot2 = dot3 = zeros_like(theirs)
    for f in range(panels.shape[1]):
        at = f * PANEL
        column = load(panels, partners + at, PANEL)
        dot0 = multiply_add(repeat(panels, queries + at, PANEL), column, dot0)
        dot1 = multiply_add(repeat(panels, queries + at + 1, PANEL), column, dot1)
        dot2 = multiply_add(repeat(panels, queries + at + 2, PANEL), column, dot2)
        dot3 = multiply_add(repeat(panels, queries + at + 3, PANEL), column, dot3)
    store(tile, 0, add_minus(repeat(halves, i, PANEL), theirs, dot0))
    store(tile, PANEL, add_minus(repeat(halves, i + 1, PANEL), theirs, dot1))
    store(tile, 2 * PANEL, add_minus(repeat(halves, i + 2, PANEL), theirs, dot2))
    store(tile, 3 * PANEL, add_minus(repeat(halves, i + 3, PANEL), theirs, dot3))


@inlined
def lanes_from(position: int, p: int) -> int:
    """The lanes of panel p that hold `position` and the rows after it."""
    return 0xFFFF << min(max(position - p * PANEL, 0), PANEL) & 0xFFFF


@inlined
def insert(near: np.ndarray, who: np.ndarray, row: int, distance: Any, partner: Any) -> None:
    """Put a partner in its place in a row's shortlist, without a branch; the last drops out."""
    lower, lower_who = distance, partner
    for chunk in range(near.shape[1] // CHUNK):
        at = row * near.shape[1] + chunk * CHUNK
        old, old_who = load(near, at, CHUNK), load(who, at, CHUNK)
        moved, moved_who = shift_up(old, lower), shift_up(old_who, lower_who)
        new_who = where_below(distance, moved, moved_who, partner)
        store(near, at, clamp(distance, moved, old))
        store(who, at, where_below(distance, old, new_who, old_who))
        lower, lower_who = old, old_who


@inlined
def _limit(near: np.ndarray, row: Any, k: int, halves: np.ndarray, g: Any) -> Any:
    """The distance from which a partner cannot matter to a row's shortlist."""
    return min(reach(near[row, np.uint32(k - 1)], halves[row], g), near[row, -1])


@kernel
def scan(
    panels: np.ndarray,
    halves: np.ndarray,
    order: np.ndarray,
    end: np.ndarray,
    k: int,
    near: np.ndarray,
    who: np.ndarray,
    part: int,
    parts: int,
) -> None:
    """Fill the shortlists: `near` with distances, ascending, and `who` with the partners' numbers.

    Query row i meets the rows from `end[i]` on. With several `parts`, each takes its share of the
    pairs and fills lists of its own.
    """
    n_queries, g = len(near), rounding(panels)
    tile, limit = np.empty(QUERIES * PANEL, np.float32), np.empty(len(halves), np.float32)
    for i in range(len(limit)):
        limit[i] = np.inf if i < n_queries else -np.inf
    for i in range(n_queries):
        for slot in range(near.shape[1]):
            near[i, slot] = np.inf

    for block in range(part * BLOCK, n_queries, parts * BLOCK):
        for p in range(end[block] // PANEL, len(panels)):
            first = p * PANEL
            for i in range(block, min(block + BLOCK, n_queries), QUERIES):
                if end[i] >= first + PANEL:
                    break
                fill_tile(panels, halves, i, p, tile)
                ours = theirs = 0
                for r in range(QUERIES):
                    distances = load(tile, r * PANEL, PANEL)
                    ours |= lanes_below(distances, repeat(limit, i + r, PANEL)) << r * PANEL
                    theirs |= lanes_below(distances, load(limit, first, PANEL)) << r * PANEL
                if i + QUERIES > n_queries or end[i + QUERIES - 1] > first:
                    allowed = 0
                    for r in range(QUERIES):
                        if i + r < n_queries:
                            allowed |= lanes_from(end[i + r], p) << r * PANEL
                    ours &= allowed
                    theirs &= allowed
                while ours:
                    bit, ours = lowest_bit(ours), ours & ours - 1
                    row, partner = np.uint32(i + (bit >> 4)), first + (bit & 15)
                    insert(near, who, row, repeat(tile, bit, CHUNK), repeat(order, partner, CHUNK))
                    limit[row] = _limit(near, row, k, halves, g)
                while theirs:
                    bit, theirs = lowest_bit(theirs), theirs & theirs - 1
                    row, partner = np.uint32(first + (bit & 15)), i + (bit >> 4)
                    insert(near, who, row, repeat(tile, bit, CHUNK), repeat(order, partner, CHUNK))
                    limit[row] = _limit(near, row, k, halves, g)


@kernel
def merge(near: np.ndarray, who: np.ndarray, more: np.ndarray, more_who: np.ndarray) -> None:
    """Add another part's shortlists to `near` and `who`."""
    width = near.shape[1]
    for row in range(len(near)):
        for at in range(row * width, (row + 1) * width):
            insert(near, who, row, repeat(more, at, CHUNK), repeat(more_who, at, CHUNK))
