"""Filter rankings: cheap guesses at which features matter."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist

from pymoo_fs.kinds import Table
from pymoo_fs.problems.neighbourhood import neighbourhood_weights
from pymoo_fs.scoring import Target
from pymoo_fs.threads import one_native_thread

_MAX_CELLS = 2**23  # filters work on a dense sample of at most this size
_MAX_ROWS = 2000
_LEAST_COLUMNS, _COLUMNS_PER_ROW = 1500, 10  # among more, few rows cannot show a joint effect
_RELIEF_QUERIES, _RELIEF_NEIGHBOURS = 300, 10
_MRMR_STEPS = 100


def rank_features(
    X: Table, owners: np.ndarray, target: Target, groups: np.ndarray | None, seed: int
) -> dict[str, np.ndarray]:
    """Features from best to worst by "neighbourhood", "f_score", "relief" and "mrmr".

    A feature with several columns ranks as its best one.
    """
    rng = np.random.default_rng(seed)
    rows = rng.permutation(X.shape[0])[:20_000]
    X, y = X[rows], target.values[rows]
    with one_native_thread():
        explained = explained_variance(X, y)
        order = np.argsort(-explained, kind="stable")
        # The multivariate filters see the columns that fit in the sample; the rest follow.
        n = min(len(y), _MAX_ROWS)
        width = min(_MAX_CELLS // n, max(_LEAST_COLUMNS, _COLUMNS_PER_ROW * n))
        head, tail = np.split(order, [width])
        sample = X[:_MAX_ROWS][:, head]
        sample = sample.toarray() if sparse.issparse(sample) else sample
        y, subjects = y[:_MAX_ROWS], (rows if groups is None else groups[rows])[:_MAX_ROWS]
        subjects = pd.factorize(subjects)[0]
        weights = neighbourhood_weights(sample, y, subjects, np.sqrt(explained[head]), rng)
        relief = _relief(sample, y, subjects)
        orders = {
            "neighbourhood": np.r_[head[np.argsort(-weights, kind="stable")], tail],
            "f_score": order,
            "relief": np.r_[head[np.argsort(-relief, kind="stable")], tail],
            "mrmr": np.r_[head[_mrmr(sample, explained[head])], tail],
        }
    return {name: pd.unique(owners[columns]) for name, columns in orders.items()}


def explained_variance(X: Table, y: np.ndarray) -> np.ndarray:
    """The share of each column's variance that y explains. It orders columns as the F-score."""
    if not sparse.issparse(X):
        X = X - X[0]
    if y.dtype.kind == "f":
        basis = ((y - y.mean()) / (np.linalg.norm(y - y.mean()) or 1))[None]
    else:
        basis = sparse.csr_array((np.bincount(y)[y] ** -0.5, (y, np.arange(len(y)))))
    common = X.sum(axis=0) ** 2 / len(y)
    projected = basis @ X
    between = (projected * projected).sum(axis=0) - (y.dtype.kind != "f") * common
    total = (X * X).sum(axis=0) - common
    return np.divide(between, total, out=np.zeros(len(total)), where=total > 0).clip(0, 1)


def _relief(X: np.ndarray, y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """How much more a column differs between near rows of unlike targets than of like ones.

    This is ReliefF (Kononenko, doi:10.1007/3-540-57868-4_57) with the misses of all other classes
    pooled. A numeric target is cut into thirds. Rows of one subject are never neighbours.
    """
    if y.dtype.kind == "f":
        y = np.searchsorted(np.quantile(y, [1 / 3, 2 / 3]), y)
    spread = np.ptp(X, axis=0)
    X = np.ascontiguousarray((X - X.min(axis=0)) / np.where(spread > 0, spread, 1), np.float32)
    queries, k = slice(_RELIEF_QUERIES), min(_RELIEF_NEIGHBOURS, len(X))
    distances, is_hit = cdist(X[queries], X, "cityblock"), y[queries, None] == y
    is_other = subjects[queries, None] != subjects
    is_other &= ((is_other & is_hit).any(axis=1) & (is_other & ~is_hit).any(axis=1))[:, None]
    weights = np.where(spread > 0, 0.0, -np.inf)
    for sign, is_allowed in ((-1, is_other & is_hit), (1, is_other & ~is_hit)):
        near = np.where(is_allowed, distances, np.inf).argpartition(k - 1, axis=1)[:, :k]
        counts = np.take_along_axis(is_allowed, near, axis=1)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1, dtype=np.float32)
        for rows, share in zip(near.T, shares.T, strict=True):
            weights += sign * (share @ abs(X[rows] - X[queries]))
    return weights


def _mrmr(X: np.ndarray, explained: np.ndarray) -> np.ndarray:
    """Columns in greedy order of relevance, discounted by correlation with those before them."""
    centred = X - X.mean(axis=0)
    norms = np.linalg.norm(centred, axis=0)
    unit = centred / np.where(norms > 0, norms, 1)
    merit = explained / (1.001 - explained)
    overlap, chosen = np.zeros(len(merit)), []
    for _ in range(min(len(merit), _MRMR_STEPS)):
        best = int(np.argmax(merit * (1.001 - overlap)))
        chosen.append(best)
        merit[best] = -np.inf
        overlap = np.maximum(overlap, (unit[:, best] @ unit) ** 2)
    rest = np.argsort(-merit * (1.001 - overlap), kind="stable")
    return np.r_[chosen, rest[: len(merit) - len(chosen)]].astype(int)
