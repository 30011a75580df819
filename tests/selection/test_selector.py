import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sklearn
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.pso import PSO
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, PredefinedSplit, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from pymoo_fs import FeatureSelectionProblem, ParetoFeatureSelector
from pymoo_fs.algorithms import IBBO
from pymoo_fs.problems.rows import Rows
from pymoo_fs.scoring import Target

X, y = load_wine(return_X_y=True, as_frame=True)


def quick(**options):
    return ParetoFeatureSelector(**{"estimator": "knn", "n_evals": 150} | options)


# Repeated rows would change the folds and the neighbours, which weights do not.
WEIGHTS_ARE_NO_REPEATS = {
    f"check_sample_weight_equivalence_on_{kind}_data": "by design" for kind in ("dense", "sparse")
}


@parametrize_with_checks(
    [ParetoFeatureSelector(n_evals=20)], expected_failed_checks=lambda _: WEIGHTS_ARE_NO_REPEATS
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_names_front_and_original_columns():
    selector = quick().set_output(transform="pandas").fit(X, y)
    names = selector.get_feature_names_out().tolist()
    pd.testing.assert_frame_equal(selector.transform(X), X[names])
    assert names == selector.selected_features_
    assert selector.estimator_.score(X, y) > 0.95
    assert (selector.task_, selector.scoring_, selector.n_evals_) == (
        "classification",
        "accuracy",
        150,
    )

    problem = FeatureSelectionProblem(X, y)
    assert selector.search_error_ == problem.evaluate(selector.get_support())[0]
    for size, error, features in selector.front_.itertuples(index=False):
        assert problem.evaluate(X.columns.isin(features)).tolist() == [error, size]


def test_picking_again_needs_no_search():
    generations = []
    selector = quick(callback=generations.append).fit(X, y)
    front, searched = selector.front_, len(generations)
    lowest = front.search_error.min()
    assert selector.repick("min_error", X, y).search_error_ == lowest
    within = front[front.search_error <= lowest + np.sqrt(lowest * (1 - lowest) / 178)]
    assert selector.repick("one_se", X, y).selected_features_ == within.features.iloc[0]
    fitness = 0.99 * front.search_error + 0.01 * front["size"] / 13
    assert selector.repick("weighted", X, y).selected_features_ == front.features[fitness.idxmin()]
    assert (
        selector.repick(2, X, y).transform(X).shape[1]
        == selector.estimator_[-1].n_features_in_
        == 2
    )
    assert len(generations) == searched


def test_grid_search_over_a_pipeline():
    steps = make_pipeline(quick(n_evals=60), GaussianNB())
    grid = {"paretofeatureselector__max_features": [1, 5]}
    assert GridSearchCV(steps, grid, cv=3).fit(X, y).best_estimator_[0].get_support().sum() > 1


def test_a_fitted_selector_loads_in_a_new_process_without_the_unselected_data(tmp_path):
    selector = quick().fit(X.assign(secret=123456.789), y)
    (tmp_path / "selector").write_bytes(saved := pickle.dumps(selector))
    assert np.float64(123456.789).tobytes() not in saved
    code = "import pickle; print(pickle.load(open('selector', 'rb')).selected_features_)"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.strip() == str(selector.selected_features_)


@pytest.mark.parametrize("routing", [False, True])
def test_groups_reach_the_folds(routing):
    groups, shared = np.arange(178) // 6, []

    def look(search):
        problem = search.problem
        shared.extend(set(problem.groups[a]) & set(problem.groups[b]) for a, b in problem.folds)

    steps = make_pipeline(quick(n_evals=5, cv=GroupKFold(3), callback=look), GaussianNB())
    with sklearn.config_context(enable_metadata_routing=routing):
        params = {"groups" if routing else "paretofeatureselector__groups": groups}
        cross_validate(steps, X, y, cv=2, params=params, error_score="raise")
    assert shared == [set()] * 6


@pytest.mark.parametrize("estimator", [None, LogisticRegression(), DecisionTreeClassifier()])
def test_a_messy_table_runs_as_it_is(estimator):
    rng = np.random.default_rng(0)
    site = rng.choice(list("ABCD"), 200)
    table = pd.DataFrame(
        {
            "age": np.where(rng.random(200) < 0.1, np.nan, rng.normal(size=200)),
            "site": site,
            "ward": pd.Categorical(rng.choice([1, 2, None], 200)),
            "smoker": pd.array(rng.choice([True, False, None], 200), dtype="boolean"),
            "visits": pd.array(rng.choice([1, 2, None], 200), dtype="Int64"),
        }
    )
    labels = np.where(np.isin(site, ["A", "C"]), "ill", "well")
    selector = quick(estimator=estimator).fit(table, labels)
    assert selector.selected_features_ == ["site"]
    assert selector.transform(table).ravel().tolist() == site.tolist()
    assert selector.estimator_.predict(table).tolist() == labels.tolist()


def test_sparse_input():
    selector = quick().fit(sparse.csr_matrix(X.to_numpy()), y)
    assert sparse.issparse(selector.transform(sparse.csr_matrix(X.to_numpy())))
    np.testing.assert_array_equal(selector.get_support(), quick().fit(X, y).get_support())


@pytest.mark.parametrize("algorithm", ["guided", IBBO(pop_size=5), NSGA2(pop_size=20), PSO()])
def test_required_features_caps_and_groups(algorithm):
    wide = pd.DataFrame(np.random.default_rng(0).random((178, 1000))).add_prefix("n").join(X)
    groups = {"colour": ["hue", "color_intensity"]}
    options = {"must_include": ["n7", "hue"], "max_features": 4, "feature_groups": groups}
    selector = quick(algorithm=algorithm, **options).fit(wide, y)
    assert {"n7", "hue", "color_intensity"} <= set(selector.get_feature_names_out())
    assert "colour" in selector.selected_features_
    assert len(selector.selected_features_) <= 4


def test_a_starting_subset_is_scored():
    rng = np.random.default_rng(0)
    bits = rng.integers(2, size=(300, 60))
    parity = bits[:, [5, 17, 30, 44]].sum(axis=1) % 2
    assert quick(initial=[5, 17, 30, 44], n_evals=1).fit(bits, parity).front_.search_error[0] == 0


def test_regression():
    table, target = load_diabetes(return_X_y=True, as_frame=True)
    selector = quick().fit(table, target)
    assert (selector.task_, selector.scoring_) == ("regression", "r2")
    assert {"bmi", "s5"} <= set(selector.selected_features_)


def test_imbalanced_classes_do_not_reward_the_majority():
    rng = np.random.default_rng(0)
    labels = np.arange(600) < 60
    table = np.c_[np.ones(600), rng.normal(size=(600, 5)), labels * 1.5 + rng.normal(size=600)]
    selector = quick().fit(table, labels)
    assert selector.scoring_ == "balanced_accuracy"
    assert selector.get_support()[-1]


def test_a_refit_forgets_the_earlier_labels():
    selector = quick().fit(X, y)
    shuffled = np.random.default_rng(0).permutation(y)
    assert (
        selector.fit(X, shuffled).search_error_
        == clone(selector).fit(X, shuffled).search_error_
        > 0.4
    )


@pytest.mark.parametrize("seed", range(4))
def test_two_noise_columns_never_give_an_empty_subset(seed):
    noise = np.random.default_rng(seed).random((60, 2))
    assert (
        quick(algorithm="pso", random_state=seed).fit(noise, np.arange(60) % 2).get_support().any()
    )


def test_a_long_table_is_searched_on_a_sample_and_fitted_on_all():
    table, labels = make_classification(3000, 8, random_state=0)
    for cv in (5, PredefinedSplit(np.arange(3000) % 3)):
        with pytest.warns(UserWarning, match="sample of about 300 rows"):
            selector = quick(max_rows=300, cv=cv).fit(table, labels)
        assert selector.n_rows_searched_ == pytest.approx(300, abs=2)
        assert selector.estimator_[-1].n_samples_fit_ == 3000


def test_a_sample_keeps_groups_whole_and_rare_classes_present():
    groups = np.arange(20_000) // 8
    rows = Rows(groups[:, None], Target((groups % 100 == 0) * 1, np.arange(2)), groups)
    sample = rows.take(rows.sample(1000, seed=0, class_floor=100))
    assert set(np.unique(sample.groups, return_counts=True)[1]) == {8}
    assert np.bincount(sample.target.values).tolist() == [992, 104]
    assert len(replace(rows, groups=groups % 12).sample(1000, seed=0, class_floor=100)) < 1200


class Counting(GaussianNB):
    """Counts its fits, and acts as if Ctrl-C were pressed during one of them."""

    fits, interrupt_at = 0, None

    def fit(self, X, y):
        Counting.fits += 1
        if Counting.fits == Counting.interrupt_at:
            raise KeyboardInterrupt
        return super().fit(X, y)


@pytest.fixture
def counting(monkeypatch):
    monkeypatch.setattr(Counting, "fits", 0)
    monkeypatch.setattr(Counting, "interrupt_at", None)
    return {"estimator": Counting(), "cv": 2, "n_jobs": 1}


def test_ctrl_c_keeps_the_best_so_far_even_in_the_first_batch(counting):
    Counting.interrupt_at = 21
    with pytest.warns(UserWarning, match="Interrupted"):
        selector = quick(**counting).fit(X, y)
    assert selector.interrupted_
    assert 1 <= selector.n_evals_ <= 10
    assert Counting.fits == 22  # only the final model follows
    assert selector.estimator_.score(X, y) > 0.7


def test_a_checkpoint_resumes_without_fitting_again(counting, tmp_path):
    path = tmp_path / "scores"
    straight, all_fits = quick(**counting).fit(X, y), Counting.fits
    Counting.interrupt_at = Counting.fits + 200
    with pytest.warns(UserWarning, match="Interrupted"):
        saved = quick(checkpoint=path, **counting).fit(X, y).n_evals_
    path.write_text(path.read_text() + '\n["0f')
    before = Counting.fits
    resumed = quick(checkpoint=path, **counting).fit(X, y)
    pd.testing.assert_frame_equal(resumed.front_, straight.front_)
    assert Counting.fits - before == all_fits - 2 * saved
    with pytest.raises(ValueError, match="not a checkpoint of these data"):
        quick(checkpoint=path, **counting).fit(X, y.to_numpy()[::-1])


def test_time_limit_patience_and_progress(capsys):
    table, labels = make_classification(100, 40, random_state=0)
    assert quick(n_evals=10**9, max_time=1e-9).fit(table, labels).n_evals_ == 1
    assert quick(n_evals=10**9, patience=3, verbose=True).fit(table, labels).n_evals_ < 5000
    printed = capsys.readouterr()
    assert "Lowest search error" in printed.err
    assert not printed.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pick": "best"}, "pick must be"),
        ({"pick": 2, "min_features": 3}, "smallest subset on the front has 3"),
        ({"n_evals": 0}, "n_evals"),
        ({"algorithm": "guide"}, "did you mean"),
        ({"algorithm": "ibbo", "initial": [0]}, "initial needs"),
        ({"max_rows": 3}, "max_rows"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(ValueError, match=message):
        quick(**options).fit(X, y)


def test_the_default_pick_distrusts_a_lucky_subset_on_few_rows():
    rng = np.random.default_rng(0)
    labels = np.arange(1060) % 2
    table = rng.normal(size=(1060, 300)) + 0.7 * labels[:, None] * (np.arange(300) < 20)
    train, test = (table[:60], labels[:60]), (table[60:], labels[60:])
    selector = ParetoFeatureSelector().fit(*train)
    cautious = selector.estimator_.score(*test)
    assert cautious > selector.repick("min_error", *train).estimator_.score(*test)


@pytest.mark.parametrize("data", ["exactly", "m_of_n"])
def test_the_default_finds_the_known_answer(paper_data, data):
    selected = ParetoFeatureSelector().fit(*paper_data(data)).selected_features_
    assert selected == ["f1", "f3", "f5", "f7", "f9", "f11"]


def test_of_two_equal_columns_the_cheaper_is_picked():
    labels = np.arange(80) % 2
    table = np.c_[labels, labels, np.random.default_rng(0).random((80, 12))]
    assert quick(costs={0: 50}).fit(table, labels).selected_features_ == ["x1"]
