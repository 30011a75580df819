"""Out-of-fold predictions of the kernel ELM, from one factorisation for all folds."""

from collections.abc import Callable, Set

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve, lapack

from pymoo_fs.models.papers import KernelELM
from pymoo_fs.scoring.folds import Layout
from pymoo_fs.scoring.predictor import CrossValidation, Outcome, Predictor
from pymoo_fs.scoring.target import Predictions
from pymoo_fs.threads import one_native_thread, thread_count, thread_map

_ROWS_PER_THREAD = 128


class ELMPredictor(Predictor):
    """Kernel ridge regression has a closed form for held-out residuals.

    With A = K + I / C over all rows and B = inv(A) T, the model fitted without the rows F leaves
    the residuals inv(inv(A)[F, F]) B[F] on them.
    """

    @classmethod
    def covers(cls, trial: CrossValidation) -> bool:
        return type(trial.estimator) is KernelELM and isinstance(trial.X, np.ndarray)

    def __init__(self, trial: CrossValidation) -> None:
        estimator, X, target, folds = trial.estimator, trial.X, trial.target, trial.folds
        estimator._validate_params()
        self._estimator, self._X = estimator, X - X.mean(axis=0)
        self._signs = np.where(target.values[:, None] == np.arange(target.n_classes), 1.0, -1.0)
        self._layouts = list(folds.layouts())
        known = [
            np.bincount(target.values[train], minlength=target.n_classes) for train, _ in folds
        ]
        self._unknown = np.repeat(np.array(known) == 0, folds.sizes, axis=0)

    def predict(self, mask: np.ndarray) -> Predictions:
        X = self._X[:, mask]
        outputs = np.concatenate([self._outputs(X, layout) for layout in self._layouts])[None]
        outputs[0, self._unknown] = outputs.min() - 1  # a class without training rows cannot win
        return Predictions(outputs.argmax(axis=2), decision=outputs)

    def _outputs(self, X: np.ndarray, layout: Layout) -> np.ndarray:
        X, signs, n_tests = X[layout.order], self._signs[layout.order], len(layout.end)
        if n_tests < len(X):
            system = self._estimator.system(X[n_tests:])
            weights = cho_solve(cho_factor(system, overwrite_a=True), signs[n_tests:])
            return self._estimator.kernel(X[:n_tests], X[n_tests:]) @ weights

        factor, _ = lapack.dpotrf(self._estimator.system(X).T, lower=True, overwrite_a=True)
        root, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)  # inv(A) = root.T @ root
        residuals = root.T @ (root @ signs)
        if layout.end[-1] == n_tests == len(np.unique(layout.end)):  # leave-one-out
            return signs - residuals / np.einsum("ij,ij->j", root, root)[:, None]
        for begin in np.unique(layout.begin):
            fold = slice(begin, layout.end[begin])
            block = blas.dsyrk(1.0, root[begin:, fold], trans=True)
            residuals[fold] = lapack.dposv(block, residuals[fold], overwrite_a=True)[1]
        return signs - residuals

    def map(
        self,
        judge: Callable[[Predictions], Outcome],
        masks: np.ndarray,
        methods: Set[str],
        n_jobs: int | None,
    ) -> list[Outcome | Exception]:
        threads = max(1, min(thread_count(n_jobs), len(self._X) // _ROWS_PER_THREAD))
        with one_native_thread():
            return thread_map(lambda mask: judge(self.predict(mask)), list(masks), threads)
