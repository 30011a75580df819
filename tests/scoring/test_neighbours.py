"""The neighbour search against a plain float64 reference."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import (
    KFold,
    LeaveOneOut,
    RepeatedKFold,
    ShuffleSplit,
    TimeSeriesSplit,
)

from pymoo_fs.scoring import Folds
from pymoo_fs.scoring.knn.neighbours import Neighbours, SparseNeighbours

TABLES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "binary": lambda rng, shape: rng.integers(2, size=shape) * 1.0,
    "halves": lambda rng, shape: (
        rng.integers(3, size=shape) / 2 + 1000 * rng.integers(2, size=shape[1])
    ),
    "counts": lambda rng, shape: rng.integers(10 ** rng.integers(1, 7, shape[1]), size=shape) * 1.0,
    "thirds": lambda rng, shape: rng.integers(4, size=shape) / 3,
    "mixed steps": lambda rng, shape: (
        rng.integers((q := rng.integers(1, 10, shape[1])) + 1, size=shape) / q
    ),
    "nearly thirds": lambda rng, shape: rng.integers(4, size=shape) / 3 + 1e-13 * rng.random(shape),
    "minute": lambda rng, shape: rng.random(shape) * 1e-30 * (np.arange(shape[1]) > 0),
    "duplicates": lambda rng, shape: rng.normal(size=(9, shape[1]))[rng.integers(9, size=shape[0])],
    "offsets": lambda rng, shape: rng.normal(size=shape) + 10.0 ** rng.integers(0, 10, shape[1]),
    "scales": lambda rng, shape: rng.normal(size=shape) * 10.0 ** rng.integers(-30, 30, shape[1]),
    "clusters": lambda rng, shape: (
        rng.normal(size=shape) + 1e6 * rng.integers(3, size=(shape[0], 1))
    ),
    "mostly zero": lambda rng, shape: rng.exponential(size=shape) * (rng.random(shape) < 0.1),
    "constant": lambda rng, shape: np.full(shape, 7.0),
}
SPLITTERS = [
    KFold(2),
    KFold(7, shuffle=True, random_state=0),
    LeaveOneOut(),
    ShuffleSplit(2, train_size=0.5, test_size=0.3, random_state=0),
    RepeatedKFold(n_splits=3, n_repeats=2, random_state=0),
    TimeSeriesSplit(2),
]


def assert_nearest(search, X, folds, mask, found):
    """The rows found are the nearest, and of equally near rows those with the lowest numbers."""
    numbers, found = np.argsort(search.shuffle), iter(search.shuffle[found])
    X = X[:, mask]
    for train, test in folds:
        for row in test:
            chosen = np.isin(train, next(found))
            assert chosen.sum() == search.k
            squares = ((X[train] - X[row]) ** 2).sum(axis=1)
            edge = squares[chosen].max()
            assert edge <= squares[~chosen].min(initial=np.inf) * (1 + 1e-7)
            tied = np.abs(squares - edge) <= 1e-14 * edge
            passed_over = numbers[train[tied & ~chosen]].min(initial=len(X))
            assert numbers[train[tied & chosen]].max() < passed_over


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("seed", range(len(SPLITTERS)))
def test_neighbours_are_exact_on_any_number_of_threads(kind, seed):
    rng = np.random.default_rng([seed, len(kind)])
    X = TABLES[kind](rng, (rng.choice([17, 31, 64, 129, 203]), rng.choice([1, 3, 8, 37, 600])))
    folds = Folds(len(X), SPLITTERS[seed].split(X))
    k = min(rng.choice([1, 2, 5, 7, 8, 15, 40]), folds.smallest_train)
    masks = rng.random((2, X.shape[1])) < 0.6
    masks[:, 0] = True

    search = Neighbours(X, folds, k, seed)
    found = search.find(masks)
    for mask, neighbours in zip(masks, found, strict=True):
        assert_nearest(search, X, folds, mask, neighbours)
    np.testing.assert_array_equal(np.sort(search.find(masks, threads=3)), np.sort(found))


@pytest.mark.parametrize("kind", ["normal", "binary", "thirds", "clusters", "mostly zero"])
@pytest.mark.parametrize("splitter", [SPLITTERS[1], SPLITTERS[3]])
def test_many_rows_and_few_columns(kind, splitter):
    X = TABLES[kind](np.random.default_rng(0), (1100, 6))
    folds = Folds(len(X), splitter.split(X))
    search = Neighbours(X, folds, 5, 0)
    masks = np.arange(6) < np.array([[1], [2], [6]])
    for mask, neighbours in zip(masks, search.find(masks, threads=2), strict=True):
        assert_nearest(search, X, folds, mask, neighbours)


@pytest.mark.parametrize("kind", TABLES)
def test_the_sieve_the_tree_and_the_scan_agree(kind, monkeypatch):
    X = TABLES[kind](np.random.default_rng(1), (300, 5))
    masks = np.arange(5) < np.array([[1], [3], [5]])
    for k, splitter in enumerate(SPLITTERS, start=1):
        search = Neighbours(X, Folds(300, splitter.split(X)), 2 * k, 0)
        sieved = np.sort(search.find(masks))
        search._plans = dict.fromkeys(search._plans)
        for use_tree in (True, False):
            monkeypatch.setattr(search, "_suits_a_tree", lambda *_, use=use_tree: use)
            np.testing.assert_array_equal(np.sort(search.find(masks, threads=1 + k % 2)), sieved)


@pytest.mark.parametrize("width", [20, 400])
def test_sparse_matrices_give_the_neighbours_and_distances_of_dense_ones(width):
    X = sparse.random_array((90, 400), density=0.05, rng=0, format="csr").ceil()
    folds, masks = Folds(90, KFold(4).split(X)), (np.arange(400) < width)[None]
    dense, spare = Neighbours(X.toarray(), folds, 5, 0), SparseNeighbours(X, folds, 5, 0)
    found = np.sort(dense.find(masks))
    np.testing.assert_array_equal(np.sort(spare.find(masks)), found)
    np.testing.assert_allclose(
        spare.distances(masks[0], found[0]), dense.distances(masks[0], found[0])
    )


@pytest.mark.parametrize("kind", ["normal", "thirds", "constant"])
@pytest.mark.parametrize("seed", range(len(SPLITTERS)))
def test_codes_count_as_a_column_for_each_level(kind, seed):
    rng = np.random.default_rng(seed)
    plain, n_coded = rng.choice([0, 2, 140]), rng.choice([1, 3, 140])
    numbers, codes = TABLES[kind](rng, (90, plain)), rng.integers(-1, 6, (90, n_coded))
    levels = np.hstack([numbers, *(column[:, None] == np.arange(6) for column in codes.T)])
    folds, mask = Folds(90, SPLITTERS[seed].split(codes)), rng.random(plain + n_coded) < 0.7
    mask[-1] = True
    wide_mask = np.r_[mask[:plain], mask[plain:].repeat(6)]

    coded = np.hstack([numbers, np.where(codes < 0, np.nan, codes)])
    search, reference = Neighbours(coded, folds, 5, 0, n_coded), Neighbours(levels, folds, 5, 0)
    for threads in (1, 2):
        (found,) = search.find(mask[None], threads)
        assert_nearest(search, levels, folds, wide_mask, found)
    np.testing.assert_allclose(search.distances(mask, found), reference.distances(wide_mask, found))
