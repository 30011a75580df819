"""Kernel ridge regression on a bounded number of centres, for classes or a quantity."""

from functools import cache, cached_property
from typing import Self

import numpy as np
from scipy.linalg import blas, lapack
from sklearn.base import clone
from sklearn.utils import gen_batches

from pymoo_fs.models.calibration import fit_softmax
from pymoo_fs.models.plain import Form, Matern, matern
from pymoo_fs.models.tunable import Examples, Splits, Tunable, TunableClassifier, TunableRegressor

_CENTRES, _CENTRES_TO_TUNE = 1000, 300
_SHARPNESS, _PENALTY = 0.8, 0.25  # where the search for them starts
_STEPS = (2.5, 6.0)  # its factors, and how many it may take each way
_REACH = (3, 7)
_JITTER = 1e-9
_MARGIN = 100  # by which the penalty must outweigh a bound on rounding


class _KernelRidge(Tunable):
    """A Matérn kernel of order 3/2, fitted by least squares on up to 1,000 of the rows as centres.

    So its time grows with the rows, and its memory does not. Classes are fitted as 0 and 1, and a
    softmax of the fit gives their probabilities.

    Args:
        sharpness: The inverse of the kernel's length, in units of the rows' spread.
        penalty: The ridge penalty over the squared sharpness; the best one varies less.
        calibration: The softmax's factor and offsets; empty for a quantity.
    """

    def __init__(
        self,
        sharpness: float | None = None,
        penalty: float | None = None,
        calibration: tuple[float, ...] | None = None,
        random_state: int | None = None,
    ) -> None:
        self.sharpness = sharpness
        self.penalty = penalty
        self.calibration = calibration
        self.random_state = random_state

    def _basis(self, X: np.ndarray, sharpness: float, count: int) -> "_Basis":
        rows = np.random.default_rng(self.random_state or 0).permutation(len(X))[:count]
        return _Basis(X[rows], sharpness / np.sqrt(X[rows].var(axis=0).sum() or 1))

    def tuned(self, examples: Examples, splits: Splits) -> tuple[Self, np.ndarray]:
        X, Y, weights = examples
        splits = list(splits)
        tested, roots = np.concatenate([test for _, test in splits]), np.sqrt(weights)[:, None]
        start = self.sharpness or _SHARPNESS, self.penalty or _PENALTY

        @cache
        def equations(sharpness: float) -> list[tuple[np.ndarray, ...]]:
            features = self._basis(X, sharpness, _CENTRES_TO_TUNE).features(X)
            weighted = features * roots
            whole, folds = _gram(weighted), list[tuple[np.ndarray, ...]]()
            for train, test in splits:
                mean = np.average(Y[train], 0, weights[train])
                others = np.delete(weighted, train, 0)
                sides = weighted[train].T @ ((Y - mean) * roots)[train]
                folds.append((whole - _gram(others), sides, features[test], mean))
            return folds

        def settings(point: tuple[int, int]) -> list[float]:
            return [
                own * step**power for own, step, power in zip(start, _STEPS, point, strict=True)
            ]

        @cache
        def outputs(point: tuple[int, int]) -> np.ndarray:
            sharpness, penalty = settings(point)
            folds, ridge = equations(sharpness), penalty * sharpness**2
            return np.vstack([rows @ _solve(G, ridge, b) + mean for G, b, rows, mean in folds])

        def loss(point: tuple[int, int]) -> float:
            return weights[tested] @ np.square(outputs(point) - Y[tested]).sum(axis=1)

        best = (0, 0)
        for axis in (1, 0, 1):
            for way in (-1, 1) if (self.sharpness, self.penalty)[axis] is None else ():
                while abs(best[axis] + way) <= _REACH[axis]:
                    near = (best[0] + way * (axis == 0), best[1] + way * (axis == 1))
                    if not loss(near) < 0.999 * loss(best):
                        break
                    best = near
        held_out, calibration = outputs(best), tuple[float, ...]()
        if examples.are_classes:
            calibration = tuple(fit_softmax(held_out, Y[tested], weights[tested]).tolist())
            held_out = calibration[0] * held_out + calibration[1:]
        sharpness, penalty = settings(best)
        return clone(self).set_params(
            sharpness=sharpness, penalty=penalty, calibration=calibration
        ), held_out

    def _form(self, examples: Examples) -> Form:
        assert self.sharpness and self.penalty and self.calibration is not None
        X, Y, weights = examples
        basis, mean = self._basis(X, self.sharpness, _CENTRES), np.average(Y, 0, weights)
        ridge, roots = self.penalty * self.sharpness**2, np.sqrt(weights)[:, None]
        if len(X) == len(basis.centres):  # then the usual dual form is the same, and quicker
            rows = basis.centres = X * basis.factor
            system = matern(rows, rows) * roots * roots.T
            coefficients = roots * _solve(system, ridge, (Y - mean) * roots)
        else:
            coefficients = basis.least_squares(X, roots, (Y - mean) * roots, ridge)
        factor, *offsets = self.calibration or (1.0, 0.0)
        offsets = offsets if len(offsets) == len(mean) else [0.0]  # a class may be absent here
        return Matern(basis.centres, basis.factor, factor * coefficients, factor * mean + offsets)


class _Basis:
    """Features whose products approximate the kernel (Nyström's method)."""

    def __init__(self, rows: np.ndarray, factor: float) -> None:
        self.centres, self.factor = rows * factor, factor

    @cached_property
    def kernel(self) -> np.ndarray:
        return matern(self.centres, self.centres) + _JITTER * np.eye(len(self.centres))

    @cached_property
    def root(self) -> np.ndarray:
        return lapack.dpotrf(self.kernel.T)[0]

    def similarities(self, X: np.ndarray) -> np.ndarray:
        return matern(X * self.factor, self.centres)

    def features(self, X: np.ndarray) -> np.ndarray:
        return blas.dtrsm(1.0, self.root, self.similarities(X).T, trans_a=True, overwrite_b=True).T

    def least_squares(
        self, X: np.ndarray, roots: np.ndarray, Y: np.ndarray, ridge: float
    ) -> np.ndarray:
        """The centres' coefficients, for rows that are weighted by `roots`, as `Y` is already.

        The similarities take half the work of the features, but square the condition number.
        """
        count, least_eigenvalue = len(self.centres), lapack.dpocon(self.root, 1.0)[0]
        rounding = np.finfo(float).eps * count * np.square(roots).sum()
        is_mild = ridge * least_eigenvalue > _MARGIN * rounding
        gram, sides = np.zeros((count, count), order="F"), np.zeros((count, Y.shape[1]))
        for rows in gen_batches(len(X), 4096):
            weighted = (self.similarities if is_mild else self.features)(X[rows])
            weighted *= roots[rows]
            gram += _gram(weighted)
            sides += weighted.T @ Y[rows]
        if is_mild:
            return lapack.dposv(gram + (ridge + _JITTER) * self.kernel.T, sides)[1]
        return blas.dtrsm(1.0, self.root, _solve(gram, ridge, sides))


def _gram(rows: np.ndarray) -> np.ndarray:
    """The upper triangle of rows.T @ rows."""
    return blas.dsyrk(1.0, rows.T)


def _solve(gram: np.ndarray, ridge: float, sides: np.ndarray) -> np.ndarray:
    system = np.array(gram, order="F")
    system[np.diag_indices_from(system)] += ridge + _JITTER
    return lapack.dposv(system, sides, overwrite_a=True)[1]


class KernelRidgeClassifier(TunableClassifier, _KernelRidge):
    __doc__ = _KernelRidge.__doc__


class KernelRidgeRegressor(TunableRegressor, _KernelRidge):
    __doc__ = _KernelRidge.__doc__
