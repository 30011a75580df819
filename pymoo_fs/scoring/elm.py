"""Out-of-fold predictions of the kernel ELM, from one factorisation for all folds."""

from collections.abc import Callable, Set

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from pymoo_fs.models.papers import KernelELM
from pymoo_fs.scoring.folds import Layout
from pymoo_fs.scoring.jit import kernel
from pymoo_fs.scoring.linear.cholesky import invert_triangle, solve_penalised
from pymoo_fs.scoring.linear.lapack import column_products, row_products
from pymoo_fs.scoring.predictor import CrossValidation, Outcome, Predictor
from pymoo_fs.scoring.simd import exp
from pymoo_fs.scoring.target import Predictions
from pymoo_fs.threads import one_native_thread, thread_count, thread_map

_ROWS_PER_THREAD = 128


@kernel
def _held_out_residuals(
    Z: np.ndarray, width: float, ridge: float, ends: np.ndarray, T: np.ndarray
) -> bool:
    """Turn the targets T[class, row] of Z[feature, row] into residuals, unless rounding decides.

    With A = K + I / C over all rows and B = inv(A) T, the model fitted without the rows F leaves
    the residuals inv(inv(A)[F, F]) B[F] on them. The fold that begins at row i ends at `ends[i]`.
    """
    n = Z.shape[1]
    A, norms = np.zeros((n, n)), np.empty(n)
    column_products(Z, A)
    for i in range(n):
        norms[i] = A[i, i]
    for i in range(n):
        row, others = A[i, i:], norms[i:]
        for j in range(len(row)):
            row[j] = exp((2 * row[j] - others[0] - others[j]) * (1 / width))
    if not solve_penalised(A, ridge, T):
        return False
    invert_triangle(A)  # now inv(A) is A @ A.T
    begin = 0
    while begin < n:
        size = ends[begin] - begin
        block = np.empty((size, size))
        row_products(A[begin : begin + size, begin:], 1.0, 0.0, block)
        if not solve_penalised(block, 0.0, T[:, begin : begin + size]):
            return False
        begin += size
    return True


class ELMPredictor(Predictor):
    """Kernel ridge regression has a closed form for held-out residuals."""

    @classmethod
    def covers(cls, trial: CrossValidation) -> bool:
        return type(trial.estimator) is KernelELM and isinstance(trial.X, np.ndarray)

    def __init__(self, trial: CrossValidation) -> None:
        estimator, X, target, folds = trial.estimator, trial.X, trial.target, trial.folds
        estimator._validate_params()
        self._estimator = estimator
        self._columns = np.ascontiguousarray((X - X.mean(axis=0)).T, float)
        self._signs = np.where(np.arange(target.n_classes)[:, None] == target.values, 1.0, -1.0)
        self._layouts = list(folds.layouts())
        known = [
            np.bincount(target.values[train], minlength=target.n_classes) for train, _ in folds
        ]
        self._unknown = np.repeat(np.array(known) == 0, folds.sizes, axis=0)

    def predict(self, mask: np.ndarray) -> Predictions:
        Z = self._columns[mask]
        outputs = np.concatenate([self._outputs(Z, layout) for layout in self._layouts])[None]
        outputs[0, self._unknown] = outputs.min() - 1  # a class without training rows cannot win
        return Predictions(outputs.argmax(axis=2), decision=outputs)

    def _outputs(self, Z: np.ndarray, layout: Layout) -> np.ndarray:
        Z, signs = Z.take(layout.order, axis=1), self._signs.take(layout.order, axis=1)
        model, residuals = self._estimator, signs.copy()
        if len(layout.end) == len(layout.order):
            width = float(model.width or len(Z))
            if _held_out_residuals(Z, width, 1 / model.C, layout.end, residuals):
                return (signs - residuals).T
        folds = map(slice, np.unique(layout.begin), np.unique(layout.end))
        return np.concatenate([self._fitted_without(fold, Z.T, signs.T) for fold in folds])

    def _fitted_without(self, fold: slice, X: np.ndarray, signs: np.ndarray) -> np.ndarray:
        train = np.delete(X, fold, axis=0)
        factor = cho_factor(self._estimator.system(train), overwrite_a=True)
        return self._estimator.kernel(X[fold], train) @ cho_solve(factor, np.delete(signs, fold, 0))

    def map(
        self,
        judge: Callable[[Predictions], Outcome],
        masks: np.ndarray,
        methods: Set[str],
        n_jobs: int | None,
    ) -> list[Outcome | Exception]:
        threads = max(1, min(thread_count(n_jobs), self._signs.shape[1] // _ROWS_PER_THREAD))
        with one_native_thread():
            return thread_map(lambda mask: judge(self.predict(mask)), list(masks), threads)
