"""A k-d tree for few columns on many rows, where most pairs need no look.

It orders partners by the same keys as `settle`, so it finds the same neighbours. A node knows its
lowest row number as well as its box, which lets a search skip thousands of tied duplicates.
"""

import numpy as np

from pymoo_fs.scoring.jit import Index, inlined, kernel
from pymoo_fs.scoring.knn.settle import NO_KEY, NUMBER, enter, key_of

_LEAF = 16
_START, _STOP, _CHILD, _LOWEST = range(4)  # a node's rows, its first child and its lowest number


@kernel
def build(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Reorder `points`, whose rows are (*coordinates, number, position), into nodes and boxes."""
    width = points.shape[1] - 2
    nodes = np.empty((2 * len(points), 4), np.int32)
    boxes = np.empty((2 * len(points), 2, width + 1))
    nodes[0, _START], nodes[0, _STOP] = 0, len(points)
    node, n_nodes = 0, 1
    while node < n_nodes:
        start, stop = nodes[node, _START], nodes[node, _STOP]
        axis, widest, pivot = width, 0.0, 0.0
        for f in range(width + 1):
            low, high, total = np.inf, -np.inf, 0.0
            for row in range(start, stop):
                value = points[np.uint32(row), f]
                low, high, total = min(low, value), max(high, value), total + value
            boxes[node, 0, f], boxes[node, 1, f] = low, high
            if high - low > widest and (f < width or widest == 0):  # duplicates split by number
                mean = total / (stop - start)
                axis, widest, pivot = f, high - low, mean if low <= mean < high else low
        nodes[node, _LOWEST], nodes[node, _CHILD] = boxes[node, 0, width], 0
        if stop - start > _LEAF and widest > 0:
            middle = start
            for row in range(start, stop):
                a, b = np.uint32(row), np.uint32(middle)
                middle += points[a, axis] <= pivot
                for f in range(width + 2):
                    points[a, f], points[b, f] = points[b, f], points[a, f]
            nodes[node, _CHILD] = n_nodes
            nodes[n_nodes, _START], nodes[n_nodes, _STOP] = start, middle
            nodes[n_nodes + 1, _START], nodes[n_nodes + 1, _STOP] = middle, stop
            n_nodes += 2
        node += 1
    return nodes[:n_nodes], boxes[:n_nodes]


@inlined
def _lowest_key(
    points: np.ndarray, query: Index, nodes: np.ndarray, boxes: np.ndarray, node: Index
) -> Index:
    total = 0.0
    for f in range(points.shape[1] - 2):
        value = points[query, f]
        total += (value - min(max(value, boxes[node, 0, f]), boxes[node, 1, f])) ** 2
    return key_of(total, nodes[node, _LOWEST])


@kernel
def query(
    points: np.ndarray,
    nodes: np.ndarray,
    boxes: np.ndarray,
    layout: tuple[np.ndarray, ...],
    out: np.ndarray,
    part: int,
    parts: int,
) -> None:
    """Write the numbers of each query row's neighbours to `out`."""
    _, begin, end = layout
    width, k = points.shape[1] - 2, out.shape[1]
    keys = np.empty(k, np.int64)
    stack = np.empty(len(nodes), np.uint32)
    bounds = np.empty(len(nodes), np.int64)
    for q in range(
        np.uint32(len(points) * part // parts), np.uint32(len(points) * (part + 1) // parts)
    ):
        i = np.uint32(points[q, width + 1])
        if i >= len(out):
            continue
        for slot in range(k):
            keys[slot] = NO_KEY
        stack[0], bounds[0], depth = 0, 0, 1
        while depth:
            depth -= 1
            node = stack[np.uint32(depth)]
            if bounds[np.uint32(depth)] >= keys[-1]:
                continue
            left = np.uint32(nodes[node, _CHILD])
            if left:
                a = _lowest_key(points, q, nodes, boxes, left)
                b = _lowest_key(points, q, nodes, boxes, np.uint32(left + 1))
                far, near = np.uint32(depth), np.uint32(depth + 1)
                stack[far], bounds[far] = left + (a <= b), max(a, b)
                stack[near], bounds[near] = left + (a > b), min(a, b)
                depth += 2
                continue
            for row in range(np.uint32(nodes[node, _START]), np.uint32(nodes[node, _STOP])):
                total = 0.0
                for f in range(width):
                    total += (points[q, f] - points[row, f]) ** 2
                key = key_of(total, np.int64(points[row, width]))
                if key < keys[-1] and not begin[i] <= points[row, width + 1] < end[i]:
                    enter(keys, key)
        for slot in range(k):
            out[i, slot] = keys[slot] & NUMBER
