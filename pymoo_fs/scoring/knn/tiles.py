"""Distances in float32, for tiles of 4 x 16 pairs of rows.

Half the squared distance between rows a and b is h(a) + h(b) - a.b, with h(a) = a.a / 2. `reach`
bounds its rounding error. Rows are named here by their position in a `Layout`.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pymoo_fs.scoring.jit import inlined, kernel
from pymoo_fs.scoring.simd import add, load, multiply_add, repeat, store, subtract, zeros_like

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
        places: Where each row of the table is in `values`.
    """

    values: np.ndarray
    steps: np.ndarray
    unit: float
    places: np.ndarray


def prepare(table: np.ndarray, order: np.ndarray) -> Columns:
    """A table [column, row], stored so that its rows are quickest to `pack` in this order."""
    above = table - table.min(axis=1, keepdims=True)
    unit = 2.0 ** -int(np.frexp(above.max())[1])
    rows = np.r_[order, np.delete(np.arange(table.shape[1]), order)]
    places = np.empty(table.shape[1], np.uint32)
    places[rows] = np.arange(len(rows))
    sample = np.sort(table[:, :33], axis=1)
    values = np.zeros((len(table), len(rows) + -len(rows) % PANEL), np.float32)
    np.multiply(table[:, rows] - sample[:, [sample.shape[1] // 2]], unit, values[:, : len(rows)])
    return Columns(values, _steps(above), unit, places)


def _steps(above: np.ndarray) -> np.ndarray:
    """The q of each column, given its values above the least."""
    least = np.min(above, axis=1, where=above > 0, initial=1)
    steps = np.rint(1 / least.clip(1 / _FINEST)).astype(int)
    for rows in (slice(8), slice(None)):
        multiples = above[steps > 0, rows] * steps[steps > 0, None]
        steps[steps > 0] *= (abs(multiples - np.rint(multiples)) < 1e-12).all(axis=1)
    return steps


@kernel
def pack(table: Columns, columns: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chosen columns as panels [panel, column, row], and h of each row.

    If all columns are in steps, distances are equal or at least a grain apart. h then carries the
    row's number too, as a fraction of the grain. That puts tied rows in their final order, so that
    they do not crowd the shortlists.
    """
    values, n_panels, width = table.values, (len(order) + PANEL - 1) // PANEL, len(columns)
    panels = np.empty((n_panels, width, PANEL), np.float32)
    rows, halves = np.empty(n_panels * PANEL, np.uint32), np.empty(n_panels * PANEL, np.float32)
    is_in_order, steps = True, 1
    for position in range(len(rows)):
        rows[position], halves[position] = table.places[order[min(position, len(order) - 1)]], 0
        is_in_order &= rows[position] == min(position, len(order) - 1)
    for start in range(0, width, SPAN):
        for f in range(start, min(start + SPAN, width)):
            own, source = table.steps[columns[f]], columns[f] * values.shape[1]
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
                squares = multiply_add(column, column, squares)
            store(halves, p * PANEL, add(load(halves, p * PANEL, PANEL), squares))
    grain = (table.unit / steps) ** 2 / 2 if steps else 0.0
    for position in range(len(rows)):
        nudge = grain * order[position] / values.shape[1] if position < len(order) else np.inf
        halves[position] = (halves[position] + nudge) / 2
    return panels, halves


@inlined
def rounding(panels: np.ndarray) -> Any:
    """g such that a computed distance is within g (h(a) + h(b)) of the true one."""
    width = panels.shape[1]
    return np.float32((2 * min(width, SPAN) + 4 * (width // SPAN) + 20) * 2.0**-24)


@inlined
def reach(distance: Any, half: Any, g: Any) -> Any:
    """The computed distance from which a row is surely farther than one at `distance`.

    Both distances may be off, and h(b) <= 2 h(a) + 2 distance by the triangle inequality. The
    last term covers underflow.
    """
    return distance + g * (np.float32(4) * distance + np.float32(6) * half) + np.float32(1e-30)


@inlined
def add_span(
    panels: np.ndarray, halves: np.ndarray, i: int, p: int, start: int, tiles: np.ndarray, at: int
) -> None:
    """Take the columns from `start` into the tile at `at`: rows i to i + 3 against panel p."""
    size = panels.shape[1] * PANEL
    queries, partners = (i >> 4) * size + (i & 15), p * size
    theirs = load(halves, p * PANEL, PANEL)
    dot0 = dot1 = dot2 = dot3 = zeros_like(theirs)
    for f in range(start, min(start + SPAN, panels.shape[1])):
        column = load(panels, partners + f * PANEL, PANEL)
        dot0 = multiply_add(repeat(panels, queries + f * PANEL, PANEL), column, dot0)
        dot1 = multiply_add(repeat(panels, queries + f * PANEL + 1, PANEL), column, dot1)
        dot2 = multiply_add(repeat(panels, queries + f * PANEL + 2, PANEL), column, dot2)
        dot3 = multiply_add(repeat(panels, queries + f * PANEL + 3, PANEL), column, dot3)
    _take_off(dot0, halves, i, theirs, start, tiles, at)
    _take_off(dot1, halves, i + 1, theirs, start, tiles, at + PANEL)
    _take_off(dot2, halves, i + 2, theirs, start, tiles, at + 2 * PANEL)
    _take_off(dot3, halves, i + 3, theirs, start, tiles, at + 3 * PANEL)


@inlined
def _take_off(
    dots: Any, halves: np.ndarray, row: int, theirs: Any, start: int, tiles: np.ndarray, at: int
) -> None:
    before = load(tiles, at, PANEL) if start else add(repeat(halves, row, PANEL), theirs)
    store(tiles, at, subtract(before, dots))


@inlined
def fill_tile(panels: np.ndarray, halves: np.ndarray, i: int, p: int, tile: np.ndarray) -> None:
    """The distances of rows i to i + 3 from the rows of panel p."""
    add_span(panels, halves, i, p, 0, tile, 0)
    for start in range(SPAN, panels.shape[1], SPAN):
        add_span(panels, halves, i, p, start, tile, 0)


@inlined
def lanes_from(position: int, p: int) -> int:
    """The lanes of panel p that hold `position` and the rows after it."""
    return 0xFFFF << min(max(position - p * PANEL, 0), PANEL) & 0xFFFF
