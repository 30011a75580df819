"""The common scores as array formulas over a whole batch of subsets.

Each takes the batch's `Predictions` and the `Truth`, and returns the error of every subset on
every fold. Names and values are scikit-learn's.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from pymoo_fs.scoring.target import Predictions, Target


@dataclass(frozen=True, eq=False)
class Truth:
    """The target of the test rows, which `bounds` cuts into folds."""

    target: Target
    bounds: np.ndarray

    @property
    def values(self) -> np.ndarray:
        return self.target.values

    @cached_property
    def totals(self) -> np.ndarray:
        """Each fold's rows, or their weight."""
        weights = self.target.weights
        return (
            np.diff(self.bounds) if weights is None else np.add.reduceat(weights, self.bounds[:-1])
        )

    def mean(self, by_row: np.ndarray) -> np.ndarray:
        weighted = by_row if self.target.weights is None else by_row * self.target.weights
        return np.add.reduceat(weighted, self.bounds[:-1], axis=-1, dtype=float) / self.totals

    def count(self, classes: np.ndarray, where: np.ndarray | None = None) -> np.ndarray:
        """How much of each class there is in `classes[subset, row]`: [subset, fold, class]."""
        shape = (len(classes), len(self.bounds) - 1, self.target.n_classes)
        fold = np.repeat(np.arange(shape[1]), self.bounds[1:] - self.bounds[:-1])
        cells = (np.arange(shape[0])[:, None] * shape[1] + fold) * shape[2] + classes
        if self.target.weights is not None:
            where = self.target.weights * (np.ones(classes.shape) if where is None else where)
        flat = None if where is None else where.ravel()
        return np.bincount(cells.ravel(), flat, shape[0] * shape[1] * shape[2]).reshape(shape)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, 1)


def _accuracy(predicted: Predictions, truth: Truth) -> np.ndarray:
    return truth.mean(predicted.values != truth.values)


def _per_class(score: str, average: str, predicted: Predictions, truth: Truth) -> np.ndarray:
    actual = truth.count(truth.values[None])
    hits = truth.count(predicted.values, predicted.values == truth.values)
    if average == "balanced":
        return 1 - _ratio(hits, actual).sum(axis=2) / (actual > 0).sum(axis=2)
    claimed = truth.count(predicted.values)
    bottom = {"precision": claimed, "recall": actual, "f1": (claimed + actual) / 2}[score]
    scores = _ratio(hits, bottom)
    if average == "binary":
        return 1 - scores[:, :, truth.target.positive]
    weights = actual if average == "weighted" else claimed + actual > 0
    return 1 - (scores * weights).sum(axis=2) / weights.sum(axis=2)


def _roc_auc(predicted: Predictions, truth: Truth) -> np.ndarray:
    output = predicted.proba if predicted.decision is None else predicted.decision
    assert output is not None
    weights = np.ones(len(truth.values)) if truth.target.weights is None else truth.target.weights
    folds = map(slice, truth.bounds[:-1], truth.bounds[1:])
    return 1 - np.column_stack(
        [area_under_roc(output[:, f, 1], truth.values[f] == 1, weights[f]) for f in folds]
    )


def area_under_roc(scores: np.ndarray, is_last: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The chance that a row of the last class outscores one of the first; a tie counts half."""
    order = scores.argsort(axis=1)
    scores = np.take_along_axis(scores, order, 1)
    first = weights * ~is_last
    last = weights * is_last
    upto = first[order].cumsum(axis=1)
    edges = np.diff(scores, axis=1, prepend=-np.inf, append=np.inf) != 0
    below = np.maximum.accumulate((upto - first[order]) * edges[:, :-1], axis=1)
    through = np.minimum.accumulate(np.where(edges[:, 1:], upto, np.inf)[:, ::-1], axis=1)[:, ::-1]
    wins = (last[order] * (below + through)).sum(axis=1) / 2
    return wins / (first.sum() * last.sum() or np.nan)


def _squared(predicted: Predictions, truth: Truth) -> np.ndarray:
    return truth.mean((predicted.values - truth.values) ** 2)


def _root_squared(predicted: Predictions, truth: Truth) -> np.ndarray:
    return np.sqrt(_squared(predicted, truth))


def _absolute(predicted: Predictions, truth: Truth) -> np.ndarray:
    return truth.mean(np.abs(predicted.values - truth.values))


def _r2(predicted: Predictions, truth: Truth) -> np.ndarray:
    centred = truth.values - np.repeat(truth.mean(truth.values), np.diff(truth.bounds))
    variance, squared = truth.mean(centred**2), _squared(predicted, truth)
    return np.divide(squared, variance, out=(squared > 0) * 1.0, where=variance > 0)


Formula = Callable[[Predictions, Truth], np.ndarray]

BINARY: dict[str, Formula] = {
    "roc_auc": _roc_auc,
    **{name: partial(_per_class, name, "binary") for name in ("precision", "recall", "f1")},
}
CLASSIFICATION: dict[str, Formula] = {
    "accuracy": _accuracy,
    "balanced_accuracy": partial(_per_class, "recall", "balanced"),
    **{
        f"{name}_{average}": partial(_per_class, name, average)
        for name in ("precision", "recall", "f1")
        for average in ("macro", "weighted")
    },
    **BINARY,
}
REGRESSION: dict[str, Formula] = {
    "r2": _r2,
    "neg_mean_squared_error": _squared,
    "neg_root_mean_squared_error": _root_squared,
    "neg_mean_absolute_error": _absolute,
}
