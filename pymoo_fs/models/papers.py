"""The papers' classifiers, as scikit-learn estimators."""

from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pymoo_fs.kinds import Table

__all__ = ["KernelELM", "WeightedKNN"]


class KernelELM(ClassifierMixin, BaseEstimator):
    """Kernel extreme learning machine, the classifier of IBBO (doi:10.1155/2019/9517568).

    It is kernel ridge regression on targets of +1 and -1, one column per class, with the kernel
    `exp(-|x - z|^2 / width)`. Like every such model it holds a matrix of rows x rows.

    The paper gives no settings, so the defaults are reconstructed. They suit standardised
    features: use `scale="standard"`.

    Args:
        C: The inverse of the ridge penalty.
        width: The kernel's width; None is the number of features.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "C": [Interval(Real, 0, None, closed="neither")],
        "width": [Interval(Real, 0, None, closed="neither"), None],
    }

    def __init__(self, C: float = 10.0, width: float | None = None) -> None:
        self.C = C
        self.width = width

    def kernel(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        """The kernel between the rows of two centred matrices."""
        width = self.width or X.shape[1]
        x_norms, z_norms = (X * X).sum(axis=1), (Z * Z).sum(axis=1)
        # Two more columns bring the norms into the product, which saves three passes over it.
        left = np.column_stack([2 * X, -x_norms, -np.ones(len(X))]) / width
        exponent = left @ np.column_stack([Z, np.ones(len(Z)), z_norms]).T
        return np.exp(exponent, out=exponent)

    def system(self, X: np.ndarray) -> np.ndarray:
        """K + I / C."""
        matrix = self.kernel(X, X)
        np.fill_diagonal(matrix, 1 + 1 / self.C)
        return matrix

    def fit(self, X: Table, y: np.ndarray) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        self.mean_ = X.mean(axis=0)
        self.X_ = X - self.mean_
        factor = linalg.cho_factor(self.system(self.X_).T, overwrite_a=True)
        self.weights_ = linalg.cho_solve(factor, np.where(y[:, None] == self.classes_, 1.0, -1.0))
        return self

    def _outputs(self, X: Table) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.kernel(X - self.mean_, self.X_) @ self.weights_

    def decision_function(self, X: Table) -> np.ndarray:
        outputs = self._outputs(X)
        return outputs[:, 1] if len(self.classes_) == 2 else outputs

    def predict(self, X: Table) -> np.ndarray:
        winners = self._outputs(X).argmax(axis=1)
        return self.classes_[winners]


def _closeness(distances: np.ndarray) -> np.ndarray:
    return 1 / (1 + distances)


class WeightedKNN(KNeighborsClassifier):
    """The classifier of NCOBL-MOFSA (doi:10.3233/JIFS-232128): a vote weighs 1 / (1 + distance).

    The paper asks only for weights in [0, 1] that fall with distance. The formula and the five
    neighbours are reconstructed.
    """

    def __init__(self, n_neighbors: int = 5) -> None:
        super().__init__(n_neighbors=n_neighbors, weights=_closeness)
