"""A Gaussian process over subsets, to guess which children are worth scoring."""

import numpy as np
from scipy.linalg import blas, lapack

from pymoo_fs.algorithms.guided.subsets import Lists
from pymoo_fs.scoring.jit import inlined, kernel
from pymoo_fs.threads import one_native_thread

_NOISE = 0.05
_PRIOR_VARIANCE = 2  # each of the two kernels is 1 on its diagonal


def optimistic_guess(
    known: Lists, values: np.ndarray, candidates: Lists, rows: np.ndarray
) -> np.ndarray:
    """The predicted value less one standard deviation, for some `rows` of the candidates."""
    n, mean = len(values), values.sum() / len(values)
    K = np.empty((n + len(rows) + 1, n), np.float32)
    K[-1] = values - mean
    _likeness(known, np.arange(n), known, K[:n])
    _likeness(candidates, rows, known, K[n:-1])
    K.ravel()[: n * n : n + 1] += _NOISE
    spread = np.sqrt(K[-1] @ K[-1] / n)
    with one_native_thread():
        factor, _ = lapack.spotrf(K[:n].T, lower=True, overwrite_a=True, clean=False)
        whitened = blas.strsm(1.0, factor, K[n:].T, lower=True, overwrite_b=True).T
    explained = np.einsum("ij,ij->i", whitened[:-1], whitened[:-1])
    guess = mean + np.einsum("ij,j->i", whitened[:-1], whitened[-1])
    return guess - spread * np.sqrt(np.maximum(_PRIOR_VARIANCE - explained, 0))


@inlined
def _decay(x: np.float32) -> np.float32:
    """Near exp(-x), and like it a valid kernel of any squared distance x."""
    base = np.float32(4) / (np.float32(4) + x)
    return (base * base) * (base * base)


@kernel
def _likeness(subsets: Lists, rows: np.ndarray, known: Lists, out: np.ndarray) -> None:
    """Two subsets are alike if they share features (Jaccard) and if their sizes are close."""
    n, last = out.shape[1], 0
    for feature in known.features:
        last = max(last, feature)
    slots, count = np.zeros(last + 2, np.uint32), 1  # a row of `holds`; row 0 is empty
    for feature in known.features:
        if not slots[feature]:
            slots[feature], count = count, count + 1
    holds, sizes = np.zeros((count, n), np.uint8), np.empty((2, n), np.float32)
    for k in range(n):
        sizes[0, k] = known.starts[k + 1] - known.starts[k]
        sizes[1, k] = np.log(sizes[0, k])
        for at in range(known.starts[k], known.starts[k + 1]):
            holds[slots[known.features[at]], k] = 1
    shared = np.zeros(n, np.int32)
    for r in range(len(rows)):
        start, stop = subsets.starts[rows[r]], subsets.starts[rows[r] + 1]
        for at in range(start, stop):
            slot = slots[min(subsets.features[at], last + 1)]
            for k in range(n):
                shared[k] += holds[slot, k]
        size = np.float32(stop - start)
        log_size = np.log(size)
        for k in range(n):
            both, gap = np.float32(shared[k]), log_size - sizes[1, k]
            out[r, k] = _decay(np.float32(1) - both / (size + sizes[0, k] - both)) + _decay(
                gap * gap
            )
            shared[k] = 0
