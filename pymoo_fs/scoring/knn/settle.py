"""The exact half of the neighbour search.

A row's neighbours are the k partners with the smallest keys. A key is the float64 squared
distance, rounded to 26 bits, followed by the partner's number; numbers are a seeded shuffle of
the rows. Most shortlists show those k beyond doubt. Keys are computed only for the rest.
"""

import numpy as np

from pymoo_fs.scoring.jit import Index, inlined, kernel
from pymoo_fs.scoring.knn.sieve import Plan, sieve
from pymoo_fs.scoring.knn.tiles import (
    PANEL,
    QUERIES,
    TILE,
    Columns,
    Packed,
    fill_tile,
    lanes_from,
    pack,
    reach,
    rounding,
)
from pymoo_fs.scoring.simd import lanes_below, load, lowest_bit, repeat

NUMBER = (1 << 26) - 1  # the bits of a key that hold the partner's number
NO_KEY = np.iinfo(np.int64).max


@inlined
def key_of(square: float, number: Index) -> Index:
    return (np.float64(square).view(np.int64) + NUMBER // 2) & ~NUMBER | number


@inlined
def enter(keys: np.ndarray, key: Index) -> None:
    """Put a key in its place among the sorted `keys`; the largest drops out."""
    for slot in range(len(keys)):
        keys[slot], key = min(keys[slot], key), max(keys[slot], key)


@inlined
def _square(table: np.ndarray, columns: np.ndarray, plain: int, a: Index, b: Index) -> float:
    """The squared distance of two rows. The columns after the first `plain` hold codes."""
    total, a, b = 0.0, np.uint32(a), np.uint32(b)
    for f in range(plain):
        total += (table[a, columns[f]] - table[b, columns[f]]) ** 2
    for f in range(plain, len(columns)):
        ours, theirs = table[a, columns[f]], table[b, columns[f]]
        total += ((ours >= 0) + (theirs >= 0)) * (ours != theirs)
    return total


@inlined
def _offer(
    keys: np.ndarray, table: np.ndarray, columns: np.ndarray, plain: int, a: Index, b: Index
) -> None:
    """Enter b among the sorted `keys` of a's nearest, if it belongs there."""
    enter(keys, key_of(_square(table, columns, plain, a, b), b))


@kernel
def settle(
    table: np.ndarray,
    columns: np.ndarray,
    packed: Packed,
    layout: tuple[np.ndarray, ...],
    near: np.ndarray,
    who: np.ndarray,
    out: np.ndarray,
    part: int,
    parts: int,
) -> None:
    """Write the numbers of each query row's neighbours to `out`, in no particular order."""
    (order, begin, end), (panels, halves, plain, _) = layout, packed
    k, g = out.shape[1], rounding(panels)
    keys, tile = np.empty((QUERIES, k), np.int64), np.empty(TILE, np.float32)
    limit, number_limit = np.empty(QUERIES, np.float32), np.empty(QUERIES, np.int32)
    numbers = np.empty(len(halves), np.int32)
    for position in range(len(order)):
        numbers[position] = order[position]

    for group in range(part * QUERIES, len(out), parts * QUERIES):
        size, crowded = min(QUERIES, len(out) - group), 0
        for r in range(size):
            i = group + r
            limit[r], number_limit[r] = reach(near[i, k - 1], halves[i], g), NUMBER
            for slot in range(k):
                out[i, slot], keys[r, slot] = who[i, slot], NO_KEY
            if near[i, -1] < limit[r]:
                crowded |= 1 << r
            elif near[i, k] < limit[r]:
                sure = 0
                while reach(near[i, sure], halves[i], g) <= near[i, k]:
                    sure += 1
                slot = sure
                while near[i, slot] < limit[r]:
                    _offer(keys[r, sure:], table, columns, plain, order[i], who[i, slot])
                    slot += 1
                for slot in range(sure, k):
                    out[i, slot] = keys[r, slot] & NUMBER
        if not crowded:
            continue

        # More partners are within reach than a shortlist holds: look at all of them again.
        for p in range(len(panels)):
            fill_tile(packed, group, p, tile)
            for r in range(size):
                i = group + r
                hits = lanes_below(load(tile, r * PANEL, PANEL), repeat(limit, r, PANEL))
                hits &= lanes_below(load(numbers, p * PANEL, PANEL), repeat(number_limit, r, PANEL))
                if not (hits and crowded >> r & 1):
                    continue
                hits &= lanes_from(end[i], p) | ~lanes_from(begin[i], p)
                while hits:
                    _offer(
                        keys[r],
                        table,
                        columns,
                        plain,
                        order[i],
                        order[p * PANEL + lowest_bit(hits)],
                    )
                    hits &= hits - 1
                if keys[r, -1] <= NUMBER:  # k duplicates: only a lower number can beat one
                    number_limit[r] = keys[r, -1]
        for r in range(size):
            if crowded >> r & 1:
                for slot in range(k):
                    out[group + r, slot] = keys[r, slot] & NUMBER


@kernel
def search(
    table: np.ndarray,
    prepared: Columns,
    masks: np.ndarray,
    layout: tuple[np.ndarray, ...],
    plan: Plan,
    near: np.ndarray,
    who: np.ndarray,
    out: np.ndarray,
) -> np.ndarray:
    """Both halves for a batch on a short table, `out[mask, query row, k]`, and the masks left."""
    order, is_left = layout[0], np.empty(len(masks), np.bool_)
    chosen = np.empty(masks.shape[1], np.uint32)
    part, parts = np.int64(0), np.int64(1)  # as literals, they would compile the callees twice
    tiles = np.empty((len(plan.corners), TILE), np.float32)
    for m in range(len(masks)):
        count = 0
        for column in range(masks.shape[1]):
            chosen[count] = column
            count += masks[m, column]
        packed = pack(prepared, chosen[:count], order)
        is_left[m] = not sieve(packed, order, plan, tiles, out.shape[2], near, who)
        if not is_left[m]:
            settle(table, chosen[:count], packed, layout, near, who, out[m], part, parts)
    return is_left


@kernel
def measure(
    table: np.ndarray,
    plain: int,
    columns: np.ndarray,
    rows: np.ndarray,
    neighbours: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the squared distance between each of `rows` and each of its neighbours to `out`."""
    for i in range(len(rows)):
        for slot in range(neighbours.shape[1]):
            out[i, slot] = _square(table, columns, plain, rows[i], neighbours[i, slot])
