"""Fitted named models as plain arrays, which outlive a release of scikit-learn.

The names of the forms and of their fields are part of the file format of a saved selection.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations
from typing import ClassVar, Literal

import numpy as np
from sklearn import neighbors
from sklearn.base import BaseEstimator
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils import gen_batches

from pymoo_fs.models.papers import WeightedKNN
from pymoo_fs.scoring.jit import kernel
from pymoo_fs.scoring.simd import exp

Output = Literal["probabilities", "logits", "margins"]

FORMS: dict[str, type["Form"]] = {}


@dataclass(eq=False)
class Form:
    """Maps encoded rows to a number, or to one for each class.

    Attributes:
        gives: Whether a classifier's numbers are probabilities, their logarithms up to a
            constant, or margins that only order the classes.
        holds_rows: Whether the arrays include training rows.
    """

    gives: ClassVar[Output]
    holds_rows: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        FORMS[cls.__name__] = cls

    def outputs(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError


@dataclass(eq=False)
class Neighbours(Form):
    """`targets` are indices of classes or numbers. The rows are in the order that settles ties."""

    gives: ClassVar = "probabilities"
    holds_rows: ClassVar = True

    rows: np.ndarray
    targets: np.ndarray
    k: int
    is_weighted: bool

    @cached_property
    def _model(self) -> BaseEstimator:
        is_quantity = self.targets.dtype.kind == "f"
        kind = neighbors.KNeighborsRegressor if is_quantity else neighbors.KNeighborsClassifier
        weights = WeightedKNN().weights if self.is_weighted else "uniform"
        return kind(int(self.k), weights=weights).fit(self.rows, self.targets)

    def outputs(self, X: np.ndarray) -> np.ndarray:
        is_quantity = self.targets.dtype.kind == "f"
        return self._model.predict(X)[:, None] if is_quantity else self._model.predict_proba(X)


@dataclass(eq=False)
class Linear(Form):
    gives: ClassVar = "logits"

    coefficients: np.ndarray  # [column, output]
    intercepts: np.ndarray

    def outputs(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coefficients + self.intercepts


@dataclass(eq=False)
class Gaussians(Form):
    gives: ClassVar = "logits"

    means: np.ndarray  # [class, column]
    variances: np.ndarray
    priors: np.ndarray

    def outputs(self, X: np.ndarray) -> np.ndarray:
        pairs = zip(self.means, self.variances, strict=True)
        costs = [(np.square(X - mean) / var).sum(axis=1) + np.log(var).sum() for mean, var in pairs]
        return np.log(self.priors + 1e-300) - np.transpose(costs) / 2


@dataclass(eq=False)
class Kernel(Form):
    """sum(coefficients[i] exp(-gamma |x - centres[i]|^2)) + intercepts."""

    gives: ClassVar = "margins"
    holds_rows: ClassVar = True

    centres: np.ndarray
    gamma: float
    coefficients: np.ndarray  # [centre, output]
    intercepts: np.ndarray

    def outputs(self, X: np.ndarray) -> np.ndarray:
        likeness = partial(rbf_kernel, Y=self.centres, gamma=float(self.gamma))
        return _expansion(likeness, X, self.coefficients, 2**21) + self.intercepts


@dataclass(eq=False)
class KernelDuels(Kernel):
    """An output for each pair of classes. The most wins decide, and then the sum of the margins."""

    def outputs(self, X: np.ndarray) -> np.ndarray:
        duels = super().outputs(X)
        n = round((1 + np.sqrt(1 + 8 * duels.shape[1])) / 2)
        first, second = np.eye(n)[np.transpose(list(combinations(range(n), 2)))]
        margins = duels @ (first - second)
        return (duels >= 0) @ first + (duels < 0) @ second + margins / (3 * (abs(margins) + 1))


@dataclass(eq=False)
class Matern(Form):
    """sum(coefficients[i] matern(factor x, centres[i])) + intercepts."""

    gives: ClassVar = "logits"
    holds_rows: ClassVar = True

    centres: np.ndarray
    factor: float
    coefficients: np.ndarray  # [centre, output]
    intercepts: np.ndarray

    def outputs(self, X: np.ndarray) -> np.ndarray:
        likeness = partial(matern, B=self.centres)
        return _expansion(likeness, X * self.factor, self.coefficients, 2**17) + self.intercepts


def _expansion(
    likeness: Callable[[np.ndarray], np.ndarray],
    X: np.ndarray,
    coefficients: np.ndarray,
    cells: int,
) -> np.ndarray:
    """`likeness(X) @ coefficients`, with about so many `cells` of the former held at a time."""
    batches = gen_batches(len(X), 1 + cells // len(coefficients))
    return np.concatenate([likeness(X[rows]) @ coefficients for rows in batches])


def matern(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """(1 + r) exp(-r), for the distance r between each row of A and each of B."""
    centre = B.mean(axis=0)
    A, B = A - centre, B - centre
    products = A @ B.T
    _to_matern(products, np.square(A).sum(axis=1), np.square(B).sum(axis=1))
    return products


@kernel
def _to_matern(products: np.ndarray, a_norms: np.ndarray, b_norms: np.ndarray) -> None:
    for i in range(len(a_norms)):
        row = products[i]
        for j in range(len(b_norms)):
            r = np.sqrt(abs(a_norms[i] + b_norms[j] - 2 * row[j]))
            row[j] = (1 + r) * exp(-r)


@dataclass(eq=False)
class Forest(Form):
    """The sum of the values of the leaves that a row reaches.

    A node goes left if its column is at most its threshold. A leaf has no children, and a child
    comes after its parent.
    """

    gives: ClassVar[Output] = "probabilities"
    precision: ClassVar[type] = np.float32

    roots: np.ndarray
    nodes: np.ndarray  # [node, (column, left, right, whether a gap goes left)]
    thresholds: np.ndarray
    values: np.ndarray  # [node, output]

    def __post_init__(self) -> None:
        # The kernel checks no bounds, and the arrays may come from a damaged file.
        n, children = len(self.nodes), self.nodes[:, 1:3]
        is_inner = (children > np.arange(n)[:, None]) & (children < n)
        shapes = self.nodes.shape, self.thresholds.shape, self.values.shape[:-1]
        is_whole = shapes == ((n, 4), (n,), (n,))
        has_roots = ((self.roots >= 0) & (self.roots < n)).all() and self.nodes[:, 0].min() >= 0
        if not (is_whole and has_roots and (is_inner.all(axis=1) | (children[:, 0] == 0)).all()):
            raise ValueError("the nodes do not form trees")

    def outputs(self, X: np.ndarray) -> np.ndarray:
        if self.nodes[:, 0].max() >= X.shape[1]:
            raise ValueError("a tree tests a column that the model lacks")
        sums = np.zeros((len(X), self.values.shape[1]))
        rounded = np.ascontiguousarray(X.clip(-3e38, 3e38).astype(self.precision), float)
        _add_leaves(rounded, self.roots, self.nodes, self.thresholds, self.values, sums)
        return sums


@dataclass(eq=False)
class Boosted(Forest):
    gives: ClassVar = "logits"
    precision: ClassVar[type] = np.float64


@kernel
def _add_leaves(
    X: np.ndarray,
    roots: np.ndarray,
    nodes: np.ndarray,
    thresholds: np.ndarray,
    values: np.ndarray,
    sums: np.ndarray,
) -> None:
    for root in roots:
        for i in range(len(X)):
            node = root
            while nodes[node, 1]:
                x = X[i, nodes[node, 0]]
                goes_left = x <= thresholds[node] or (np.isnan(x) and nodes[node, 3] == 1)
                node = nodes[node, 1] if goes_left else nodes[node, 2]
            for output in range(values.shape[1]):
                sums[i, output] += values[node, output]


def two_sided(values: np.ndarray, is_binary: bool) -> np.ndarray:
    """The single logit of two classes as one for each."""
    return np.concatenate([-values, values], axis=-1) / 2 if is_binary else values
