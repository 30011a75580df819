"""Fitting L2 logistic regression on several folds of the same rows.

1. A pilot fit to the folds' mean weights gives all of them a start and a preconditioner.
2. They descend together in float32 until they are near their minima.
3. Newton steps from a float64 gradient finish. One that moves no margin by more than 1e-3 leaves
   an error of the order of its square, and is itself solved to 1e-6.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.linalg import lapack

from pymoo_fs.scoring.linear.descent import LARGE_MARGIN, Descent, descend
from pymoo_fs.scoring.linear.softmax import fill_probabilities

# Moves of a margin that end each stage:
_PILOT, _NEAR, _LAST_NEWTON_STEP, _SOLVED = 0.3, 2e-4, 1e-3, 1e-6
_MOST_HESSIANS, _MOST_STEPS, _MOST_NEWTON_STEPS = 40, 100, 5

_ABSENT = -1e6  # the intercept of a class without training rows
_JITTER = 2e-6  # keeps a float32 Hessian positive definite
_NEGLIGIBLE = 0.05  # a row with this share of the mean curvature hardly shapes a preconditioner
_STEPS=[3,12]

@dataclass(frozen=True, eq=False)
class Logits:
    """The fits of consecutive folds. Fold f tests the rows `bounds[f]:bounds[f + 1]`."""

    X: np.ndarray  # [column, row]; the last column is the intercept's
    hits: np.ndarray  # [output, row], 1 where the row is of that class
    weights: np.ndarray  # [fold, row]
    penalties: np.ndarray  # [fold, column]
    present: np.ndarray  # [fold, output]
    bounds: np.ndarray

    def apart(self) -> Iterator[Self]:
        for f in range(len(self.weights)):
            own = self.weights[f, None], self.penalties[f, None], self.present[f, None]
            yield type(self)(self.X, self.hits, *own, self.bounds[f : f + 2])

    def test_margins(self) -> np.ndarray:
        """[output, test row]; NaN if a fold does not converge even with a pilot of its own."""
        with np.errstate(all="ignore"):
            coefficients = self._fit()
        if coefficients is not None:
            tests = (self.X[:, begin:end] for begin, end in pairwise(self.bounds.tolist()))
            return np.concatenate(list(map(np.matmul, coefficients, tests)), axis=1)
        if len(self.weights) > 1:
            return np.hstack([fit.test_margins() for fit in self.apart()])
        return np.full((len(self.hits), self.bounds[1] - self.bounds[0]), np.nan)

    def _fit(self) -> np.ndarray | None:
        """The coefficients [fold, output, column], if all folds converge."""
        X, n_folds = self.X.astype(np.float32), len(self.weights)
        weights, penalties = (a.sum(axis=0)[None] / n_folds for a in (self.weights, self.penalties))
        pilot = self._state(X, weights, penalties, self.present.max(axis=0)[None], 0.0)
        inverses = _fly(pilot)
        state = self._state(X, self.weights, self.penalties, self.present, pilot.coefficients)
        if not descend(state, inverses, False, _MOST_STEPS, _NEAR):
            return None
        for _ in range(_MOST_NEWTON_STEPS):
            before = self._make_exact(state)
            if not descend(state, inverses, True, _MOST_STEPS, _SOLVED):
                return None
            allowed = _LAST_NEWTON_STEP * (1 + abs(before) / LARGE_MARGIN)
            if (abs(state.margins - before) <= allowed).all():
                return self._without_noise(state.coefficients.reshape(*self.present.shape, -1))
        return None

    def _state(
        self,
        X: np.ndarray,
        weights: np.ndarray,
        penalties: np.ndarray,
        present: np.ndarray,
        start: np.ndarray | float,
    ) -> Descent:
        coefficients = np.full((*present.shape, len(X)), start)
        if not present.all():
            shares = (present / present.sum(axis=1, keepdims=True))[..., None]
            coefficients -= (shares * coefficients).sum(axis=1, keepdims=True)
            coefficients[present == 0] = np.append(np.zeros(len(X) - 1), _ABSENT)
        coefficients = coefficients.reshape(-1, len(X))
        by_row = np.empty((2, present.size, X.shape[1]), np.float32)
        fixed = X, self.hits, weights.astype(np.float32), penalties, present
        return Descent(*fixed, coefficients, np.empty_like(coefficients), *by_row)

    def _make_exact(self, state: Descent) -> np.ndarray:
        """Recompute the state from its coefficients in float64. Returns a copy of the margins."""
        margins = state.coefficients @ self.X
        proba = np.empty((*self.present.shape, margins.shape[1]))
        fill_probabilities(margins.reshape(proba.shape), proba)
        state.margins[:], state.proba[:] = margins, proba.reshape(margins.shape)
        proba -= self.hits
        proba *= self.weights[:, None]
        np.matmul(proba.reshape(margins.shape), self.X.T, out=state.gradient)
        state.gradient[:] += self.penalties.repeat(len(self.hits), axis=0) * state.coefficients
        return state.margins.copy()

    def _without_noise(self, coefficients: np.ndarray) -> np.ndarray:
        """Zero the coefficients that should be zero.

        What is left of them comes from the pilot, which has seen the test rows. It must not be
        what settles a tie between classes.
        """
        shrinkage = 1 + self.penalties / self.weights.sum(axis=1, keepdims=True)
        return coefficients * (abs(coefficients) * shrinkage[:, None] > _SOLVED / 10)


def _fly(pilot: Descent) -> np.ndarray:
    """Bring a single fit roughly to its minimum, and return the inverse Hessian blocks near it."""
    n_outputs, size = pilot.coefficients.shape
    steps = _STEPS[0] + size // _STEPS[1]  # the larger a Hessian, the more steps cost as much
    even = 1 / max(n_outputs, 2)
    inverses = _inverses(pilot, pilot.weights * even * (1 - even)).repeat(n_outputs, axis=0)
    for _ in range(_MOST_HESSIANS):
        if descend(pilot, inverses, False, steps, _PILOT):
            break
        inverses = _inverses(pilot, pilot.weights * pilot.proba * (1 - pilot.proba))
    return inverses


def _inverses(pilot: Descent, curvatures: np.ndarray) -> np.ndarray:
    """inv(X diag(h) X' + diag(penalties)) for each row h of `curvatures`."""
    size = len(pilot.X)
    inverses = np.empty((len(curvatures), size, size), np.float32)
    for h, inverse in zip(curvatures, inverses, strict=True):
        rows = (h > _NEGLIGIBLE / len(h) * h.sum()).nonzero()[0]
        if 2 * len(rows) < len(h):
            weighted = pilot.X.take(rows, axis=1) * np.sqrt(h[rows])
        else:
            weighted = pilot.X * np.sqrt(h)
        hessian = weighted @ weighted.T
        diagonal = hessian.ravel()[:: size + 1]
        diagonal += _JITTER * diagonal + pilot.penalties[0] + 1e-20
        factor, _ = lapack.spotrf(hessian.T, lower=True, overwrite_a=True)
        root, _ = lapack.strtri(factor, lower=True, overwrite_c=True)
        np.matmul(root.T, root, out=inverse)
    return inverses
