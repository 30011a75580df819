import copy

import numpy as np
import pandas as pd
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize
from sklearn.datasets import load_diabetes, load_wine
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale, scale

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import get_algorithm
from pymoo_fs.indicators import hypervolume
from pymoo_fs.plots import plot_fronts

X, y = load_wine(return_X_y=True)
ALL = np.ones(13, bool)


@pytest.mark.parametrize(("name", "scaler"), [("minmax", minmax_scale), ("standard", scale)])
def test_default_is_five_neighbours_on_five_shuffled_stratified_folds(name, scaler):
    cv = StratifiedKFold(5, shuffle=True, random_state=0)
    error = 1 - cross_val_score(KNeighborsClassifier(), scaler(X), y, cv=cv).mean()
    assert FeatureSelectionProblem(X, y, scale=name).evaluate(ALL) == pytest.approx([error, 13])


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["a", "b", "c"])[y],
        pd.Series(y + 0.5, dtype="category"),
        pd.DataFrame({"y": y}, dtype="Int64"),
        [(1, "2", "three")[label] for label in y],
        y * 2.0 - 1,
    ],
)
def test_any_label_type(labels):
    expected = FeatureSelectionProblem(X, y).evaluate(ALL)
    np.testing.assert_array_equal(FeatureSelectionProblem(X, labels).evaluate(ALL), expected)


def test_task_follows_the_estimator_or_the_target():
    def task(target, **options):
        return FeatureSelectionProblem(np.arange(len(target))[:, None], target, **options).task

    assert (
        task(load_diabetes().target) == task(y + 0.5) == task(y, estimator=Ridge()) == "regression"
    )
    assert task(np.arange(7797) % 26) == task(np.arange(260) % 26) == "classification"
    assert task(np.arange(30) * 7) == "regression"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": y[1:]}, "178 rows but y has 177"),
        ({"y": y * 0}, "only one class"),
        ({"y": [np.nan, *"ab" * 88, "a"]}, "y is missing in 1 rows"),
        ({"X": np.where(np.arange(13) == 4, np.inf, X)}, "infinity in column 'x4'"),
        ({"X": X[:, 0]}, "X must be a table"),
        ({"X": pd.DataFrame({"day": pd.date_range("2020", periods=178)})}, "'day'"),
        ({"X": X[:4], "y": [0, 0, 1, 1]}, "cv=5 needs at least 5 rows"),
        ({"X": X[:6], "y": [0, 1] * 3, "cv": 3}, "fewer than the 5 neighbours"),
        ({"groups": y}, "at least 5 groups"),
        ({"groups": np.arange(178) % 9, "cv": KFold(3)}, "one group on both sides"),
        ({"cv": 1}, "at least 2 folds"),
        ({"cv": 0.2}, "cv must be"),
        ({"cv": [([0, 1], [999])]}, "indices below 178"),
        ({"cv": [(range(99), range(90, 178))]}, "overlap"),
        ({"scale": "robust"}, "scale must be"),
        ({"scoring": "acuracy"}, "unknown"),
        ({"scoring": "f1"}, "f1_macro"),
        ({"scoring": "r2"}, "does not suit"),
        ({"task": "regression", "estimator": LogisticRegression()}, "estimator is for"),
        ({"estimator": "nearest"}, "the models are knn, "),
        ({"estimator": min}, "scikit-learn estimator"),
        ({"estimator": KNeighborsClassifier(0)}, "n_neighbors"),
        ({"must_include": ["age"]}, "must_include names 'age'"),
        ({"must_include": [0, 1, 2], "max_features": 2}, "more than max_features=2"),
        ({"min_features": 14}, "min_features asks for 14"),
        ({"feature_groups": [[0, 1], [1, 2]]}, "share a column"),
        ({"costs": [1, 2]}, "one value for each"),
        ({"costs": {0: -1}}, "not negative"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"device": "cuda"}, "use 'cpu'"),
    ],
)
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        FeatureSelectionProblem(**{"X": X, "y": y} | options)


def test_unknown_keyword_and_real_valued_masks():
    with pytest.raises(TypeError, match="folds"):
        FeatureSelectionProblem(X, y, folds=3)
    with pytest.raises(ValueError, match="BinaryRandomSampling"):
        minimize(FeatureSelectionProblem(X, y), NSGA2(), ("n_gen", 1))


def test_constant_columns_and_a_one_row_class_run_with_one_notice():
    with pytest.warns(UserWarning, match=r"one row.*\[7\]") as notices:
        problem = FeatureSelectionProblem(np.c_[X, np.ones(178)], np.r_[7, y[1:]])
        with_constant, without = problem.evaluate([[*ALL, 1], [*ALL, 0]])
    assert len(notices) == 1
    assert with_constant[0] == without[0] < 0.1


@pytest.mark.parametrize("algorithm", [NSGA2, SMSEMOA])
def test_stock_pymoo_algorithms(algorithm):
    problem = FeatureSelectionProblem(X, y)
    operators = {"sampling": BinaryRandomSampling(), "crossover": TwoPointCrossover()}
    search = algorithm(pop_size=20, mutation=BitflipMutation(), **operators)
    result = minimize(problem, search, ("n_gen", 15), seed=1)
    assert result.X.any(axis=1).all()
    assert hypervolume(result.F, problem) > 0.8


def test_one_pair_is_a_hold_out():
    train, test = np.arange(0, 178, 2), np.arange(1, 178, 2)
    model = KNeighborsClassifier().fit(minmax_scale(X)[train], y[train])
    for cv in ([(train, test)], (train, test), iter([(train, test)])):
        error = FeatureSelectionProblem(X, y, cv=cv).evaluate(ALL)[0]
        assert error == pytest.approx(1 - model.score(minmax_scale(X)[test], y[test]))


def test_groups_stay_on_one_side_and_an_unseeded_splitter_takes_the_seed():
    groups = np.arange(178) // 6
    for train, test in FeatureSelectionProblem(X, y, groups=groups).folds:
        assert not set(groups[train]) & set(groups[test])
    first, second = (FeatureSelectionProblem(X, y, cv=KFold(shuffle=True)).folds for _ in "12")
    np.testing.assert_array_equal(first.rows, second.rows)


class Fussy(GaussianNB):
    def fit(self, X, y):
        if X.shape[1] < 3:
            raise ArithmeticError("too narrow")
        return super().fit(X, y)


@pytest.mark.filterwarnings("ignore:A subset could not be scored")
def test_invalid_subsets_rank_last_and_the_cause_is_raised_if_all_fail():
    problem = FeatureSelectionProblem(
        X, y, estimator=Fussy(), scoring="neg_log_loss", max_features=9
    )
    F = problem.evaluate(np.arange(13) < np.array([[0], [2], [10], [3], [9]]))
    assert (F[:3].min(axis=0) > F[3:].max(axis=0)).all()
    assert minimize(problem, get_algorithm("random"), ("n_eval", 20), seed=0).F[:, 1].min() >= 3
    with pytest.raises(ArithmeticError, match="too narrow"):
        narrow = FeatureSelectionProblem(X, y, estimator=Fussy(), max_features=2)
        minimize(narrow, get_algorithm("random"), ("n_eval", 5))


def test_copies_share_the_data_and_the_callers_table_is_untouched():
    table = X.copy()
    table[0, 0] = np.nan
    problem = FeatureSelectionProblem(table, y)
    assert copy.deepcopy(problem).scorer is problem.scorer
    assert np.isnan(table[0, 0])
    np.testing.assert_array_equal(table[1:], X[1:])


def test_rankings_find_main_effects_interactions_and_redundancy():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(400, 12))
    interaction = FeatureSelectionProblem(table, table[:, 3] * table[:, 8] > 0).rankings()
    assert set(interaction["relief"][:2]) == set(interaction["neighbourhood"][:2]) == {3, 8}
    table[:, 1] = table[:, 0] + 0.01 * table[:, 1]
    effects = FeatureSelectionProblem(table, 2 * table[:, 0] + table[:, 5]).rankings()
    assert set(effects["f_score"][:2]) == {0, 1}
    assert effects["mrmr"][1] == 5
    assert all(sorted(order) == list(range(12)) for order in effects.values())


@pytest.mark.parametrize("costs", [None, np.arange(1, 14)], ids=["count", "cost"])
def test_size_as_a_ratio_changes_only_the_unit(costs):
    X, y = load_wine(return_X_y=True)
    count, ratio = (FeatureSelectionProblem(X, y, costs=costs, size=s) for s in ("count", "ratio"))
    a, b = (minimize(p, get_algorithm("guided"), ("n_eval", 150), seed=1) for p in (count, ratio))
    np.testing.assert_allclose(b.F, a.F / [1, 13 if costs is None else 91])
    assert (b.best.size, b.best.fitness) == pytest.approx((a.best.size, a.best.fitness))
    assert hypervolume(b.F, ratio) == pytest.approx(hypervolume(a.F, count))
    assert 1 < ratio.evaluate(np.zeros(13, bool))[1] < 1.1
    assert plot_fronts(b).get_xlabel().endswith("(share of all)")
    with pytest.raises(ValueError, match="size must be 'count' or 'ratio'"):
        FeatureSelectionProblem(X, y, size="share")
