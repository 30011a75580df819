"""The common scores as array formulas over a whole batch of subsets.

Each takes the batch's `Predictions` and the `Truth`, and returns the error of every subset on
every fold. Names and values are scikit-learn's.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.stats import rankdata

from pymoo_fs.scoring.target import Predictions


@dataclass(frozen=True)
class Truth:
    """The true values of the test rows, which `bounds` cuts into folds."""

    values: np.ndarray
    bounds: np.ndarray
    n_classes: int = 0
    positive: int = 0

    def mean(self, by_row: np.ndarray) -> np.ndarray:
        totals = np.add.reduceat(by_row, self.bounds[:-1], axis=-1, dtype=float)
        return totals / (self.bounds[1:] - self.bounds[:-1])

    def count(self, classes: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """How often each class occurs in `classes[subset, row]`: [subset, fold, class]."""
        shape = (len(classes), len(self.bounds) - 1, self.n_classes)
        fold = np.repeat(np.arange(shape[1]), self.bounds[1:] - self.bounds[:-1])
        cells = (np.arange(shape[0])[:, None] * shape[1] + fold) * shape[2] + classes
        flat = None if weights is None else weights.ravel()
        return np.bincount(cells.ravel(), flat, shape[0] * shape[1] * shape[2]).reshape(shape)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.maximum(bottom, 1)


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
        return 1 - scores[:, :, truth.positive]
    weights = actual if average == "weighted" else claimed + actual > 0
    return 1 - (scores * weights).sum(axis=2) / weights.sum(axis=2)


def _roc_auc(predicted: Predictions, truth: Truth) -> np.ndarray:
    output = predicted.proba if predicted.decision is None else predicted.decision
    assert output is not None
    errors = []
    for begin, end in zip(truth.bounds[:-1], truth.bounds[1:], strict=True):
        is_last = truth.values[begin:end] == 1
        n = np.count_nonzero(is_last)
        wins = rankdata(output[:, begin:end, 1], axis=1) @ is_last - n * (n + 1) / 2
        errors.append(1 - wins / (n * (end - begin - n)) if 0 < n < end - begin else wins * np.nan)
    return np.column_stack(errors)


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
