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

from pymoo_fs.scoring.linear.descent import Descent, are_close, descend, fill_residuals
from pymoo_fs.scoring.linear.hessian import inverse_hessians
from pymoo_fs.scoring.linear.products import aligned

# Moves of a margin that end each stage:
_PILOT, _NEAR, _LAST_NEWTON_STEP, _SOLVED = 0.3, 2e-4, 1e-3, 1e-6
_MOST_HESSIANS, _MOST_STEPS, _MOST_NEWTON_STEPS = 40, 100, 5

_ABSENT = -1e6  # the intercept of a class without training rows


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
        X = aligned(*self.X.shape)
        X[:] = self.X
        mean = np.full((1, len(self.weights)), 1 / len(self.weights))
        weights, penalties = mean @ self.weights, mean @ self.penalties
        pilot = self._state(X, weights, penalties, self.present.max(axis=0)[None], 0.0)
        pilot.proba[0] = 1 / max(len(self.hits), 2)  # at zero, all outputs have the same Hessian
        inverses = _preconditioner(pilot, pilot.proba[:1]).repeat(len(self.hits), axis=0)
        inverses = _approach(pilot, inverses, _PILOT)
        state = self._state(X, self.weights, self.penalties, self.present, pilot.coefficients)
        is_alone = len(self.weights) == 1
        if not descend(state, inverses, False, _MOST_STEPS, _NEAR) and is_alone:
            inverses = _approach(state, _preconditioner(state, state.proba), _NEAR)
        for _ in range(_MOST_NEWTON_STEPS):
            self._make_exact(state)
            before = state.margins.copy()
            is_solved = descend(state, inverses, True, _MOST_STEPS, _SOLVED)
            if not (is_solved or is_alone):
                break
            if is_solved and are_close(before, state.margins, _LAST_NEWTON_STEP):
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

    def _make_exact(self, state: Descent) -> None:
        """Recompute the state from its coefficients in float64."""
        state.margins[:] = margins = state.coefficients @ self.X
        residuals = np.empty_like(margins)
        fill_residuals(state, self.weights, margins, residuals)
        penalties = self.penalties.repeat(len(self.hits), axis=0)
        state.gradient[:] = residuals @ self.X.T + penalties * state.coefficients

    def _without_noise(self, coefficients: np.ndarray) -> np.ndarray:
        """Zero the coefficients that should be zero.

        What is left of them comes from the pilot, which has seen the test rows. It must not be
        what settles a tie between classes.
        """
        shrinkage = 1 + self.penalties / self.weights.sum(axis=1, keepdims=True)
        return coefficients * (abs(coefficients) * shrinkage[:, None] > _SOLVED / 10)


def _preconditioner(fit: Descent, proba: np.ndarray) -> np.ndarray:
    return inverse_hessians(fit.X, fit.weights[0], proba, fit.penalties[0])


def _approach(fit: Descent, inverses: np.ndarray, tolerance: float) -> np.ndarray:
    """Descend a single fit, renewing its preconditioner on the way. Returns the last one."""
    steps = 5 + len(fit.X) // 8  # the larger a Hessian, the more steps cost as much as a new one
    for _ in range(_MOST_HESSIANS):
        taken = descend(fit, inverses, False, steps, tolerance)
        if taken not in (1, 2):  # after so few, the Hessian is much as it was
            inverses = _preconditioner(fit, fit.proba)
        if taken:
            break
    return inverses
