"""Distances in float32, for tiles of 4 x 16 pairs of rows.

Half the squared distance between rows a and b is h(a) + h(b) - a.b, with h(a) = a.a / 2. `reach`
bounds its rounding error. Rows are named here by their position in a `Layout`.

A column of codes stands for a 0/1 column for each: it adds 1 to a.b where two codes are equal.
"""

import math
from typing import NamedTuple

import numpy as np

from pymoo_fs.scoring.jit import inlined, kernel
from pymoo_fs.scoring.simd import (
    Vector,
    add,
    load,
    multiply_add,
    repeat,
    store,
    subtract,
    where_equal,
    zeros_like,
)

PANEL = 16  # partner rows per tile
QUERIES = 4  # query rows per tile
TILE = QUERIES * PANEL
SPAN = 128  # columns that are summed at a time: they stay in the cache, and round less
_FINEST = 1024  # steps


class Columns(NamedTuple):
    """A table in float32.

    Attributes:
        values: [column, place]. Centred and within [-1, 1], they neither cancel nor overflow.
        steps: If a column holds multiples of 1 / q, as a scaled count or code does, its q; else 0.
        unit: The factor from the table to `values`.
        plain: How many columns come before those of codes, in which NaN is no level.
        places: Where each row of the table is in `values`.
    """

    values: np.ndarray
    steps: np.ndarray
    unit: float
    plain: int
    places: np.ndarray


class Packed(NamedTuple):
    """Some columns, ready for tiles.

    Attributes:
        panels: [panel, column, row]. The first `plain` columns are numbers.
        halves: h of each row.
        match: What equal codes add to a.b, as an array of one.
    """

    panels: np.ndarray
    halves: np.ndarray
    plain: int
    match: np.ndarray


def prepare(table: np.ndarray, plain: int, order: np.ndarray) -> Columns:
    """A table, stored so that its rows are quickest to `pack` in this order."""
    numbers, (n, width) = table[:, :plain], table.shape
    above = numbers - numbers.min(axis=0)
    unit = 2.0 ** -int(np.frexp(above.max(initial=1 if plain < width else 1e-100))[1])
    steps = np.r_[_steps(above), np.ones(width - plain, int)]
    above -= np.sort(above[:33], axis=0)[min(n, 33) // 2]
    above *= unit
    rows, places = np.r_[order, np.delete(np.arange(n), order)], np.empty(n, np.uint32)
    places[rows] = np.arange(len(rows))
    values = np.zeros((width, len(rows) + -len(rows) % PANEL), np.float32)
    values[:plain, : len(rows)] = above.astype(np.float32)[rows].T
    values[plain:, : len(rows)] = table[rows, plain:].T
    return Columns(values, steps, unit, plain, places)


def _steps(above: np.ndarray) -> np.ndarray:
    """The q of each column, given its values above the least."""
    least = np.min(above, axis=0, where=above > 0, initial=1)
    steps = np.rint(1 / least.clip(1 / _FINEST)).astype(int)
    for rows in (slice(8), slice(None)):
        values, q = above[rows, steps > 0], steps[steps > 0]
        steps[steps > 0] *= (np.rint(values * q) / q == values).all(axis=0)
    return steps


@kernel
def pack(table: Columns, columns: np.ndarray, order: np.ndarray) -> Packed:
    """The chosen columns, which are in ascending order, with the rows in an `order`.

    If all columns are in steps, distances are equal or at least a grain apart. h then carries the
    row's number too, as a fraction of the grain. That puts tied rows in their final order, so that
    they do not crowd the shortlists.
    """
    values, n_panels, width = table.values, (len(order) + PANEL - 1) // PANEL, len(columns)
    panels = np.empty((n_panels, width, PANEL), np.float32)
    rows, halves = np.empty(n_panels * PANEL, np.uint32), np.empty(n_panels * PANEL, np.float32)
    is_in_order, steps, plain, match = True, 1, 0, np.empty(1, np.float32)
    match[0] = min(table.unit, 1.0) ** 2
    for position in range(len(rows)):
        rows[position], halves[position] = table.places[order[min(position, len(order) - 1)]], 0
        is_in_order &= rows[position] == min(position, len(order) - 1)
    for start in range(0, width, SPAN):
        for f in range(start, min(start + SPAN, width)):
            own, source = table.steps[columns[f]], columns[f] * values.shape[1]
            plain += columns[f] < table.plain
            if steps and own != steps:
                steps = 0 if steps > _FINEST else steps * own // math.gcd(steps, own)
            for p in range(n_panels):
                if is_in_order:
                    store(panels, (p * width + f) * PANEL, load(values, source + p * PANEL, PANEL))
                else:
                    for lane in range(PANEL):
                        panels[p, f, lane] = values[columns[f], rows[np.uint32(p * PANEL + lane)]]
        for p in range(n_panels):
            squares = zeros_like(load(halves, 0, PANEL))
            for f in range(start, min(start + SPAN, width)):
                column = load(panels, (p * width + f) * PANEL, PANEL)
                if f < plain:
                    squares = multiply_add(column, column, squares)
                else:
                    squares = add(squares, where_equal(column, column, repeat(match, 0, PANEL)))
            store(halves, p * PANEL, add(load(halves, p * PANEL, PANEL), squares))
    grain = min(table.unit / steps, 1.0) ** 2 / 2 if steps else 0.0
    for position in range(len(rows)):
        nudge = grain * order[position] / values.shape[1] if position < len(order) else np.inf
        halves[position] = (halves[position] + nudge) / 2
    return Packed(panels, halves, plain, match)


@inlined
def rounding(panels: np.ndarray) -> np.float32:
    """g such that a computed distance is within g (h(a) + h(b)) of the true one."""
    width = panels.shape[1]
    return np.float32((2 * min(width, SPAN) + 4 * (width // SPAN) + 20) * 2.0**-24)


@inlined
def reach(distance: np.float32, half: np.float32, g: np.float32) -> np.float32:
    """The computed distance from which a row is surely farther than one at `distance`.

    Both distances may be off, and h(b) <= 2 h(a) + 2 distance by the triangle inequality. The
    last term covers underflow.
    """
    return distance + g * (np.float32(4) * distance + np.float32(6) * half) + np.float32(1e-30)


@inlined
def add_span(packed: Packed, i: int, p: int, start: int, tiles: np.ndarray, at: int) -> None:
    """Take the columns from `start` into the tile at `at`: rows i to i + 3 against panel p."""
    panels, halves, plain, match = packed
    size = panels.shape[1] * PANEL
    queries, partners = (i >> 4) * size + (i & 15), p * size
    theirs = load(halves, p * PANEL, PANEL)
    dot0 = dot1 = dot2 = dot3 = zeros_like(theirs)
    for f in range(start, min(start + SPAN, plain)):
        column = load(panels, partners + f * PANEL, PANEL)
        dot0 = multiply_add(repeat(panels, queries + f * PANEL, PANEL), column, dot0)
        dot1 = multiply_add(repeat(panels, queries + f * PANEL + 1, PANEL), column, dot1)
        dot2 = multiply_add(repeat(panels, queries + f * PANEL + 2, PANEL), column, dot2)
        dot3 = multiply_add(repeat(panels, queries + f * PANEL + 3, PANEL), column, dot3)
    for f in range(max(start, plain), min(start + SPAN, panels.shape[1])):
        column, one = load(panels, partners + f * PANEL, PANEL), repeat(match, 0, PANEL)
        dot0 = add(dot0, where_equal(repeat(panels, queries + f * PANEL, PANEL), column, one))
        dot1 = add(dot1, where_equal(repeat(panels, queries + f * PANEL + 1, PANEL), column, one))
        dot2 = add(dot2, where_equal(repeat(panels, queries + f * PANEL + 2, PANEL), column, one))
        dot3 = add(dot3, where_equal(repeat(panels, queries + f * PANEL + 3, PANEL), column, one))
    _take_off(dot0, halves, i, theirs, start, tiles, at)
    _take_off(dot1, halves, i + 1, theirs, start, tiles, at + PANEL)
    _take_off(dot2, halves, i + 2, theirs, start, tiles, at + 2 * PANEL)
    _take_off(dot3, halves, i + 3, theirs, start, tiles, at + 3 * PANEL)


@inlined
def _take_off(
    dots: Vector,
    halves: np.ndarray,
    row: int,
    theirs: Vector,
    start: int,
    tiles: np.ndarray,
    at: int,
) -> None:
    before = load(tiles, at, PANEL) if start else add(repeat(halves, row, PANEL), theirs)
    store(tiles, at, subtract(before, dots))


@inlined
def fill_tile(packed: Packed, i: int, p: int, tile: np.ndarray) -> None:
    """The distances of rows i to i + 3 from the rows of panel p."""
    add_span(packed, i, p, 0, tile, 0)
    for start in range(SPAN, packed.panels.shape[1], SPAN):
        add_span(packed, i, p, start, tile, 0)


@inlined
def lanes_from(position: int, p: int) -> int:
    """The lanes of panel p that hold `position` and the rows after it."""
    return 0xFFFF << min(max(position - p * PANEL, 0), PANEL) & 0xFFFF
