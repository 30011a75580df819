"""From scores[class, row] to probabilities and winners.

A single row of scores is the margin of the second of two classes over the first.
"""

import numpy as np

from pymoo_fs.scoring.jit import kernel, step
from pymoo_fs.scoring.simd import exp


@step
def softmax(scores: np.ndarray, proba: np.ndarray) -> None:
    (n_outputs, n), one = scores.shape, scores.dtype.type(1)
    if n_outputs == 1:
        for i in range(n):
            proba[0, i] = one / (one + exp(-scores[0, i]))
        return
    top, total = np.empty(n, scores.dtype), np.empty(n, scores.dtype)
    for i in range(n):
        top[i], total[i] = scores[0, i], 0
    for c in range(1, n_outputs):
        for i in range(n):
            top[i] = scores[c, i] if scores[c, i] > top[i] else top[i]
    for c in range(n_outputs):
        for i in range(n):
            proba[c, i] = share = exp(scores[c, i] - top[i])
            total[i] += share
    for i in range(n):
        total[i] = one / total[i]
    for c in range(n_outputs):
        for i in range(n):
            proba[c, i] *= total[i]


@kernel
def fill_probabilities(scores: np.ndarray, proba: np.ndarray) -> None:
    """The softmax of each of a batch. `proba` may have rows for both classes of a margin."""
    extra = proba.shape[1] - scores.shape[1]
    for s in range(len(scores)):
        softmax(scores[s], proba[s, extra:])
        if extra:
            for i in range(proba.shape[2]):
                proba[s, 0, i] = 1 - proba[s, 1, i]


@kernel
def fill_winners(scores: np.ndarray, winners: np.ndarray) -> None:
    """The first class with the highest score, for each of a batch."""
    n_subsets, n_outputs, n = scores.shape
    top = np.empty(n)
    for s in range(n_subsets):
        for i in range(n):
            top[i], winners[s, i] = scores[s, 0, i], n_outputs == 1 and scores[s, 0, i] > 0
        for c in range(1, n_outputs):
            for i in range(n):
                score, best, winner = scores[s, c, i], top[i], winners[s, i]
                winners[s, i] = winner + (c - winner) * (score > best)
                top[i] = max(score, best)
