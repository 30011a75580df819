"""Fitting L2 logistic regression on several weightings of the same rows."""

import numpy as np
from scipy.linalg import lapack

from pymoo_fs.scoring.linear.descent import Fits, descend
from pymoo_fs.scoring.linear.softmax import fill_probabilities

TOLERANCE = 1e-6  # a fit has converged when a step from its exact gradient moves no margin further
_PILOT_TOLERANCE = 0.3
_PILOT_STEPS = 3  # for each Hessian
_PILOT_ROUNDS = 40
_STEPS = 60
_ROUNDS = 4
_ABSENT = -1e6  # the intercept of a class without training rows
_JITTER = 2e-6  # keeps a float32 Hessian positive definite


class Logit:
    """The model of some columns[column, row], which are standardised and given an intercept.

    `hits[output, row]` says whether a row is of an output's class.
    """

    def __init__(self, columns: np.ndarray, hits: np.ndarray) -> None:
        size, n = columns.shape
        self._hits, self._X = hits, np.empty((size + 1, n))
        centred = np.subtract(columns, columns.mean(axis=1, keepdims=True), out=self._X[:-1])
        deviations = np.sqrt(np.vecdot(centred, centred) / n)
        self._units = 1 / np.where(deviations > 0, deviations, 1)
        centred *= self._units[:, None]
        self._X[-1] = 1
        self._rough = self._X.astype(np.float32)

    def margins(
        self, weights: np.ndarray, penalties: np.ndarray, present: np.ndarray
    ) -> np.ndarray:
        """Each fold's fitted margins on every row: [fold, output, row]. NaN if it did not converge.

        A pilot fit to the folds' mean weights gives all of them a start and a preconditioner. Folds
        that it does not suit get pilots of their own.
        """
        padded = np.zeros((len(weights), len(self._X)))
        padded[:, :-1] = penalties * self._units**2
        start, inverses = self._pilot(
            weights.mean(axis=0), padded.mean(axis=0), present.max(axis=0)
        )
        fits = self._start(weights, padded, present, start)
        for _ in range(_ROUNDS):
            if not (steps := descend(fits, self._rough, inverses, _STEPS, TOLERANCE)):
                return fits.margins
            if steps == _STEPS and len(weights) > 1:
                break
            self._refresh(fits)
        if len(weights) == 1:
            return np.full_like(fits.margins, np.nan)
        alone = zip(weights[:, None], penalties[:, None], present[:, None], strict=True)
        return np.concatenate([self.margins(*fold) for fold in alone])

    def _pilot(
        self, weights: np.ndarray, penalties: np.ndarray, present: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rough coefficients, and the inverse Hessian blocks near them."""
        start = np.zeros((len(present), len(self._X)))
        fit = self._start(weights[None], penalties[None], present[None], start)
        for _ in range(_PILOT_ROUNDS):
            inverses = self._inverses(weights * fit.proba[0] * (1 - fit.proba[0]), penalties)
            if descend(fit, self._rough, inverses, _PILOT_STEPS, _PILOT_TOLERANCE) < _PILOT_STEPS:
                break
        return fit.coefficients[0], inverses

    def _inverses(self, curvatures: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        size = len(self._X)
        inverses = np.empty((len(curvatures), size, size), np.float32)
        for roots, inverse in zip(np.sqrt(curvatures, dtype=np.float32), inverses, strict=True):
            weighted = self._rough * roots
            hessian = weighted @ weighted.T
            diagonal = hessian.ravel()[:: size + 1]
            diagonal += _JITTER * diagonal + penalties + 1e-20
            factor, _ = lapack.spotrf(hessian.T, lower=True, overwrite_a=True)
            root, _ = lapack.strtri(factor, lower=True, overwrite_c=True)
            np.matmul(root.T, root, out=inverse)
        return inverses

    def _start(
        self, weights: np.ndarray, penalties: np.ndarray, present: np.ndarray, start: np.ndarray
    ) -> Fits:
        coefficients = present[..., None] * start
        if not present.all():
            shares = present / present.sum(axis=1, keepdims=True)
            coefficients -= shares[..., None] * coefficients.sum(axis=1, keepdims=True)
            coefficients[present == 0, -1] = _ABSENT
        by_row = (*present.shape, weights.shape[1])
        blank = np.empty_like(coefficients), np.empty(by_row), np.empty(by_row)
        self._refresh(fits := Fits(weights, penalties, present, coefficients, *blank))
        return fits

    def _refresh(self, fits: Fits) -> None:
        """Compute the margins and the gradient from the coefficients, all in float64."""
        size, n = self._X.shape
        np.matmul(fits.coefficients.reshape(-1, size), self._X, out=fits.margins.reshape(-1, n))
        fill_probabilities(fits.margins, fits.proba)
        residuals = fits.proba - self._hits
        residuals *= fits.weights[:, None]
        np.matmul(residuals.reshape(-1, n), self._X.T, out=fits.gradient.reshape(-1, size))
        fits.gradient[:] += fits.penalties[:, None] * fits.coefficients
