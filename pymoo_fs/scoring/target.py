"""What is to be predicted, and what a model says about it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Target:
    """The value to predict for each row.

    Attributes:
        values: Numbers for regression, else indices into `classes`.
        classes: The labels, sorted.
        weights: How much each row counts, if they differ.
        positive: The index of the class that binary scores are about.
    """

    values: np.ndarray
    classes: np.ndarray | None = None
    weights: np.ndarray | None = None
    positive: int = 1

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray) -> Self:
        """The target of some rows, with every class still listed."""
        return replace(self, values=self.values[rows], weights=self.weights_of(rows))

    def weights_of(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.weights is None else self.weights[rows]

    @property
    def task(self) -> str:
        return "regression" if self.classes is None else "classification"

    @property
    def n_classes(self) -> int:
        return 0 if self.classes is None else len(self.classes)

    @property
    def labels(self) -> np.ndarray:
        """The target as the user gave it."""
        return self.values if self.classes is None else self.classes[self.values]

    @property
    def positive_label(self) -> object:
        """The positive class, if there are two."""
        is_binary = self.classes is not None and len(self.classes) == 2
        return self.classes.tolist()[self.positive] if is_binary else None  # type: ignore[union-attr]


class Predictions(NamedTuple):
    """Out-of-fold output for a batch of subsets, in the order of `Folds.rows`."""

    values: np.ndarray  # [subset, row], coded like Target.values
    proba: np.ndarray | None = None  # [subset, row, class]
    decision: np.ndarray | None = None  # [subset, row, class]
    scores: np.ndarray | None = None  # [subset, fold], from a function that needs the fitted model

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """Several folds' predictions end to end, with the outputs that all of them have."""
        fields = zip(*parts, strict=True)
        return cls._make(
            None if any(a is None for a in f) else np.concatenate(f, 1) for f in fields
        )

    def at(
        self, subsets: np.ndarray | slice = slice(None), rows: np.ndarray | None = None
    ) -> "Predictions":
        """The predictions of some subsets, or for some rows, which have no scores by fold."""
        chosen = Predictions._make(None if field is None else field[subsets] for field in self)
        if rows is None:
            return chosen
        return Predictions(*(None if field is None else field[:, rows] for field in chosen[:3]))  # type: ignore[arg-type]

    def losses(self, truth: np.ndarray) -> np.ndarray:
        """Each row's Brier score, else its 0/1 loss; its squared error for regression."""
        if self.proba is not None:
            hit = self.proba[:, np.arange(len(truth)), truth]
            return np.einsum("src,src->sr", self.proba, self.proba) - 2 * hit + 1
        if truth.dtype.kind == "f":
            return (self.values - truth) ** 2
        return (self.values != truth).astype(float)
