"""The dummy model."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags

from pymoo_fs.kinds import Table
from pymoo_fs.scoring.target import Predictions, Target


class StandIn(BaseEstimator):
    """Passes for a fitted classifier, or without `classes_` for a regressor."""

    classes_: np.ndarray | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor" if self.classes_ is None else "classifier"
        return tags


class Guesser(StandIn):
    """Gives every row the same shares of the classes, or the same number."""

    def __init__(self, guess: np.ndarray, classes: np.ndarray | None) -> None:
        self.guess, self.classes_ = guess, classes

    @classmethod
    def of(cls, target: Target) -> Self:
        if target.classes is None:
            return cls(np.average(target.values, weights=target.weights), None)
        totals = np.bincount(target.values, target.weights, target.n_classes)
        return cls(totals / totals.sum(), target.classes)

    def guesses(self, n_rows: int) -> Predictions:
        if self.classes_ is None:
            return Predictions(np.full((1, n_rows), self.guess))
        shares = np.tile(self.guess, (1, n_rows, 1))
        return Predictions(np.full((1, n_rows), self.guess.argmax()), shares, shares)

    def predict(self, X: Table) -> np.ndarray:
        values = self.guesses(X.shape[0]).values[0]
        return values if self.classes_ is None else self.classes_[values]

    def predict_proba(self, X: Table) -> np.ndarray:
        return np.tile(self.guess, (X.shape[0], 1))

    def decision_function(self, X: Table) -> np.ndarray:
        shares = self.predict_proba(X)
        return shares[:, 1] if shares.shape[1] == 2 else shares

    def score(self, X: Table, y: np.ndarray, sample_weight: np.ndarray | None = None) -> float:
        metric = r2_score if self.classes_ is None else accuracy_score
        return metric(y, self.predict(X), sample_weight=sample_weight)
