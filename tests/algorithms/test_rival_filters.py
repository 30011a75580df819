"""What the rivals measure on the table."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import mutual_info_score

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms.rivals.filters import Sample
from pymoo_fs.algorithms.rivals.information import Information
from pymoo_fs.algorithms.rivals.mic import maximal_information

# The class itself, a feature independent of it, one that tells all rows apart, and a constant.
FOUR = Sample(
    np.array([[0, 0, 0, 0], [0, 3, 1, 0], [3, 0, 2, 0], [3, 3, 3, 0]]) / 3, np.arange(4) // 2
)


def test_correlations_and_fisher_scores():
    assert FOUR.correlations() == pytest.approx([1, 0, 2 / 5**0.5, 0])
    assert FOUR.fisher_scores() == pytest.approx([1e12, 0, 4, 0])


def test_information():
    information = Information(FOUR)
    assert information.entropy == pytest.approx([1, 1, 2, 0, 1], abs=1e-5)
    assert information.relevance == pytest.approx([1, 0, 1, 0], abs=1e-5)
    assert information.uncertainty == pytest.approx([1, 0, 2 / 3, 0], abs=1e-5)
    # For features 0 and 2: m = q = 1, s = 5/6 and t = (1 + 1 + 2/3 + 2/3) / 4.
    filters = information.subset_filters(np.array([[1, 0, 1, 0], [1, 1, 0, 0]], bool))
    assert filters[0] == pytest.approx([1, 0, 1 / 4, 1 / 2, 5 / 3 / (11 / 3) ** 0.5], abs=1e-5)
    assert filters[1] == pytest.approx([1 / 2, 0, 1 / 4, 1 / 2, 1 / 3**0.5], abs=1e-5)


def test_filters_do_not_depend_on_what_is_remembered():
    rng = np.random.default_rng(0)
    sample = Sample(rng.integers(4, size=(30, 8)) / 3, rng.integers(3, size=30))
    masks, roomy, cramped = rng.random((20, 8)) < 0.7, Information(sample), Information(sample)
    cramped.pairs = np.zeros((2, 2))
    np.testing.assert_array_equal(cramped.subset_filters(masks), roomy.subset_filters(masks))


def test_mic_is_the_best_of_all_grids():
    # Twenty rows allow six cells: two classes by up to three parts.
    rng, y = np.random.default_rng(0), np.arange(20) % 2
    X = np.column_stack([rng.random((20, 3)), rng.integers(5, size=20), y, np.zeros(20)])
    best = [
        max(
            mutual_info_score(np.digitize(x, cuts), y)
            for cuts in itertools.combinations_with_replacement(np.unique(x), 2)
        )
        for x in X.T
    ]
    assert maximal_information(Sample(X, y)) == pytest.approx(best / np.log(2))


def test_mic_merges_classes_to_fit_the_grid():
    y = np.arange(8) // 2
    assert maximal_information(Sample(y[:, None] / 3, y)) == pytest.approx([1])


@pytest.mark.parametrize("kind", ["frame", "native", "sparse", "regression", "group"])
def test_a_sample_has_one_column_for_each_feature(kind):
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    noise, options = rng.random(60), {}
    X = np.column_stack([noise, y + noise / 9, np.ones(60)])
    if kind in ("frame", "native"):
        text = np.where(y, "yes", rng.choice(["no", "never"], 60))
        X = pd.DataFrame({"a": np.where(noise > 0.1, noise, np.nan), "b": text, "c": "same"})
        options = {"estimator": HistGradientBoostingClassifier()} if kind == "native" else {}
    elif kind == "sparse":
        X = sparse.csr_array(X)
    elif kind == "regression":
        y = X[:, 1]
    else:
        X, options = X[:, [0, 0, 1, 2]], {"feature_groups": [[1, 2]]}
    sample = Sample.of(FeatureSelectionProblem(X, y, **options))
    assert sample.correlations() == pytest.approx([0.2, 0.95, 0], abs=0.3)
    assert np.bincount(sample.y).tolist() == ([12] * 5 if kind == "regression" else [30, 30])
