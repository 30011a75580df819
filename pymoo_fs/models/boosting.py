"""Gradient boosting of shallow trees.

It is compiled here because scikit-learn's spends a millisecond on a tree however few the rows,
which is too slow to cross-validate it for several subsets in every fit.
"""

from typing import Self

import numpy as np
from scipy.special import expit, log_softmax, softmax
from sklearn.base import clone

from pymoo_fs.models.plain import Boosted, Form, two_sided
from pymoo_fs.models.trees import BINS, INNER, Trees, grow
from pymoo_fs.models.tunable import Examples, Splits, Tunable, TunableClassifier, TunableRegressor

_COLUMN_SHARE, _MOST_COLUMNS = 0.7, 30  # that a tree sees
_MOST_ROUNDS, _PATIENCE = 300, 10


class _Boosting(Tunable):
    """Newton boosting of trees of depth 4, on the squared error or the log loss.

    Args:
        n_rounds: How many trees there are for each output.

    Attributes:
        gains_: After `tuned`, how much the splits on each column gained.
    """

    def __init__(self, n_rounds: int | None = None, random_state: int | None = None) -> None:
        self.n_rounds = n_rounds
        self.random_state = random_state

    def tuned(self, examples: Examples, splits: Splits) -> tuple[Self, np.ndarray]:
        splits = list(splits)
        trained = np.array([np.isin(np.arange(len(examples.X)), train) for train, _ in splits])
        fits = _Fits(examples, trained * examples.weights, self.random_state)
        tested = np.concatenate([test for _, test in splits])
        fold_of = np.repeat(np.arange(len(splits)), [len(test) for _, test in splits])
        Y, weights = examples.Y[tested], examples.weights[tested]
        best, lowest, held_out = 0, np.inf, Y
        while len(fits.trees) < min(_MOST_ROUNDS, best + _PATIENCE):
            fits.add_round()
            outputs = two_sided(fits.scores[fold_of, :, tested], Y.shape[1] == 2)
            if examples.are_classes:  # along the first axis, a few classes are far quicker
                losses = -log_softmax(outputs.T.copy(), axis=0).T * Y
            else:
                losses = (outputs - Y) ** 2
            if (loss := (weights @ losses).sum()) < 0.999 * lowest:
                best, lowest, held_out = len(fits.trees), loss, outputs
        model = clone(self).set_params(n_rounds=best)
        columns, _, _, gains = map(np.ravel, zip(*fits.trees[:best], strict=True))
        model.gains_ = np.bincount(columns, gains, examples.X.shape[1])
        return model, held_out

    def _form(self, examples: Examples) -> Form:
        fit = _Fits(examples, examples.weights[None], self.random_state)
        start, n_outputs = fit.scores[0, :, 0].copy(), fit.scores.shape[1]
        for _ in range(self.n_rounds or 1):
            fit.add_round()
        columns, bins, leaves, _ = (
            np.reshape(p, (-1, p[0].shape[-1])) for p in zip(*fit.trees, strict=True)
        )
        roots = np.arange(len(columns)) * (2 * INNER + 1)
        nodes = np.zeros((len(roots), 2 * INNER + 1, 4), np.int32)
        nodes[:, :INNER, 0] = columns
        nodes[:, :INNER, 1:3] = roots[:, None, None] + 2 * np.arange(INNER)[:, None] + [1, 2]
        thresholds, values = np.zeros(nodes.shape[:2]), np.zeros((*nodes.shape[:2], n_outputs))
        thresholds[:, :INNER] = fit.edges[columns, bins]
        values[np.arange(len(roots)), INNER:, np.arange(len(roots)) % n_outputs] = leaves
        values[0, INNER:] += start
        values = two_sided(values.reshape(-1, n_outputs), examples.Y.shape[1] == 2)
        return Boosted(roots, nodes.reshape(-1, 4), thresholds.ravel(), values)


class _Fits:
    """Models that grow side by side, each on its own weights of the rows.

    Attributes:
        scores: Their outputs so far, [model, output, row]. Two classes have one output.
        trees: For each round, the columns, bins, leaves and gains of [model, output, node].
    """

    def __init__(self, examples: Examples, weights: np.ndarray, seed: int | None) -> None:
        X, self._are_classes = examples.X, examples.are_classes
        self._Y = np.ascontiguousarray(examples.Y.T[int(examples.Y.shape[1] == 2) :])
        self._weights, self._rng = weights[:, None], np.random.default_rng(seed or 0)
        self.edges = _edges(X[self._rng.permutation(len(X))[:10_000]])
        self._bins = np.array(list(map(np.searchsorted, self.edges, X.T)), np.uint8).T.copy()
        start = (weights @ self._Y.T) / weights.sum(axis=1, keepdims=True)
        if self._are_classes:
            start = np.log(start + 1e-6) - (len(self._Y) == 1) * np.log(1 - start + 1e-6)
        self.scores = start[..., None].repeat(len(X), axis=2)
        self.trees: list[Trees] = []

    def add_round(self) -> None:
        fitted, curvature = self.scores, np.ones(self.scores.shape)
        if self._are_classes:
            fitted = expit(self.scores) if len(self._Y) == 1 else softmax(self.scores, axis=1)
            curvature = fitted * (1 - fitted)
        (n_rows, n_columns), shape = self._bins.shape, self.scores.shape[:2]
        seen = min(int(np.ceil(_COLUMN_SHARE * n_columns)), _MOST_COLUMNS)
        offered = np.array([self._rng.choice(n_columns, seen, replace=False) for _ in self._Y])
        columns, cuts = np.zeros((2, *shape, INNER), np.intp)
        tree = Trees(columns, cuts, np.zeros((*shape, INNER + 1)), np.zeros((*shape, INNER)))
        least = min(8.0, 1 + n_rows / 15) if not self._are_classes else 0.5
        pulls = np.empty(self.scores.shape, complex)
        pulls.real, pulls.imag = (self._Y - fitted) * self._weights, curvature * self._weights
        grow(self._bins, offered.astype(np.uint32), pulls, least, self.scores, tree)
        self.trees.append(tree)


def _edges(sample: np.ndarray) -> np.ndarray:
    """[column, bin]: each bin's upper edge, which lies between two values. The last is inf."""
    ordered = np.sort(sample, axis=0).T
    places = np.linspace(0, len(sample) - 1, BINS + 1).astype(int)[:-1]
    above = np.where(ordered[:, 1:] > ordered[:, :-1], ordered[:, 1:], np.inf)
    following = np.minimum.accumulate(above[:, ::-1], axis=1)[:, ::-1]
    edges = np.sort(ordered[:, places] / 2 + following[:, places] / 2, axis=1)
    edges[:, 1:][edges[:, 1:] == edges[:, :-1]] = np.inf
    edges.sort(axis=1)
    edges[:, -1] = np.inf
    return edges


class BoostingClassifier(TunableClassifier, _Boosting):
    __doc__ = _Boosting.__doc__


class BoostingRegressor(TunableRegressor, _Boosting):
    __doc__ = _Boosting.__doc__
