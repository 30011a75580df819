"""Sparse, very wide and many-levelled tables, whose memory must follow their values."""

import tracemalloc
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from pymoo_fs import (
    FeatureSelectionProblem,
    ParetoFeatureSelector,
    assess,
    load_selection,
    select_features,
)
from pymoo_fs.selection import screening, searching
from pymoo_fs.selection.dependence.copies import find_copies, find_twins

y = np.arange(120) % 2


@contextmanager
def at_most(megabytes):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 2**20
    finally:
        tracemalloc.stop()


def mostly_empty(width):
    """Column 777 is the label."""
    rng = np.random.default_rng(0)
    rows, columns = np.r_[rng.integers(120, size=90), :120], rng.integers(1000, width, 210)
    columns[90:] = 777
    return sparse.csr_array((np.r_[rng.random(90), y], (rows, columns)), (120, width))


def test_a_hashed_matrix_has_a_bit_for_each_column_that_holds_anything():
    X = mostly_empty(2**23)
    with at_most(120):
        problem = FeatureSelectionProblem(X, y, must_include=["x5"])
        selector = ParetoFeatureSelector(n_evals=30).fit(X, y)
    assert problem.n_var == len(np.unique(X.indices)) + 1
    assert problem.feature_names[:2].tolist() == ["x5", "x777"]
    assert selector.selected_features_ == ["x777"]
    assert selector.get_support(indices=True).tolist() == [777]
    assert selector.estimator_.score(X, y) == 1


@pytest.mark.parametrize("name", ["words.mat", "words.libsvm"])
def test_a_large_sparse_file_is_never_dense(name, tmp_path):
    X, path = sparse.csr_matrix(mostly_empty(400_000)), tmp_path / name
    X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    if path.suffix == ".mat":
        savemat(path, {"X": X, "Y": y[:, None]})
    else:
        dump_svmlight_file(X, y, str(path), zero_based=False)
    dropped = f"column_{X.indices.max() + 1}"
    with at_most(100):
        found = select_features(path, evals=30, drop=dropped, assess=False, save=tmp_path / "m.npz")
        predicted = load_selection(tmp_path / "m.npz").predict(path)
    assert found.selected == ["column_778"]
    assert dropped in found.result.dropped
    assert dropped not in found.result.features
    np.testing.assert_array_equal(predicted["prediction"], y)


def test_a_large_sparse_frame_stays_sparse_and_keeps_its_names(monkeypatch):
    for module in ("inputs", "encoder"):
        monkeypatch.setattr(f"pymoo_fs.problems.{module}.MOST_DENSE_CELLS", 100)
    X = pd.DataFrame(mostly_empty(1100).toarray()[:, 770:]).add_prefix("w")
    X = X.astype(pd.SparseDtype(float, 0))
    assert sparse.issparse(FeatureSelectionProblem(X, y).matrix)
    selector = ParetoFeatureSelector(n_evals=30).fit(X, y)
    assert selector.selected_features_ == ["w7"]
    assert selector.estimator_.score(X[["w7"]], y) == 1


def test_a_category_is_one_column_to_the_kernel_and_scores_as_its_levels_do():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(300, size=(600, 6))).astype("category").assign(z=rng.random(600))
    X.columns, labels = list("abcdefz"), rng.integers(2, size=600)
    model = KNeighborsClassifier(weights="distance")
    problem = FeatureSelectionProblem(X, labels, estimator=model)
    assert problem.matrix.shape == (600, 7)
    scores = cross_val_score(model, problem.encoder.transform(X), labels, cv=list(problem.folds))
    assert problem.evaluate(np.ones(7, bool))[0] == pytest.approx(1 - scores.mean())


def test_rankings_see_the_levels_and_not_their_codes():
    codes = np.random.default_rng(0).integers(7, size=(600, 5))
    problem = FeatureSelectionProblem(pd.DataFrame(codes).astype("category"), codes[:, 3] == 3)
    assert {ranking[0] for ranking in problem.rankings().values()} == {3}


def test_very_many_columns_are_screened_inside_each_fold(monkeypatch):
    for module in (screening, searching):
        monkeypatch.setattr(module, "MOST_SEARCHED", 20)
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 900))).add_prefix("g")
    X.iloc[::7, 500], widths = np.nan, set()
    selector = ParetoFeatureSelector(
        "knn", n_evals=60, must_include=["g3"], callback=lambda s: widths.add(s.problem.n_var)
    )
    assert not assess(selector, X, y).beats_dummy
    selector.fit(X.assign(g500=X.g500 + 9 * y), y)
    assert widths == {21}
    assert {"g3", "g500"} <= set(selector.selected_features_)
    assert X.columns[selector.get_support()].tolist() == selector.selected_features_
    assert (
        selector.repick("min_error", X, y).selected_features_ == selector.front_.features.iloc[-1]
    )


def test_copies_and_twins_are_found_among_many_columns():
    X = np.random.default_rng(0).normal(size=(40, 5000))
    assert find_copies(X) is None
    X[:20, 7:9] = 0
    X[:, 4000], X[:, 4001], X[30] = 3 * X[:, 10] + 1, -X[:, 7], X[2]
    X[30] = X[2]
    assert find_twins(X) == {4000: 10, 4001: 7}
    codes = find_copies(X)
    assert (codes[30], codes.max()) == (codes[2], 38)


def test_a_kernel_machine_that_memory_cannot_hold_is_refused_before_the_search(monkeypatch):
    def empty(shape, *args, empty=np.empty, **options):
        if shape == (2, 120, 120):
            raise MemoryError
        return empty(shape, *args, **options)

    monkeypatch.setattr(np, "empty", empty)
    selector = ParetoFeatureSelector("kernel-elm", callback=lambda _: pytest.fail("it searched"))
    with pytest.raises(ValueError, match="for 120 rows there is not enough memory"):
        selector.fit(np.random.default_rng(0).random((120, 4)), y)
