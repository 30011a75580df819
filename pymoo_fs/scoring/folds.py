"""Fixed train and test splits, and their arrangement for the kernels."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np


class Layout(NamedTuple):
    """An order of rows in which several folds can be searched at once.

    The first `len(begin)` rows of `order` are test rows. The one at position i trains on every
    position outside `begin[i]:end[i]`.
    """

    order: np.ndarray
    begin: np.ndarray
    end: np.ndarray


class Folds:
    """Splits of `n_rows` rows. A training set of None is every row outside the test set.

    `rows` lists the test rows of all folds, and fold f is `rows[bounds[f]:bounds[f + 1]]`.
    Predictions and `fold_of` come in that order. If the folds `are_pooled`, all predictions are
    scored together.
    """

    def __init__(
        self,
        n_rows: int,
        splits: Iterable[tuple[np.ndarray | None, np.ndarray]],
        are_pooled: bool = False,
    ) -> None:
        self.n_rows, self.are_pooled = n_rows, are_pooled
        self._trains: list[np.ndarray | None] = []
        tests = []
        for train, test in splits:
            is_rest = train is None or np.array_equal(train, self._rest(test))
            self._trains.append(None if is_rest else train)
            tests.append(test)
        self.sizes = np.array([len(test) for test in tests])
        self.bounds = np.r_[0, np.cumsum(self.sizes)]
        self.rows = np.concatenate(tests)
        self.fold_of = np.repeat(np.arange(len(tests)), self.sizes)

    def __len__(self) -> int:
        return len(self._trains)

    def __getitem__(self, fold: int) -> tuple[np.ndarray, np.ndarray]:
        train, test = self._trains[fold], self.rows[self.bounds[fold] : self.bounds[fold + 1]]
        return self._rest(test) if train is None else train, test

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return (self[fold] for fold in range(len(self)))

    def _rest(self, test: np.ndarray) -> np.ndarray:
        return np.delete(np.arange(self.n_rows), test)

    @property
    def smallest_train(self) -> int:
        pairs = zip(self._trains, self.sizes, strict=True)
        return min(self.n_rows - size if train is None else len(train) for train, size in pairs)

    def layouts(self) -> Iterator[Layout]:
        """One layout for each run of folds that partitions the rows, and one for any other fold."""
        fold = 0
        while fold < len(self):
            start = self.bounds[fold]
            stop = int(np.searchsorted(self.bounds, start + self.n_rows))
            order = self.rows[start : start + self.n_rows]
            if not (
                stop <= len(self)
                and self.bounds[stop] == start + self.n_rows
                and all(train is None for train in self._trains[fold:stop])
                and len(np.unique(order)) == self.n_rows
            ):
                stop, order = fold + 1, np.concatenate(self[fold][::-1])
            edges, sizes = self.bounds[fold : stop + 1] - start, self.sizes[fold:stop]
            yield Layout(order, np.repeat(edges[:-1], sizes), np.repeat(edges[1:], sizes))
            fold = stop
