"""Models that tune themselves on folds, and whose fitted state is a plain form."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.model_selection import KFold
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from pymoo_fs.kinds import Table
from pymoo_fs.models.plain import Form

Splits = Iterable[tuple[np.ndarray, np.ndarray]]


class Examples(NamedTuple):
    """`Y` has a column for a quantity, or a 0/1 column for each class. The weights average 1."""

    X: np.ndarray
    Y: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray | None) -> Self:
        Y = np.eye(n_classes)[y] if n_classes else y[:, None].astype(float)
        return cls(X, Y, np.ones(len(y)) if weights is None else weights / np.mean(weights))

    @property
    def are_classes(self) -> bool:
        return self.Y.shape[1] > 1


class Tunable(BaseEstimator):
    """A parameter that is None is chosen by five-fold cross-validation in `fit`."""

    random_state: int | None

    def tuned(self, examples: Examples, splits: Splits) -> tuple[Self, np.ndarray]:
        """A copy with every parameter set, and its logits or numbers for the splits' test rows."""
        raise NotImplementedError

    def _form(self, examples: Examples) -> Form:
        raise NotImplementedError

    def fit(self, X: Table, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        X, y = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        if sample_weight is not None:
            sample_weight = _check_sample_weight(sample_weight, X, ensure_non_negative=True)
        if is_classifier(self):
            check_classification_targets(y)
            self.classes_, y = np.unique(y, return_inverse=True)
        examples, model = Examples.of(X, y, len(getattr(self, "classes_", ())), sample_weight), self
        if any(
            value is None for name, value in self.get_params().items() if name != "random_state"
        ):
            folds = KFold(min(5, len(y)), shuffle=True, random_state=self.random_state or 0)
            model, _ = self.tuned(examples, list(folds.split(X)))
        self.form_ = model._form(examples)
        return self

    def _outputs(self, X: Table) -> np.ndarray:
        check_is_fitted(self)
        return self.form_.outputs(validate_data(self, X, dtype=float, reset=False))


class TunableClassifier(ClassifierMixin, Tunable):
    def predict_proba(self, X: Table) -> np.ndarray:
        return softmax(self._outputs(X), axis=1)

    def predict(self, X: Table) -> np.ndarray:
        winners = self._outputs(X).argmax(axis=1)
        return self.classes_[winners]


class TunableRegressor(RegressorMixin, Tunable):
    def predict(self, X: Table) -> np.ndarray:
        return self._outputs(X)[:, 0]
