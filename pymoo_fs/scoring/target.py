"""What is to be predicted, and what a model says about it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True)
class Target:
    """`values` are numbers for regression, else indices into the sorted `classes`."""

    values: np.ndarray
    classes: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "Target":
        """The target of some rows, with every class still listed."""
        return Target(self.values[rows], self.classes)

    @property
    def task(self) -> str:
        return "regression" if self.classes is None else "classification"

    @property
    def labels(self) -> np.ndarray:
        """The target as the user gave it."""
        return self.values if self.classes is None else self.classes[self.values]

    @property
    def positive(self) -> int:
        """The class that binary scores call positive: 1, as in scikit-learn, else the last."""
        assert self.classes is not None
        classes = self.classes.tolist()
        return classes.index(1) if 1 in classes else len(classes) - 1


class Predictions(NamedTuple):
    """Out-of-fold output for a batch of subsets, in the order of `Folds.rows`."""

    values: np.ndarray  # [subset, row], coded like Target.values
    proba: np.ndarray | None = None  # [subset, row, class]
    decision: np.ndarray | None = None  # [subset, row, class]

    def losses(self, truth: np.ndarray) -> np.ndarray:
        """Each row's Brier score, else its 0/1 loss; its squared error for regression."""
        if self.proba is not None:
            hit = self.proba[:, np.arange(len(truth)), truth]
            return np.einsum("src,src->sr", self.proba, self.proba) - 2 * hit + 1
        if truth.dtype.kind == "f":
            return (self.values - truth) ** 2
        return (self.values != truth).astype(float)
