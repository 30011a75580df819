"""From margins to probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

_PRIOR_VARIANCE = 50  # keeps the factor finite where the margins separate the classes


def fit_softmax(
    margins: np.ndarray, hits: np.ndarray, weights: np.ndarray, with_offsets: bool = True
) -> np.ndarray:
    """The factor, then an offset per class, of the likeliest softmax(factor * margins + offsets).

    `margins` and the 0/1 `hits` are [row, class], for rows that the model was not fitted on.
    """

    def cost(theta: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(theta[0] * margins + theta[1:], axis=1)
        residuals = (np.exp(logs) - hits) * weights[:, None]
        gradient = np.r_[np.vdot(residuals, margins), with_offsets * residuals.sum(axis=0)]
        loss = theta @ theta / (2 * _PRIOR_VARIANCE) - weights @ (logs * hits).sum(axis=1)
        return loss, gradient + theta / _PRIOR_VARIANCE

    n = margins.shape[1]
    bounds = [(1e-3, None), *[(None, None)] * n]
    return minimize(cost, np.r_[3.0, np.zeros(n)], jac=True, bounds=bounds, tol=1e-6).x
