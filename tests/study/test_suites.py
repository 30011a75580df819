from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pymoo_fs.classifiers import WeightedKNN
from pymoo_fs.data import UnavailableError, dataset_info, dataset_names
from pymoo_fs.study import Protocol, read_suite, run_study
from pymoo_fs.study.cases import load_cases
from pymoo_fs.study.lineup import load_entrants

ROOT = Path(__file__).parents[2]
PAPERS = ["bmsgo", "gwo_srs", "ibbo", "mhgs", "ncobl_mofsa"]


@pytest.mark.parametrize("paper", PAPERS)
def test_a_papers_suite_has_its_sets_and_its_line_up_runs(paper):
    entries = read_suite(ROOT / "problems" / f"{paper}.toml")
    used = {name for name in dataset_names() if paper in dataset_info(name).papers}
    assert {entry.get(key) for entry in entries for key in ("name", "alternative")} >= used
    assert all(dataset_info(entry["name"]).source != "unavailable" for entry in entries)
    problem, line_up = entries[0] | {"name": "wine"}, ROOT / "algorithms" / f"{paper}.toml"
    study = run_study([problem], line_up, runs=1, evals=60)
    assert study.failures.empty and "nsga2" in study.algorithms
    assert (study.runs.n_evals == 60).all() and study.runs.test_error.isna().all()


def test_the_suite_of_functions_runs_with_its_line_up():
    suite, line_up = (ROOT / kind / "ibbo_functions.toml" for kind in ("problems", "algorithms"))
    study = run_study(suite, line_up, runs=1, generations=1)
    assert (len(study.runs), study.metrics, study.headline) == (49, ["seconds", "value"], "value")


def test_a_set_that_cannot_be_had_leaves_the_rest_or_its_stand_in(monkeypatch):
    monkeypatch.delenv("PYMOO_FS_DATA", raising=False)
    problems = ["sonar", "iris", {"name": "heart", "alternative": "wine"}]
    with pytest.warns(UserWarning, match="sonar is left out.*openml.org/d/40"):
        study = run_study(problems, "random", runs=1, evals=10)
    assert (list(study.cases), list(study.missing)) == (["iris", "wine (stand-in)"], ["sonar"])
    assert "wine (stand-in): It stands in for heart" in " ".join(study.notices)
    with pytest.raises(UnavailableError, match="d/40"):
        run_study([{"name": "sonar", "alternative": "heart"}], "random")


def test_each_set_may_have_its_own_classifier_and_scale():
    entries = [
        e | {"name": "iris", "label": e["name"]} for e in read_suite(ROOT / "problems/ibbo.toml")
    ]
    found = {c.name: (c.protocol.estimator.C, c.protocol.scale) for c in load_cases(entries, {})}
    assert (found["meter_a"], found["sonar"]) == ((10_000, "minmax"), (10, "standard"))


def test_the_ranking_suite_holds_out_rows_of_enough_sets():
    entries = read_suite(ROOT / "problems" / "ranking.toml")
    assert len({dataset_info(entry.pop("name")).name for entry in entries}) >= 15
    assert all(Protocol.of(entry).holdout for entry in entries)


@pytest.fixture
def suite(tmp_path, toy):
    X, y = toy
    table = pd.DataFrame(X).add_prefix("f").assign(ill=y, person=np.arange(90) // 3)
    pd.concat([table, table[:7]]).to_csv(tmp_path / "mine.csv", index=False)
    (tmp_path / "suite.toml").write_text(
        """
        runs = 3
        generations = 9
        estimator = { name = "weighted-knn", n_neighbors = 3 }
        scale = "none"
        drop_duplicates = true
        problems = ["iris", { file = "mine.csv", target = "ill", groups = "person", runs = 2 }]
        """
    )
    return tmp_path / "suite.toml"


def test_a_suite_sets_the_protocol_and_finds_files_beside_it(suite):
    iris, mine = load_cases(str(suite), {})
    assert (iris.protocol.runs, mine.protocol.runs, mine.protocol.scale) == (3, 2, None)
    assert (mine.protocol.generations, mine.protocol.evals) == (9, None)
    assert type(mine.protocol.estimator) is WeightedKNN and mine.protocol.estimator.n_neighbors == 3
    assert (mine.name, mine.rows.X.shape, mine.rows.groups.max()) == ("mine", (90, 10), 29)


def test_arguments_prevail_over_a_suite(suite):
    for case in load_cases(suite, {"runs": 5, "evals": 50}):
        assert (case.protocol.runs, case.protocol.evals, case.protocol.generations) == (5, 50, None)


def test_a_line_up_sets_parameters_and_labels(tmp_path):
    (tmp_path / "line.toml").write_text(
        'pop_size = 8\nalgorithms = ["ibbo", { name = "ibbo", label = "lean", weight = 0.5 }]'
    )
    entrants = load_entrants(f"{tmp_path / 'line.toml'}, random")
    assert [entrant.label for entrant in entrants] == ["ibbo", "lean", "random"]
    assert [entrant.build().pop_size for entrant in entrants] == [8, 8, 20]
    assert [entrant.build().weight for entrant in entrants] == [0.9, 0.5, 0.99]
    assert [entrant.build(0.7).weight for entrant in entrants] == [0.7, 0.5, 0.7]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("problems = [", "cannot read"),
        ('algorithms = ["ibbo"]', "needs a list named 'problems'"),
        ('run = 3\nproblems = ["wine"]', "wine: there is no setting 'run'"),
        ("problems = [{ runs = 3 }]", "exactly one of"),
        ('by_group = "no"\nproblems = ["wine"]', "by_group must be true or false"),
    ],
)
def test_faulty_suites(tmp_path, text, message):
    (tmp_path / "suite.toml").write_text(text)
    with pytest.raises(ValueError, match=message):
        run_study(tmp_path / "suite.toml", "ibbo")
