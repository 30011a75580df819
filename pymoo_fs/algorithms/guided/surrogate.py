"""A Gaussian process over subsets, to guess which children are worth scoring."""

from itertools import chain

import numpy as np
from scipy.linalg import blas, lapack

from pymoo_fs.scoring.threads import one_native_thread

_NOISE = 0.05
_PRIOR_VARIANCE = 2  # each of the two kernels is 1 on its diagonal


def optimistic_guess(
    known: list[frozenset[int]], values: np.ndarray, candidates: list[frozenset[int]]
) -> np.ndarray:
    """Each candidate's predicted value less one standard deviation.

    Two subsets are alike if they share features (Jaccard) and if their sizes are close.
    """
    subsets, n = known + candidates, len(known)
    sizes = np.array(list(map(len, subsets)))
    features = np.fromiter(chain.from_iterable(subsets), int)
    columns = np.cumsum(np.bincount(features) > 0) - 1
    bits = np.zeros((len(subsets), columns[-1] + 1), np.float32)
    bits[np.repeat(np.arange(len(subsets)), sizes), columns[features]] = 1

    with one_native_thread():
        shared, size = bits @ bits[:n].T, sizes.astype(np.float32)
        jaccard = shared / (size[:, None] + size[:n] - shared)
        kernel = np.exp(jaccard - 1) + np.exp(-np.square(np.log(size)[:, None] - np.log(size[:n])))
        kernel[np.arange(n), np.arange(n)] += _NOISE
        factor, _ = lapack.spotrf(kernel[:n].T, lower=True, overwrite_a=True)
        whitened = blas.strsm(
            1.0, factor, np.column_stack([values - values.mean(), kernel[n:].T]), lower=True
        )
        mean = values.mean() + whitened[:, 0] @ whitened[:, 1:]
    variance = np.maximum(_PRIOR_VARIANCE - np.square(whitened[:, 1:]).sum(axis=0), 0)
    return mean - values.std() * np.sqrt(variance)
