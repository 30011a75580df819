import json
import sys

import numpy as np
import pandas as pd
import pytest
from pymoo.optimize import minimize
from pymoo.problems.single import Rastrigin
from scipy.io import savemat
from sklearn.metrics import fbeta_score, make_scorer, matthews_corrcoef
from sklearn.model_selection import KFold, LeaveOneOut, cross_validate
from sklearn.naive_bayes import GaussianNB
from typer.testing import CliRunner

from pymoo_fs.algorithms import get_algorithm
from pymoo_fs.cli import app
from pymoo_fs.indicators import igd, igd_plus, reference_front
from pymoo_fs.study import load_study, run_study
from pymoo_fs.study.cases import load_cases
from pymoo_fs.study.splitting import make_problem

QUICK = {"runs": 1, "evals": 30}


def columns(X, run):
    return X[:, [int(name[1:]) for name in json.loads(run.features)]]


def test_a_base_seed(small_study, toy):
    runs = run_study({"toy": toy}, "ibbo", seed=2, runs=2, evals=100).runs
    same = ["seed", "features", "test_error"]
    assert runs[same].equals(small_study.runs[same][1:3].reset_index(drop=True))


def test_outer_folds_hold_out_every_group_once_and_are_then_drawn_anew(subjects):
    (case,) = load_cases([subjects], {"outer_cv": 3, "seed": 42})
    assert case.protocol.runs == 3
    tests = [make_problem(case.rows, case.protocol, s).judge.folds.rows for s in range(42, 48)]
    for repetition in (tests[:3], tests[3:]):
        assert sorted(np.concatenate(repetition)) == list(range(120))
        assert sum(len(set(subjects[2][rows])) for rows in repetition) == 30
    assert set(tests[0]) not in map(set, tests[3:])
    assert "equally often" in load_cases([subjects], {"outer_cv": 3, "runs": 4})[0].notices[-1]


def test_any_splitter(toy):
    for cv in (LeaveOneOut(), "LeaveOneOut", {"name": "KFold", "n_splits": 60}):
        (case,) = load_cases([toy], {"cv": cv, "outer_cv": KFold(3).split(toy[0])})
        problem, _, judge = make_problem(case.rows, case.protocol, 2)
        assert len(problem.folds) == 60 and judge.folds.rows.tolist() == list(range(30, 60))


def test_costs_replace_the_count_on_the_front(toy):
    X = pd.DataFrame(toy[0]).add_prefix("f")
    study = run_study((X, toy[1]), "ibbo", costs={"f0": 0.25, "f1": 2.5}, runs=1, evals=100)
    run = study.runs.iloc[0]
    names = json.loads(run.features)
    assert {"f0", "f1"} <= set(names) and (run["size"], run.cost) == (len(names), len(names) + 0.75)
    assert run.fitness == pytest.approx(0.99 * run.error + 0.01 * run.cost / 10.75)


def test_the_final_population_is_judged_without_running_again(toy, tmp_path):
    options = {"runs": 1, "evals": 200, "out": tmp_path, "report": False}
    whole = run_study(toy, "random", **options)
    last = run_study(toy, "random", front="population", **options)
    assert last.reused == 1 and last.runs.hv[0] < whole.runs.hv[0]
    case = last.cases["data"]
    problem = make_problem(case.rows, case.protocol, 1).problem
    members = minimize(problem, get_algorithm("random"), ("n_eval", 200), seed=1).pop.get("F")
    front = last.front("data", "random", 1)[["error", "size"]]
    assert front.to_numpy().tolist() == reference_front(members).tolist()


def test_distances_and_the_size_of_the_front(small_study):
    fronts = {name: small_study.front("wine", name, 1) for name in small_study.algorithms}
    for run in small_study.runs.query("problem == 'wine' and seed == 1").itertuples():
        assert run.front_size == len(fronts[run.algorithm])
        for found, error, distance in (
            (run.igd_plus, "error", igd_plus),
            (run.test_igd, "test_error", igd),
        ):
            F = {name: front[[error, "size"]].to_numpy() for name, front in fronts.items()}
            assert found == distance(reference_front(F[run.algorithm]), reference_front(F), (1, 13))


@pytest.mark.parametrize(("classes", "average"), [(2, ""), (3, "_macro")])
def test_search_scores_are_scikit_learns(toy, classes, average):
    X, y = toy[0], (toy[0][:, 0] + toy[0][:, 1] > 1) * (1 + (toy[0][:, 2] > 0.5) * (classes - 2))
    own = {"f2": make_scorer(fbeta_score, beta=2, average="macro")}
    options = {"estimator": GaussianNB(), "cv": KFold(4), "holdout": 0, "metrics": own}
    study = run_study((X, y), "random", **options, **QUICK)
    run = study.runs.iloc[0]
    scorers = (
        own | {"accuracy": "accuracy"} | {n: n + average for n in ("precision", "recall", "f1")}
    )
    expected = cross_validate(GaussianNB(), columns(X, run), y, cv=KFold(4), scoring=scorers)
    for name in scorers:
        assert run[name] == pytest.approx(expected[f"test_{name}"].mean())
        assert study.columns[name].title.startswith("Search")


def test_a_scorer_of_ones_own_on_the_held_out_rows(toy):
    (X, y), train, test = toy, np.arange(60), np.arange(60, 90)
    options = {"estimator": "naive-bayes", "metrics": ["matthews_corrcoef"], "evals": 30}
    (run,) = run_study(toy, "random", outer_cv=[(train, test)], **options).runs.itertuples()
    said = GaussianNB().fit(columns(X, run)[train], y[train]).predict(columns(X, run)[test])
    assert run.test_matthews_corrcoef == pytest.approx(matthews_corrcoef(y[test], said))


def test_a_model_that_cannot_fit_all_features(toy):
    class Narrow(GaussianNB):
        def fit(self, X, y):
            if X.shape[1] > 3:
                raise RuntimeError("too wide")
            return super().fit(X, y)

    run = run_study(toy, "random", estimator=Narrow(), max_features=3, cv=2, runs=1, evals=5).runs
    assert run.test_error.notna().tolist() == run.test_all_features_error.isna().tolist() == [True]


def test_a_real_function_beside_a_table(toy):
    study = run_study([Rastrigin(4), toy], "ibbo,sca", runs=2, evals=90)
    alone = minimize(Rastrigin(4), get_algorithm("sca"), ("n_eval", 90), seed=2)
    assert study.runs.value[3] == alone.F[0] and study.runs.value[4:].isna().all()
    assert study.front("Rastrigin", "sca", 2).point[0] == alone.X.tolist()
    assert study.tables["value_tests"].problem.tolist() == ["Rastrigin"]


def test_files_that_mark_their_label_take_only_the_columns_that_they_have(toy, tmp_path):
    (X, y), table = toy, pd.DataFrame(toy[0]).add_prefix("f").assign(outcome=toy[1])
    table.to_csv(tmp_path / "a.csv", index=False)
    savemat(tmp_path / "b.mat", {"X": X, "Y": y[:, None]})
    head = "".join(f"@attribute {name} real\n" for name in table.columns[:-1])
    rows = table.to_csv(index=False, header=False)
    (tmp_path / "c.arff").write_text(f"@relation c\n{head}@attribute ill {{0,1}}\n@data\n{rows}")
    files = [tmp_path / name for name in ("a.csv", "b.mat", "c.arff")]
    cases = load_cases(files, {"target": "outcome", "drop": ["f0", "2"]})
    assert [len(case.features) for case in cases] == [8, 10, 8]
    assert all(case.rows.target.values.tolist() == y.tolist() for case in cases)
    assert "has no target 'outcome' or drop 'f0'" in cases[1].notices[-1]
    with pytest.raises(ValueError, match="no column 'outcome'"):
        load_cases(files[1:], {"target": "outcome"})


def test_an_algorithm_from_a_file_follows_its_edits(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "shares_beside.py").write_text("LEAST = 0.1")
    (tmp_path / "line.toml").write_text('algorithms = ["mine.py:Mine"]')
    for share, reused in ((0.2, 0), (0.2, 1), (0.4, 0)):
        (tmp_path / "mine.py").write_text(
            "from pymoo_fs.algorithms import RandomSearch\nfrom shares_beside import LEAST\n"
            f"SHARE = {share}\nclass Mine(RandomSearch):\n    def start(self):\n"
            "        return self.rng.random((5, self.problem.n_var)) < LEAST + SHARE\n"
        )
        study = run_study(toy, tmp_path / "line.toml", out=tmp_path, report=False, **QUICK)
        assert (study.algorithms, study.reused) == (["Mine"], reused)


def test_the_options_of_the_command(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYMOO_FS_DATA", raising=False)
    table = pd.DataFrame(toy[0]).add_prefix("f").assign(ill=toy[1])
    (tmp_path / "t.txt").write_text("a title\n" + table.to_csv(sep="|", decimal=",", index=False))
    (tmp_path / "line.toml").write_text('algorithms = [{ name = "random", label = "\\u001b[2J" }]')
    result = CliRunner().invoke(
        app,
        "study --problems t.txt,sonar --algorithms ibbo,line.toml --out out --skip-rows 1 "
        "--separator | --decimal , --target ill --drop f9 --evals 9 --seed 7 --cv 0.3 --outer-cv 2 "
        "--model lda --metric roc_auc --cost f0=2.5 --grid a=0.5,1 --test rank_sum",
    )
    assert result.exit_code == 1 and "sonar is left out" in result.stderr
    assert "6 runs" in result.stdout and "\x1b" not in result.output and r"\x1b[2J" in result.stdout
    study = load_study("out")
    assert study.algorithms == ["ibbo (a=0.5)", "ibbo (a=1)", "\x1b[2J"]
    assert {"test_roc_auc", "cost"} <= set(study.metrics) and set(study.runs.seed) == {7, 8}
    facts = set(study.cases["t"].facts.values())
    assert {"9", "LinearDiscriminantAnalysis()", "30% of rows", "2 folds"} <= facts
    assert "rank-sum test" in (tmp_path / "out/tables/hv_paper.md").read_text("utf-8")
