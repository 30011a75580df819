"""Tables with gaps, text and sparsity."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut
from sklearn.tree import DecisionTreeClassifier

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.problems.categories import MAX_LEVELS
from pymoo_fs.problems.encoder import TableEncoder


def test_encoder_imputes_scales_and_gives_categories_no_order():
    table = pd.DataFrame(
        {
            "age": [10, None, 30, 50],
            "site": ["b", "a", None, "b"],
            "smoker": pd.array([True, None, False, True]),
            "sex": pd.Categorical([2, 1, 2, 2]),
        }
    )
    encoder = TableEncoder().fit(table)
    expected = [[0, 0, 0, 1, 1, 1], [0.5, 0, 1, 0, 1, 0], [0.5, 1, 0, 0, 0, 1], [1, 0, 0, 1, 1, 1]]
    np.testing.assert_array_equal(encoder.transform(table), expected)
    assert encoder.owners_.tolist() == [0, 1, 1, 1, 2, 3]
    assert not encoder.transform(table.assign(site="unseen"))[:, 1:4].any()


def test_an_identifier_column_stays_narrow():
    assert (
        TableEncoder().fit_transform(pd.DataFrame({"id": map("p{}".format, range(999))})).shape[1]
        == MAX_LEVELS
    )


def test_a_categorical_column_is_one_feature_whatever_its_levels_are_called():
    rng = np.random.default_rng(0)
    site = rng.integers(6, size=120)
    tables = [
        pd.DataFrame({"site": pd.Categorical(np.array(names)[site]), "noise": rng.random(120)})
        for names in (range(6), list("fbdace"))
    ]
    for estimator in (None, LogisticRegression(C=100)):
        for table in tables:
            problem = FeatureSelectionProblem(table, site % 2, estimator=estimator)
            assert problem.evaluate([1, 0]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("estimator", "error"),
    [(DecisionTreeClassifier(), 0), (LogisticRegression(), 0.5)],
)
def test_gaps_reach_an_estimator_that_takes_them(estimator, error):
    y = np.arange(100) % 2
    X = np.where(y, np.nan, 1.0)[:, None]
    assert FeatureSelectionProblem(X, y, estimator=estimator).evaluate([1])[0] == error


def test_categories_reach_an_estimator_that_takes_them():
    class Native(HistGradientBoostingClassifier):
        def fit(self, X, y):
            assert X["site"].dtype == "category"
            return super().fit(X, y)

    table = pd.DataFrame({"site": list("abcd") * 30, "age": range(120)})
    estimator = Native(max_iter=3, min_samples_leaf=2)
    problem = FeatureSelectionProblem(table, np.arange(120) % 2, estimator=estimator)
    assert problem.evaluate([1, 0])[0] == 0
    assert problem.rankings()["f_score"][0] == 0


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_a_huge_sparse_matrix_is_never_dense():
    y = np.arange(1000) % 2
    noise = sparse.random_array((1000, 200_000), density=1e-4, rng=0)
    X = sparse.hstack([noise, sparse.csr_array(y[:, None] * 3.0)])

    def work():
        problem = FeatureSelectionProblem(X, y)
        assert problem.rankings()["f_score"][0] == 200_000
        F = problem.evaluate(np.arange(200_001) >= np.array([[200_000], [100_000]]))
        assert F[0, 0] == 0

    assert peak_bytes(work) < 1000 * 200_000 * 8 / 3


def test_leave_one_out_needs_no_memory_of_rows_squared():
    X = np.random.default_rng(0).random((8000, 6))

    def work():
        assert (
            FeatureSelectionProblem(X, X[:, 0] > 0.5, cv=LeaveOneOut()).evaluate([1] * 6)[0] < 0.1
        )

    work()
    assert peak_bytes(work) < 8000**2 / 4


def test_a_stray_word_does_not_turn_numbers_into_categories():
    table, y = pd.DataFrame({"dose": [*np.linspace(0, 1, 59), "n.d."]}), np.arange(60) % 2
    with pytest.raises(ValueError, match=r"'dose' holds numbers and the text 'n\.d\.'"):
        FeatureSelectionProblem(table, y)
    assert FeatureSelectionProblem(table.astype("category"), y).n_var == 1
