"""Searches of long tables, which try most subsets on a sample of the rows."""

import numpy as np
import pytest
from sklearn.model_selection import KFold

from pymoo_fs import FeatureSelectionProblem, ParetoFeatureSelector
from pymoo_fs.algorithms import Guided

rng = np.random.default_rng(0)
X = rng.random((1600, 14))
y = X[:, 2] + X[:, 5] * X[:, 11] + 0.05 * rng.normal(size=len(X)) > 0.75
OPTIONS = {"cv": KFold(5), "scale": "minmax", "scoring": "accuracy"}


def fitted(X=X, on_generation=lambda search: None, **options):
    """A selector, and how many subsets it scored on each number of rows."""
    spent = {}

    def note(search):
        spent[search.problem.folds.n_rows] = search.ledger.n_eval
        on_generation(search)

    return ParetoFeatureSelector("knn", callback=note, **OPTIONS, **options).fit(X, y), spent


def assert_full_scores(selector):
    problem = FeatureSelectionProblem(X, y, **OPTIONS)
    subsets = [*selector.front_.features, selector.selected_features_]
    masks = np.array([np.isin(problem.feature_names, names) for names in subsets])
    errors = [*selector.front_.search_error, selector.search_error_]
    np.testing.assert_array_equal(problem.evaluate(masks)[:, 0], errors)


def test_the_budget_is_shared_and_only_full_scores_are_reported():
    selector, spent = fitted(n_evals=400)
    assert spent == {600: 340, 1600: 60}
    assert (selector.n_evals_, selector.n_rows_searched_) == (400, 1600)
    assert selector.selected_features_ == ["x2", "x5", "x11"]
    assert_full_scores(selector)


@pytest.mark.parametrize(
    ("width", "options"),
    [(14, {"algorithm": Guided(), "n_evals": 200}), (14, {"n_evals": 100}), (8, {"n_evals": 255})],
)
def test_an_instance_a_small_budget_or_one_for_every_subset_keeps_to_all_rows(width, options):
    assert fitted(X[:, :width], **options)[1] == {1600: options["n_evals"]}


def test_ctrl_c_among_the_scouts_gives_their_front_with_full_scores():
    def interrupt(search):
        if search.problem.folds.n_rows < len(X) and search.n_gen == 3:
            raise KeyboardInterrupt

    with pytest.warns(UserWarning, match="Interrupted"):
        selector, spent = fitted(on_generation=interrupt)
    assert selector.interrupted_
    assert spent[1600] <= 14
    assert_full_scores(selector)
