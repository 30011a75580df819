"""Exact nearest neighbours of every test row, for batches of column subsets."""

import numpy as np
from scipy import sparse
from sklearn.metrics import pairwise_distances_chunked

from pymoo_fs.scoring.folds import Folds, Layout
from pymoo_fs.scoring.settle import NUMBER, measure, search, settle
from pymoo_fs.scoring.shortlist import CHUNK, merge, pack, scan
from pymoo_fs.scoring.threads import thread_map


class Neighbours:
    """The neighbour search on a dense matrix.

    Rows are numbered in a seeded shuffle, and a tie in distance goes to the lower number.
    `shuffle[number]` is the row that carries a number.
    """

    def __init__(self, X: np.ndarray, folds: Folds, k: int, seed: int) -> None:
        self.k = k
        self.shuffle = np.random.default_rng(seed).permutation(folds.n_rows)
        numbers = np.argsort(self.shuffle).astype(np.int32)
        self._queries = numbers[folds.rows]
        self._layouts = [
            Layout(numbers[order], begin.astype(np.int32), end.astype(np.int32))
            for order, begin, end in folds.layouts()
        ]
        self.pairs = sum(int((len(order) - end).sum()) for order, _, end in self._layouts)
        self._store(X[self.shuffle])

    def _store(self, X: np.ndarray) -> None:
        self._table = np.ascontiguousarray(X.T, dtype=float)
        # Centred and within [-1, 1], the columns neither cancel nor overflow in float32.
        self._centre = np.median(self._table[:, :101], axis=1)
        spread = np.ptp(self._table, axis=1)
        self._unit = 2.0 ** -int(np.frexp(spread.max())[1])

    def find(self, masks: np.ndarray, threads: int = 1) -> np.ndarray:
        """Neighbours' numbers, [mask, test row, k]. `threads` share the work on each mask."""
        found = [self._find(masks, layout, threads) for layout in self._layouts]
        return found[0] if len(found) == 1 else np.concatenate(found, axis=1)

    def _find(self, masks: np.ndarray, layout: Layout, threads: int) -> np.ndarray:
        table, k, n_queries = self._table, self.k, len(layout.end)
        out = np.empty((len(masks), n_queries, k), np.int32)
        # Spare slots hold the near ties; a row that has more of them costs a second pass.
        width = CHUNK * (k // CHUNK + 1 + (k % CHUNK > 5 or len(layout.order) > 1000))
        near = np.empty((threads, n_queries, width), np.float32)
        who = np.empty(near.shape, np.int32)
        if threads == 1:
            search(table, self._centre, self._unit, masks, tuple(layout), near[0], who[0], out)
            return out

        def share(mask: np.ndarray, out: np.ndarray) -> None:
            columns = np.flatnonzero(mask).astype(np.uint32)
            packed = pack(table, self._centre, self._unit, columns, layout.order)
            meeting = (*packed, layout.order, layout.end, k)
            parts = range(threads)
            thread_map(lambda p: scan(*meeting, near[p], who[p], p, threads), parts, threads)
            for p in parts[1:]:
                merge(near[0], who[0], near[p], who[p])
            lists = (*packed, tuple(layout), near[0], who[0])
            thread_map(lambda p: settle(table, columns, *lists, out, p, threads), parts, threads)

        for mask, mask_out in zip(masks, out, strict=True):
            share(mask, mask_out)
        return out

    def distances(self, mask: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        """Each test row's distance from each of its `neighbours` under one mask."""
        squares = np.zeros(neighbours.shape)
        measure(self._table, np.flatnonzero(mask), self._queries, neighbours, squares)
        return np.sqrt(squares)


class SparseNeighbours(Neighbours):
    """The same search on a sparse matrix, of which at most a narrow subset is ever dense."""

    _DENSE_COLUMNS = 256

    def _store(self, X: sparse.sparray) -> None:
        self._matrix = sparse.csc_array(X)

    def find(self, masks: np.ndarray, threads: int = 1) -> np.ndarray:
        return np.array([self._find_one(self._matrix[:, mask], threads) for mask in masks])

    def _find_one(self, X: sparse.sparray, threads: int) -> np.ndarray:
        if X.shape[1] > self._DENSE_COLUMNS:
            return np.concatenate([self._find_wide(X.tocsr(), lay) for lay in self._layouts])
        dense = Neighbours.__new__(Neighbours)
        dense.k, dense._layouts = self.k, self._layouts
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
