"""Folds as blocks of consecutive rows, and what their training rows weigh."""

import numpy as np

from pymoo_fs.scoring.folds import Layout
from pymoo_fs.scoring.target import Target


class Blocks:
    """The folds of one `Layout`: fold f tests `bounds[f]:bounds[f + 1]` and trains on the rest.

    Attributes:
        order: The rows of the table, in this arrangement.
        values, weights: Their target and weight.
        classes: Their class; 0 for regression.
        counts, mass: The training rows of each [fold, class], and the sum of their weights.
        factors: The class weight of each [fold, class].
    """

    def __init__(self, layout: Layout, target: Target) -> None:
        self.order = layout.order
        self.bounds = np.append(np.unique(layout.begin), len(layout.end)).astype(np.intp)
        self.sizes = np.diff(self.bounds)
        self.values = target.values[self.order]
        n = len(self.order)
        self.weights = np.ones(n) if target.weights is None else target.weights[self.order]
        self.classes = self.values.astype(np.intp) if target.n_classes else np.zeros(n, np.intp)
        members = self.classes == np.arange(max(target.n_classes, 1))[:, None]
        self.counts = self.sums(members.astype(float))
        self.mass = self.counts if target.weights is None else self.sums(members * self.weights)
        self.factors = np.ones(self.mass.shape)

    def __len__(self) -> int:
        return len(self.sizes)

    def columns(self, X: np.ndarray, used: np.ndarray) -> np.ndarray:
        """Some columns of the table as [column, row], less a value that is typical of each.

        No model here minds the shift, and without it sums of squares far from zero lose digits.
        """
        columns = X.T[used].take(self.order, axis=1)
        a, b, c = columns[:, 0], columns[:, len(self.order) // 2], columns[:, -1]
        columns -= np.clip(a, np.minimum(b, c), np.maximum(b, c))[:, None]
        return columns

    def reduce(self, ufunc: np.ufunc, neutral: float, columns: np.ndarray) -> np.ndarray:
        """Reduce each column over each fold's training rows: [fold, column]."""
        starts = self.bounds[self.bounds < len(self.order)]
        parts = np.full((len(self) + 2, len(columns)), neutral)
        parts[1 : len(starts) + 1] = ufunc.reduceat(columns, starts, axis=1).T
        before, after = ufunc.accumulate(parts), ufunc.accumulate(parts[::-1])[::-1]
        return ufunc(before[:-2], after[2:])

    def sums(self, columns: np.ndarray) -> np.ndarray:
        return self.reduce(np.add, 0.0, columns)

    def training_weights(self, first: int, last: int) -> np.ndarray:
        """What each row weighs in the fit of some folds: [fold, row]."""
        weights = self.factors[first:last].take(self.classes, axis=1) * self.weights
        for fold, row in enumerate(weights, first):
            row[self.bounds[fold] : self.bounds[fold + 1]] = 0
        return weights
