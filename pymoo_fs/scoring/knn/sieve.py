"""The shortlists of a short table, whose distances can all be kept.

`scan` learns each row's limit as it goes, and so admits some 25 partners to find 5. Here the limit
comes first. A row's partners fall into 16 groups, and the k-th lowest of the groups' minima is no
lower than its k-th distance. About 6 partners are within that.
"""

from typing import NamedTuple

import numpy as np

from pymoo_fs.scoring.jit import inlined, kernel
from pymoo_fs.scoring.knn.shortlist import CHUNK, empty, insert, passing
from pymoo_fs.scoring.knn.tiles import PANEL, QUERIES, SPAN, TILE, Packed, add_span, reach, rounding
from pymoo_fs.scoring.simd import (
    Vector,
    count_bits,
    load,
    lowest_bit,
    maximum,
    minimum,
    repeat,
    store,
)

_MOST_TILES = 2**14  # 4 MB
_MOST_NEIGHBOURS = 11  # with more, the groups' minima say little
_MOST_PARTNERS = 4  # within the limits, for each neighbour
_BARRIER = np.array([np.inf, -np.inf], np.float32).repeat(PANEL)


class Plan(NamedTuple):
    """The tiles of a layout.

    Attributes:
        corners: [tile, 2]: its first query row and its first partner.
        barred: [tile, query]: how many of the first partners are none of that row's.
    """

    corners: np.ndarray
    barred: np.ndarray


def plan_for(n: int, end: np.ndarray, k: int) -> Plan | None:
    """The plan of a layout of n rows; None if it is too long to be sieved."""
    if (n - end + PANEL).sum() > _MOST_TILES * TILE or k > _MOST_NEIGHBOURS:
        return None
    ends = np.r_[end, [n] * (-len(end) % QUERIES)].reshape(-1, QUERIES)
    firsts = np.arange(0, n, PANEL)[:, None]
    panel, group = np.nonzero(ends[:, 0] < np.minimum(firsts + PANEL, n))
    corners = np.column_stack([group * QUERIES, panel * PANEL]).astype(np.int32)
    return Plan(corners, np.clip(ends[group] - firsts[panel], 0, PANEL).astype(np.uint8))


@inlined
def _bar(tiles: np.ndarray, t: int, barred: np.ndarray) -> None:
    """Put the pairs of a tile that share a fold infinitely far apart."""
    for r in range(QUERIES):
        at, barrier = t * TILE + r * PANEL, load(_BARRIER, PANEL - barred[t, r], PANEL)
        store(tiles, at, maximum(load(tiles, at, PANEL), barrier))


@inlined
def _lower(minima: np.ndarray, at: int, distances: Vector) -> Vector:
    """Lower some minima to `distances`, and give what they do not keep."""
    held = load(minima, at, PANEL)
    store(minima, at, minimum(held, distances))
    return maximum(held, distances)


@inlined
def _note(
    tiles: np.ndarray, at: int, i: int, first: int, ours: np.ndarray, theirs: np.ndarray
) -> None:
    """Take a tile into the minima of its query rows, [row, group], and partners, [group, row]."""
    least = load(tiles, at, PANEL)
    for r in range(QUERIES):
        distances = load(tiles, at + r * PANEL, PANEL)
        _lower(ours, (i + r) * PANEL, distances)
        least = minimum(least, distances)
    _lower(theirs, (i >> 2 & 15) * theirs.shape[1] + first, least)


@kernel
def _measure(packed: Packed, plan: Plan, tiles: np.ndarray, k: int) -> np.ndarray:
    """Fill the tiles, and give each row a distance within which it has k partners."""
    size, width, corners = len(packed.halves), packed.panels.shape[1], plan.corners
    ours, theirs = np.empty((size, PANEL), np.float32), np.empty((PANEL, size), np.float32)
    lowest, lanes = np.empty((k, size), np.float32), np.empty(PANEL, np.float32)
    empty(ours)
    empty(theirs)
    empty(lowest)
    for start in range(0, width, SPAN):
        for t in range(len(tiles)):
            i, first = corners[t, 0], corners[t, 1]
            add_span(packed, i, first >> 4, start, tiles, t * TILE)
            if start + SPAN >= width:
                if plan.barred[t, QUERIES - 1]:
                    _bar(tiles, t, plan.barred)
                _note(tiles, t * TILE, i, first, ours, theirs)
    for first in range(0, size, PANEL):
        for group in range(PANEL):
            for lane in range(PANEL):
                lanes[lane] = ours[np.uint32(first + lane), group]
            rest = minimum(load(lanes, 0, PANEL), load(theirs, group * size + first, PANEL))
            for place in range(k):
                rest = _lower(lowest, place * size + first, rest)
    return lowest[k - 1]


@kernel
def sieve(
    packed: Packed,
    order: np.ndarray,
    plan: Plan,
    tiles: np.ndarray,
    k: int,
    near: np.ndarray,
    who: np.ndarray,
) -> bool:
    """Fill the shortlists as `scan` does, unless many rows tie. `tiles` has room for the plan's."""
    limit, corners, g = _measure(packed, plan, tiles, k), plan.corners, rounding(packed.panels)
    for row in range(len(limit)):
        limit[row] = reach(limit[row], packed.halves[row], g) if row < len(near) else -np.inf
    empty(near)

    # Which tiles have pairs to enter is unforeseeable, so they are listed without a branch.
    waiting, count = np.empty((2 * len(tiles) + 1, 2), np.int64), np.uint32(0)
    spare = _MOST_PARTNERS * k * len(near)
    for t in range(len(tiles)):
        ours, theirs = passing(tiles, t * TILE, limit, corners[t, 0], corners[t, 1])
        count = _list(waiting, count, ours, 2 * t)
        count = _list(waiting, count, theirs, 2 * t + 1)
        spare -= count_bits(ours) + count_bits(theirs)
        if spare < 0:
            return False
    while count:
        listed, count = count, np.uint32(0)
        for entry in range(listed):
            bits, side = waiting[entry, 0], waiting[entry, 1]
            tile, bit = np.uint32(side >> 1), lowest_bit(bits)
            query, partner = corners[tile, 0] + (bit >> 4), corners[tile, 1] + (bit & 15)
            swap = (query ^ partner) * (side & 1)
            distance = repeat(tiles, tile * TILE + bit, CHUNK)
            insert(near, who, query ^ swap, distance, repeat(order, partner ^ swap, CHUNK))
            count = _list(waiting, count, bits & bits - 1, side)
    return True


@inlined
def _list(waiting: np.ndarray, count: np.uint32, bits: int, side: int) -> np.uint32:
    waiting[count, 0], waiting[count, 1] = bits, side
    return np.uint32(count + (bits != 0))
