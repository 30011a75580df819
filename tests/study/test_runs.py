import json

import numpy as np
import pandas as pd
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize
from scipy import sparse
from sklearn.datasets import load_diabetes
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import IBBO, RandomSearch
from pymoo_fs.indicators import hypervolume, igd, reference_front
from pymoo_fs.study import run_study
from pymoo_fs.study.cases import load_cases
from pymoo_fs.study.splitting import make_problem


def case_of(problem, **settings):
    return load_cases([problem], settings)[0]


def test_budgets_and_splits_are_equal(small_study):
    runs = small_study.runs
    assert len(runs) == 2 * 3 * 3
    assert (runs.n_evals == 100).all()
    baselines = runs.groupby(["problem", "seed"])[["test_all_features_error", "test_dummy_error"]]
    assert (baselines.nunique() == 1).all(axis=None)
    assert runs[runs.problem == "toy"].test_all_features_error.nunique() > 1


def test_completed_generations_are_counted_and_few_are_flagged(small_study, toy):
    # 100 evaluations are a start of 20 and 4 x 20, or one of 10, 4 x 20 and a cut generation.
    assert (small_study.runs.generations == 4).all()
    assert small_study.runs.few_generations.all()
    assert any("fewer than 5 generations" in notice for notice in small_study.notices)
    run = run_study(toy, "ibbo", runs=1, generations=5).runs.iloc[0]
    assert (run.generations, run.n_evals, run.few_generations) == (5, 120, False)


def test_the_first_budget_to_run_out_ends_a_run(toy):
    run = run_study(toy, "ibbo", runs=1, generations=5, evals=70).runs.iloc[0]
    assert (run.generations, run.n_evals) == (2, 70)


def test_held_out_scores_are_scikit_learns(small_study, toy):
    (X, y), front = toy, small_study.front("toy", "ibbo", 2)
    train, test = case_of(toy).rows.set_aside(0.3, [2, 0])
    X = MinMaxScaler().fit(X[train]).transform(X)
    predictions = []
    for names in front.features:
        columns = X[:, [int(name[1:]) for name in names]]
        model = KNeighborsClassifier().fit(columns[train], y[train])
        predictions.append(model.predict(columns[test]))
    assert front.test_error.tolist() == pytest.approx(np.mean(predictions != y[test], axis=1))

    run = small_study.runs.set_index(["problem", "algorithm", "seed"]).loc["toy", "ibbo", 2]
    fitness = 0.99 * front.error + 0.01 * front["size"] / 10
    chosen = fitness.argmin()
    assert front.chosen[chosen] and json.loads(run.features) == front.features[chosen]
    assert run.fitness == pytest.approx(fitness[chosen])
    assert (run.test_error, run["size"]) == (front.test_error[chosen], front["size"][chosen])
    assert run.test_f1 == pytest.approx(f1_score(y[test], predictions[chosen]))
    assert run.test_hv == hypervolume(front[["test_error", "size"]].to_numpy(), (1, 10))


def test_held_out_rows_do_not_touch_the_search_or_the_choice(toy):
    X, y = toy
    altered = X.copy()
    altered[case_of(toy).rows.set_aside(0.3, [1, 0])[1]] *= -50
    study = run_study({"a": (X, y), "b": (altered, y)}, "ibbo", runs=1, evals=100)
    a, b = (study.front(name, "ibbo", 1) for name in "ab")
    pd.testing.assert_frame_equal(a.drop(columns="test_error"), b.drop(columns="test_error"))
    assert (a.test_error != b.test_error).any()


def test_igd_is_against_the_pooled_front_of_the_same_split(small_study):
    for run in small_study.runs.query("problem == 'wine'").itertuples():
        fronts = {
            name: small_study.front("wine", name, run.seed)[["error", "size"]].to_numpy()
            for name in small_study.algorithms
        }
        assert run.igd == igd(fronts[run.algorithm], reference_front(fronts), (1, 13))
    assert (run_study("wine", "ibbo", runs=1, evals=100).runs.igd == 0).all()


def test_splits_keep_subjects_whole_and_classes_in_proportion(subjects):
    case = case_of(subjects, cv=0.5)
    _, y, groups = subjects
    for seed in range(5):
        train, test = case.rows.set_aside(0.4, seed)
        assert not set(groups[train]) & set(groups[test])
        assert np.bincount(y[test]).tolist() == [24, 24]
        problem = make_problem(case.rows, case.protocol, seed)[0]
        ((inner, validation),) = problem.folds
        assert not set(problem.groups[inner]) & set(problem.groups[validation])


def test_splitting_subjects_by_row_flatters_and_is_noted(subjects):
    problems = {"row": {"data": subjects, "by_group": False}, "subject": subjects}
    study = run_study(problems, "random", runs=6, evals=40)
    errors = study.runs.groupby("problem").test_error.mean()
    assert errors["row"] < 0.3 < 0.4 < errors["subject"]
    assert any(notice.startswith("row: The rows come in groups") for notice in study.notices)


def test_without_a_hold_out_nothing_is_called_held_out(toy):
    study = run_study(toy, "random", runs=1, evals=30, holdout=0)
    assert study.runs.filter(like="test_").isna().all(axis=None)
    assert study.headline == "fitness" and "test_error" not in study.tables
    assert any("No rows were held out" in notice for notice in study.notices)


def test_a_run_starts_with_an_empty_cache(toy):
    sizes = []

    class Watching(RandomSearch):
        def start(self):
            if not self.ledger.n_eval:
                sizes.append(len(self.problem.scorer.cache))
            return super().start()

    run_study(toy, Watching(), runs=3, evals=20)
    assert len(sizes) >= 3 and not any(sizes)


def test_regression_text_columns_sparse_matrices_and_lone_rows(toy):
    X, y = toy
    frame = pd.DataFrame({"x": np.where(X[:, 2] < 0.1, np.nan, X[:, 2]), "site": y.astype(str)})
    problems = {
        "diabetes": {"data": load_diabetes(return_X_y=True), "scoring": "neg_mean_squared_error"},
        "frame": (frame, np.where(y, "ill", "well")),
        "sparse": (sparse.csr_array(X), y),
        "lone": (X, np.r_[2, 3, 4, 5, y[4:]]),
    }
    study = run_study(problems, "random", runs=1, evals=40)
    runs = study.runs.set_index("problem")
    assert 2000 < runs.test_error["diabetes"] < runs.test_dummy_error["diabetes"]
    assert 0 < runs.test_hv["diabetes"] < 1 and np.isnan(runs.test_accuracy["diabetes"])
    assert (runs.features["frame"], runs.test_error["frame"]) == ('["site"]', 0)
    assert runs.test_error["sparse"] < runs.test_dummy_error["sparse"]
    assert sum("Classes with one row" in notice for notice in study.notices) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"problems": "wine,sonor"}, "no data set named 'sonor'"),
        ({"problems": "wine,wine"}, "given twice"),
        ({"problems": "absent.csv"}, "no file absent.csv"),
        ({"problems": "absent.toml"}, "cannot read absent.toml"),
        ({"problems": []}, "at least one problem"),
        ({"problems": [3]}, "a problem is a name"),
        ({"problems": ["wine", (np.eye(6), [0, 1] * 3)]}, "data: cv"),
        ({"algorithms": "ibbo,ibo"}, "did you mean 'ibbo'"),
        ({"algorithms": "NSGA-II"}, "did you mean 'nsga2'"),
        ({"algorithms": "mine.py"}, "as in mine.py:CLASS"),
        ({"metrics": ["mcc"]}, "such as 'matthews_corrcoef'"),
        ({"metrics": {"mine": lambda y, said: 0}}, "give make_scorer"),
        ({"algorithms": [IBBO(), IBBO(a=1)]}, "given twice"),
        ({"algorithms": [{"name": "ibbo", "size": 3}]}, "ibbo: .*'size'"),
        ({"algorithms": [NSGA2]}, "an instance of a pymoo Algorithm"),
        ({"runs": 0}, "runs must be"),
        ({"evals": 1.5}, "evals must be"),
        ({"holdout": 1}, "holdout must be"),
        ({"cv": 1}, "cv must be"),
        ({"weight": 2}, "weight must be"),
        ({"scale": "unit"}, "wine: scale must be"),
        ({"estimator": "tree"}, "is unknown; the models are"),
        ({"hold_out": 0.2}, "no setting 'hold_out'"),
        ({"target": "class"}, "target applies to data files"),
        ({"runs": 10**7}, "at most 200,000 runs"),
        ({"seed": -1}, "seed must be"),
        ({"outer_cv": 0.3}, "outer_cv must be"),
        ({"outer_cv": 500}, "wine: outer_cv: .*at least 500 rows"),
        ({"outer_cv": 3, "holdout": 0.2}, "holdout or outer_cv"),
        ({"cv": "LeaveTwoOut"}, "cv must name a splitter"),
        ({"cv": [([0, 1], [2])]}, "need holdout=0"),
        ({"costs": {"colour": 2}}, "costs names 'colour'"),
        ({"front": "last"}, "front must be"),
        ({"test": "t"}, "test must be"),
        ({"metrics": ["hv"]}, "'hv' is kept"),
        ({"metrics": {"../x": "f1"}}, "a metric's name"),
        ({"metrics": [f1_score]}, "a dict of them by name"),
        ({"metrics": {"f": f1_score}}, "the metric f: .*make_scorer"),
        ({"grid": {"a": 3}}, "a list of values"),
        ({"grid": {"a": [1, -1]}}, r"ibbo \(a=-1\): a must be"),
        ({"algorithms": [NSGA2()], "grid": {"pop_size": [4]}}, "are fixed"),
        ({"algorithms": "absent.py:Mine"}, "cannot load 'absent.py:Mine'"),
        ({"algorithms": "collections:Counter"}, "not a pymoo Algorithm"),
        (
            {"algorithms": [{"name": "ibbo", "label": r"$\input{x}$", "math": True}]},
            "not valid math",
        ),
        ({"problems": [{"function": "sphear"}]}, "cannot build the function 'sphear'"),
        ({"problems": [{"function": "zdt1"}]}, "needs one objective"),
        ({"problems": [{"function": "himmelblau", "n_var": 3}]}, "has 2 variables"),
        ({"problems": [{"function": "sphere", "bounds": [1, 0]}]}, "bounds must be"),
        ({"problems": [{"function": "sphere"}], "algorithms": "ga"}, "ga on sphere: .*masks"),
        ({"jobs": 0}, "jobs must be"),
        ({"jobs": 2, "scheduler": "somewhere"}, "not both"),
    ],
)
def test_bad_input_is_refused_before_any_run(arguments, message):
    def progress(done, total):
        pytest.fail("the runs began")

    with pytest.raises(ValueError, match=message):
        run_study(**{"problems": "wine", "algorithms": "ibbo", "progress": progress} | arguments)


def test_pymoos_own_algorithms_keep_to_the_budget_and_the_store(toy, tmp_path):
    for pop_size, reused in ((10, 0), (10, 1), (12, 0)):
        operators = {"crossover": TwoPointCrossover(), "mutation": BitflipMutation()}
        nsga2 = NSGA2(pop_size, sampling=BinaryRandomSampling(), **operators)
        study = run_study(toy, nsga2, runs=1, evals=55, out=tmp_path, report=False)
        assert (study.algorithms, study.runs.n_evals[0], study.reused) == (["NSGA2"], 55, reused)


def test_an_instance_that_has_run_is_refused(toy):
    used = minimize(FeatureSelectionProblem(*toy), IBBO(), ("n_eval", 20), seed=1).algorithm
    with pytest.raises(ValueError, match="already run"):
        run_study(toy, used)
