"""Feature weights that make a row's neighbours agree with it."""

import numpy as np
from scipy.special import expit

_STEPS, _QUERIES, _NEIGHBOURS = 40, 160, 8
_RATE, _SHRINKAGE, _DAMPING = 0.3, 0.1, 0.3


def neighbourhood_weights(
    X: np.ndarray,
    y: np.ndarray,
    subjects: np.ndarray,
    relevance: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """The logit of a weight for each column, by diagonal neighbourhood components analysis.

    A mask is relaxed to weights in (0, 1) on the squared differences. A row i picks the row j of
    another subject with a chance P[i, j] that falls with their distance, and p[i] is the chance
    that it picks its own class. The weights start from each column's `relevance` and climb
    sum(log(p + damping)). Few steps of a fixed length keep them from fitting noise.
    """
    X = X - X.mean(axis=0)
    X = (X / (np.abs(X).max() or 1)).astype(np.float32)
    squares, k = X * X, min(_NEIGHBOURS, len(X) // 3)
    subjects = np.unique(subjects, return_inverse=True)[1]
    logits = (relevance - relevance.mean()) / (relevance.std() or 1)
    for _ in range(_STEPS if subjects.any() else 0):
        weights, i = expit(logits).astype(np.float32), rng.permutation(len(X))[:_QUERIES]
        is_own = subjects[i, None] == subjects
        distances = squares @ weights - 2 * (X[i] * weights) @ X.T
        distances[is_own] = 2 * np.abs(distances).max()
        distances -= distances.min(axis=1, keepdims=True)
        reach = np.partition(distances, k, axis=1)[:, k, None]
        bandwidth = (reach + reach.mean()) / 4 + np.float32(1e-6)
        P = np.exp(np.maximum(-distances / bandwidth, -30)) * ~is_own
        P /= P.sum(axis=1, keepdims=True)
        agreement = _agreement(y[i, None], y)
        p = (P * agreement).sum(axis=1, keepdims=True)
        pull = P * (p - agreement) / ((p + _DAMPING) * bandwidth)
        # sum(pull[i, j] (X[i] - X[j])^2), in which the rows of `pull` add up to 0.
        gradient = pull.sum(axis=0) @ squares - 2 * ((pull @ X) * X[i]).sum(axis=0)
        step = gradient / (np.sqrt(np.mean(np.square(gradient, dtype=float))) + 1e-12)
        logits += _RATE * np.clip(step - step @ weights / weights.sum() - _SHRINKAGE, -3, 3)
    return np.where(squares.any(axis=0), logits, -np.inf)


def _agreement(own: np.ndarray, y: np.ndarray) -> np.ndarray:
    """1 for the same class and 0 for another; between them for numbers."""
    if y.dtype.kind != "f":
        return own == y
    return (1 / (1 + ((own - y) / (y.std() or 1)) ** 2)).astype(np.float32)
