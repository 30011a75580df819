"""Feature weights that make a row's neighbours agree with it."""

import numpy as np
from scipy.special import expit

_STEPS, _QUERIES, _NEIGHBOURS = 24, 160, 8
_RATE, _SHRINKAGE, _DAMPING = 0.5, 0.1, 0.3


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
    sum(log(p + damping)). Few steps of a fixed length keep them from fitting noise. `subjects`
    are codes from 0.
    """
    X = X - X.mean(axis=0)
    X = np.ascontiguousarray(X / (np.abs(X).max() or 1), np.float32)
    squares, k = X * X, min(_NEIGHBOURS, len(X) // 3)
    logits = (relevance - relevance.mean()) / (relevance.std() or 1)
    y = y / (y.std() or 1) if y.dtype.kind == "f" else y
    for _ in range(_STEPS if subjects.any() else 0):
        weights, i = expit(logits).astype(np.float32), rng.permutation(len(X))[:_QUERIES]
        is_own, queries = subjects[i, None] == subjects, X[i]
        distances = (queries * (-2 * weights)) @ X.T
        distances += squares @ weights
        np.copyto(distances, 2 * max(distances.max(), -distances.min()), where=is_own)
        distances -= distances.min(axis=1, keepdims=True)
        reach = np.partition(distances, k, axis=1)[:, k, None]
        bandwidth = (reach + reach.mean()) / 4 + np.float32(1e-6)
        distances /= -bandwidth
        P = np.exp(distances.clip(-30, out=distances), out=distances)
        np.copyto(P, 0, where=is_own)
        agreement, total = _agreement(y[i, None], y), P.sum(axis=1, keepdims=True)
        p = np.vecdot(P, agreement)[:, None] / total
        pull = np.multiply(P, p - agreement, out=P)
        pull /= (p + _DAMPING) * bandwidth * total
        # sum(pull[i, j] (X[i] - X[j])^2), in which the rows of `pull` add up to 0.
        gradient = pull.sum(axis=0) @ squares - 2 * np.einsum("if,if->f", pull @ X, queries)
        step = gradient / (np.sqrt(np.mean(np.square(gradient, dtype=float))) + 1e-12)
        logits += _RATE * np.clip(step - step @ weights / weights.sum() - _SHRINKAGE, -3, 3)
    return np.where(squares.any(axis=0), logits, -np.inf)


def _agreement(own: np.ndarray, y: np.ndarray) -> np.ndarray:
    """1 for the same class and 0 for another; between them for standardised numbers."""
    if y.dtype.kind != "f":
        return (own == y).astype(np.float32)
    return 1 / (1 + np.square(own - y, dtype=np.float32))
