"""What the rivals measure on the table itself, at no cost in evaluations."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from pymoo_fs.algorithms.core.pareto import min_max_scaled
from pymoo_fs.problems import FeatureSelectionProblem

_MAX_CELLS = 2**24
_MIN_ROWS, _MAX_ROWS = 100, 2000
_QUANTILES = (0.2, 0.4, 0.6, 0.8)


class Sample(NamedTuple):
    """Up to 2,000 of the rows being searched, with one column on [0, 1] for each feature.

    The sources know only numeric columns and classes. Here a feature with several columns is the
    one most correlated with the target, and a numeric target is cut into five equal classes.
    """

    X: np.ndarray
    y: np.ndarray

    @classmethod
    def of(cls, problem: FeatureSelectionProblem) -> Self:
        n_rows = np.clip(_MAX_CELLS // len(problem.owners), _MIN_ROWS, _MAX_ROWS)
        rows = np.random.default_rng(problem.seed).permutation(len(problem.target))[:n_rows]
        (X, owners), y = problem.numbers(rows), problem.target.values[rows]
        X = X.toarray() if sparse.issparse(X) else X
        if problem.task == "regression":
            y = np.searchsorted(np.quantile(y, _QUANTILES), y)
        columns = cls(min_max_scaled(X), np.unique(y, return_inverse=True)[1])
        order = np.lexsort((-columns.correlations(), owners))
        leaders = order[np.searchsorted(owners[order], np.arange(problem.n_var))]
        return cls(columns.X[:, leaders], columns.y)

    def correlations(self) -> np.ndarray:
        """Each feature's absolute Pearson correlation with the class codes; 0 for a constant."""
        y = self.y - self.y.mean()
        spread = len(y) * self.X.std(axis=0) * y.std()
        return np.abs(np.einsum("r,rf->f", y, self.X)) / np.where(spread > 0, spread, np.inf)

    def fisher_scores(self) -> np.ndarray:
        """Each feature's scatter between the classes over its scatter within them."""
        classes = [self.X[self.y == label] for label in range(self.y.max() + 1)]
        mean = self.X.mean(axis=0)
        between = sum(len(rows) * (rows.mean(axis=0) - mean) ** 2 for rows in classes)
        return between / np.maximum(sum(len(rows) * rows.var(axis=0) for rows in classes), 1e-12)
