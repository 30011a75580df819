"""Exact nearest neighbours of every test row, for batches of column subsets."""

import math

import numpy as np
from scipy import sparse
from sklearn.metrics import pairwise_distances_chunked

from pymoo_fs.scoring.folds import Folds, Layout
from pymoo_fs.scoring.knn.settle import NUMBER, measure, search, settle
from pymoo_fs.scoring.knn.shortlist import CHUNK, merge, scan
from pymoo_fs.scoring.knn.sieve import plan_for
from pymoo_fs.scoring.knn.tiles import pack, prepare
from pymoo_fs.scoring.knn.tree import build, query
from pymoo_fs.threads import thread_map


def _shape(layout: Layout) -> tuple[int, bytes]:
    return len(layout.order), layout.end.tobytes()


class Neighbours:
    """The neighbour search on a dense matrix.

    Rows are numbered in a seeded shuffle, and a tie in distance goes to the lower number.
    `shuffle[number]` is the row that carries a number. The last `n_coded` columns hold codes of
    levels, or NaN for none, and count as a 0/1 column for each level would.
    """

    def __init__(self, X: np.ndarray, folds: Folds, k: int, seed: int, n_coded: int = 0) -> None:
        self.k = k
        self.shuffle = np.random.default_rng(seed).permutation(folds.n_rows)
        numbers = np.argsort(self.shuffle).astype(np.int32)
        self._queries = numbers[folds.rows]
        self._layouts = [
            Layout(numbers[order], begin.astype(np.int32), end.astype(np.int32))
            for order, begin, end in folds.layouts()
        ]
        self.pairs = sum(int((len(order) - end).sum()) for order, _, end in self._layouts)
        shapes = {_shape(layout): layout for layout in self._layouts}
        self._plans = {key: plan_for(key[0], layout.end, k) for key, layout in shapes.items()}
        self._store(X[self.shuffle], n_coded)

    def _store(self, X: np.ndarray, n_coded: int = 0) -> None:
        self._table = np.ascontiguousarray(X, dtype=float)
        self._prepared = prepare(self._table, X.shape[1] - n_coded, self._layouts[0].order)
        # A column of few distinct values counts as a fraction of a dimension.
        sample = self._table[:256]
        repeats = (sample[1:] == sample[:-1]).mean(axis=0)
        self._dimensions = np.clip(-np.log(repeats + 1e-9) / 3, 1 / 3, 1)
        self._dimensions[self._prepared.plain :] = np.inf  # a tree cannot split codes

    def find(self, masks: np.ndarray, threads: int = 1) -> np.ndarray:
        """Neighbours' numbers, [mask, test row, k]. `threads` share the work on each mask."""
        found = [self._find(masks, layout, threads) for layout in self._layouts]
        return found[0] if len(found) == 1 else np.concatenate(found, axis=1)

    def _find(self, masks: np.ndarray, layout: Layout, threads: int) -> np.ndarray:
        out = np.empty((len(masks), len(layout.end), self.k), np.int32)
        is_left = np.ones(len(masks), bool)
        if threads == 1 and (plan := self._plans[_shape(layout)]):
            (near,), (who,) = self._shortlists(layout, threads)
            is_left = search(
                self._table, self._prepared, masks, tuple(layout), plan, near, who, out
            )
        for m in is_left.nonzero()[0]:
            columns = np.flatnonzero(masks[m]).astype(np.uint32)
            by = self._by_tree if self._suits_a_tree(columns, layout) else self._by_scan
            by(columns, layout, threads, out[m])
        return out

    def _suits_a_tree(self, columns: np.ndarray, layout: Layout) -> bool:
        """A tree's cost about triples with each dimension, and a scan's grows with the pairs."""
        pairs = (len(layout.order) - layout.end).sum() / len(layout.order)
        return pairs >= 200 and self._dimensions[columns].sum() <= math.log(pairs / 40, 3)

    def _by_tree(self, columns: np.ndarray, layout: Layout, threads: int, out: np.ndarray) -> None:
        points = np.empty((len(layout.order), len(columns) + 2))
        points[:, :-2] = self._table[:, columns][layout.order]
        points[:, -2], points[:, -1] = layout.order, np.arange(len(points))
        tree = (points, *build(points), tuple(layout))
        thread_map(lambda part: query(*tree, out, part, threads), range(threads), threads)

    def _shortlists(self, layout: Layout, threads: int) -> tuple[np.ndarray, np.ndarray]:
        # Spare slots hold the near ties; a row that has more of them costs a second pass.
        spare = 3 if len(layout.order) < 1000 else 7
        width = CHUNK * math.ceil((self.k + spare) / CHUNK)
        shape = (threads, len(layout.end), width)
        return np.empty(shape, np.float32), np.empty(shape, np.int32)

    def _by_scan(self, columns: np.ndarray, layout: Layout, threads: int, out: np.ndarray) -> None:
        table, parts, (near, who) = self._table, range(threads), self._shortlists(layout, threads)
        packed = pack(self._prepared, columns, layout.order)
        meeting = (packed, layout.order, layout.end, self.k)
        thread_map(lambda p: scan(*meeting, near[p], who[p], p, threads), parts, threads)
        for p in parts[1:]:
            merge(near[0], who[0], near[p], who[p])
        lists = (packed, tuple(layout), near[0], who[0])
        thread_map(lambda p: settle(table, columns, *lists, out, p, threads), parts, threads)

    def distances(self, mask: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        """Each test row's distance from each of its `neighbours` under one mask."""
        squares, columns = np.empty(neighbours.shape), np.flatnonzero(mask).astype(np.uint32)
        plain = np.count_nonzero(mask[: self._prepared.plain])
        measure(self._table, plain, columns, self._queries, neighbours, squares)
        return np.sqrt(squares)


class SparseNeighbours(Neighbours):
    """The same search on a sparse matrix, of which at most a narrow subset is ever dense."""

    _DENSE_COLUMNS = 256

    def _store(self, X: sparse.sparray, n_coded: int = 0) -> None:
        self._matrix = sparse.csc_array(X)

    def find(self, masks: np.ndarray, threads: int = 1) -> np.ndarray:
        return np.array([self._find_one(self._matrix[:, mask], threads) for mask in masks])

    def _find_one(self, X: sparse.sparray, threads: int) -> np.ndarray:
        # To a row with values, all the rows without any tie, and the kernel measures each anew.
        n, filled = X.shape[0], len(np.unique(X.indices))
        if X.shape[1] > self._DENSE_COLUMNS or filled * (n - filled) * X.shape[1] > 15 * n * n:
            return np.concatenate([self._find_wide(X.tocsr(), lay) for lay in self._layouts])
        dense = Neighbours.__new__(Neighbours)
        dense.k, dense._layouts, dense._plans = self.k, self._layouts, self._plans
        dense._store(X.toarray())
        return dense.find(np.ones((1, X.shape[1]), bool), threads)[0]

    def _find_wide(self, X: sparse.sparray, layout: Layout) -> np.ndarray:
        order, begin, end = layout

        def nearest(squares: np.ndarray, start: int) -> np.ndarray:
            keys = (squares.view(np.int64) + NUMBER // 2) & ~NUMBER | order
            for i, row in enumerate(keys, start):
                row[begin[i] : end[i]] = np.iinfo(np.int64).max
            return np.partition(keys, self.k - 1, axis=1)[:, : self.k] & NUMBER

        queries, partners = X[order[: len(end)]], X[order]
        options = {"reduce_func": nearest, "working_memory": 16, "squared": True}
        chunks = pairwise_distances_chunked(queries, partners, **options)
        return np.concatenate(list(chunks)).astype(np.int32)

    def distances(self, mask: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        X = self._matrix[:, mask].tocsr()
        squares = [(X[self._queries] - X[column]).power(2).sum(axis=1) for column in neighbours.T]
        return np.sqrt(np.column_stack(squares))
