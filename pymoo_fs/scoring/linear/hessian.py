"""The preconditioner of logistic regression: each output's own block of the Hessian, inverted."""

import numpy as np

from pymoo_fs.scoring.jit import kernel
from pymoo_fs.scoring.linear.lapack import ONE, ZERO, fortran
from pymoo_fs.scoring.linear.loops import dot

_JITTER = 2e-6  # keeps a float32 Hessian positive definite
_NEGLIGIBLE = 0.05  # a row with this share of the mean curvature hardly shapes the Hessian


@kernel
def inverse_hessians(
    X: np.ndarray, weights: np.ndarray, proba: np.ndarray, penalties: np.ndarray
) -> np.ndarray:
    """About inv(X diag(weights p (1 - p)) X' + diag(penalties)) for each row p of `proba`."""
    size, n = X.shape
    inverses, H = np.empty((len(proba), size, size), np.float32), np.empty((size, size), np.float32)
    roots = np.empty(n, np.float32)
    rows = np.empty(n, np.uint32)
    Z = np.empty((size, n), np.float32)
    info = np.empty(1, np.int32)
    for c in range(len(proba)):
        for i in range(n):
            roots[i] = np.sqrt(weights[i] * proba[c, i] * (ONE - proba[c, i]))
        least, kept = np.sqrt(_NEGLIGIBLE * dot(roots, roots) / n), 0
        for i in range(n):
            rows[kept] = i
            kept += roots[i] > least
        kept = n if 2 * kept > n else kept  # picking rows out is slower than running over all
        for j in range(size):
            if kept == n:
                for i in range(n):
                    Z[j, i] = X[j, i] * roots[i]
            else:
                for i in range(kept):
                    Z[j, i] = X[j, rows[i]] * roots[rows[i]]
        fortran("ssyrk", "LT", (size, kept, ONE, Z, n, ZERO, H, size))
        for j in range(size):
            H[j, j] += _JITTER * H[j, j] + penalties[j] + 1e-20
            for k in range(j):
                H[j, k] = 0
        fortran("spotrf", "L", (size, H, size, info))
        fortran("strtri", "LN", (size, H, size, info))
        fortran("sgemm", "TN", (size, size, size, ONE, H, size, H, size, ZERO, inverses[c], size))
    return inverses
