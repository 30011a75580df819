"""The fast, approximate half of the neighbour search.

Each pair of rows is in one tile. A tile is compared with its rows' limits, and the few pairs that
pass enter sorted shortlists. `settle` then tells which of those are certain.
"""

import numpy as np

from pymoo_fs.scoring.jit import Index, inlined, kernel
from pymoo_fs.scoring.knn.tiles import (
    PANEL,
    QUERIES,
    TILE,
    Packed,
    fill_tile,
    lanes_from,
    reach,
    rounding,
)
from pymoo_fs.scoring.simd import (
    Vector,
    lanes_below,
    load,
    lowest_bit,
    maximum,
    minimum,
    repeat,
    shift_up,
    store,
    where_below,
)

BLOCK = 128  # query rows that stay in the cache while the partners stream past
CHUNK = 8  # shortlist entries per vector


@inlined
def insert(near: np.ndarray, who: np.ndarray, row: int, distance: Vector, partner: Vector) -> None:
    """Put a partner in its place in a row's shortlist, without a branch; the last drops out."""
    lower, lower_who = distance, partner
    for chunk in range(near.shape[1] // CHUNK):
        at = row * near.shape[1] + chunk * CHUNK
        old, old_who = load(near, at, CHUNK), load(who, at, CHUNK)
        moved, moved_who = shift_up(old, lower), shift_up(old_who, lower_who)
        new_who = where_below(distance, moved, moved_who, partner)
        store(near, at, minimum(maximum(distance, moved), old))
        store(who, at, where_below(distance, old, new_who, old_who))
        lower, lower_who = old, old_who


@inlined
def passing(tiles: np.ndarray, at: int, limit: np.ndarray, i: int, first: int) -> tuple[int, int]:
    """A bit for each pair of a tile that is within its query row's limit, and its partner's."""
    ours = theirs = 0
    for r in range(QUERIES):
        distances = load(tiles, at + r * PANEL, PANEL)
        ours |= lanes_below(distances, repeat(limit, i + r, PANEL)) << r * PANEL
        theirs |= lanes_below(distances, load(limit, first, PANEL)) << r * PANEL
    return ours, theirs


@inlined
def empty(near: np.ndarray) -> None:
    for row in range(len(near)):
        for slot in range(near.shape[1]):
            near[row, slot] = np.inf


@inlined
def _limit(near: np.ndarray, row: Index, k: int, halves: np.ndarray, g: np.float32) -> np.float32:
    """The distance from which a partner cannot matter to a row's shortlist."""
    return min(reach(near[row, np.uint32(k - 1)], halves[row], g), near[row, -1])


@kernel
def scan(
    packed: Packed,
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
    panels, halves, n_queries, g = packed.panels, packed.halves, len(near), rounding(packed.panels)
    tile, limit = np.empty(TILE, np.float32), np.empty(len(halves), np.float32)
    for i in range(len(limit)):
        limit[i] = np.inf if i < n_queries else -np.inf
    empty(near)

    for block in range(part * BLOCK, n_queries, parts * BLOCK):
        for p in range(end[block] // PANEL, len(panels)):
            first = p * PANEL
            for i in range(block, min(block + BLOCK, n_queries), QUERIES):
                if end[i] >= first + PANEL:
                    break
                fill_tile(packed, i, p, tile)
                ours, theirs = passing(tile, 0, limit, i, first)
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
