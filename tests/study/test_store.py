import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, make_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from pymoo_fs.algorithms import IBBO, RandomSearch
from pymoo_fs.problems import rankings
from pymoo_fs.storage.fingerprint import fingerprint
from pymoo_fs.storage.store import Store
from pymoo_fs.study import Math, load_study, run_study


@pytest.fixture
def study(toy, tmp_path):
    def run(problems=toy, algorithms="ibbo", **settings):
        settings = {"runs": 2, "evals": 40, "out": tmp_path, "report": False} | settings
        return run_study(problems, algorithms, **settings)

    return run


def test_only_new_seeds_and_algorithms_are_run(study, untimed):
    first = study()
    assert first.reused == 0
    pd.testing.assert_frame_equal(study().runs, first.runs)  # even the seconds
    assert study(runs=3).reused == 2
    extended = study(algorithms={"renamed": "ibbo", "random": "random"}, runs=3)
    assert extended.reused == 3
    fresh = study(algorithms={"renamed": "ibbo", "random": "random"}, runs=3, out=None)
    pd.testing.assert_frame_equal(untimed(extended.runs), untimed(fresh.runs))


def test_changed_data_or_settings_reuse_nothing(study, toy):
    X, y = toy
    study = partial(study, runs=1)
    study()
    changes = [
        {"problems": (np.where(X[3, 3] == X, 0.5, X), y)},
        {"problems": (X, np.r_[1 - y[0], y[1:]])},
        {"problems": (X, y, np.arange(90) // 2)},
        {"algorithms": IBBO(a=1.5)},
        {"algorithms": IBBO(patience=3)},
        {"evals": 41},
        {"holdout": 0.25},
        {"cv": 4},
        {"weight": 0.9},
        {"scale": "standard"},
        {"scoring": "f1"},
        {"max_features": 3},
        {"seed": 2},
        {"outer_cv": 3},
        {"costs": np.arange(10)},
        {"metrics": "jaccard"},
        {"estimator": KNeighborsClassifier(3)},
        {"estimator": KNeighborsClassifier(7)},
    ]
    assert [study(**change).reused for change in changes] == [0] * len(changes)
    assert study(problems=(X.copy(order="F"), y), algorithms=IBBO()).reused == 1


def test_damaged_and_foreign_files_are_run_again(study, tmp_path, untimed):
    first = study(runs=4)
    cut, future, other, _ = files = sorted((tmp_path / "store").iterdir())
    stored = json.loads(future.read_text())
    assert stored["format"] == 1 and stored["settings"]["algorithm"]["pop_size"] == 20
    cut.write_text(cut.read_text()[:100])
    future.write_text(json.dumps(stored | {"format": 2}))
    other.write_text("[]")
    again = study(runs=4)
    assert again.reused == 1 and sorted((tmp_path / "store").iterdir()) == files
    pd.testing.assert_frame_equal(untimed(again.runs), untimed(first.runs))


class Brittle(RandomSearch):
    def start(self):
        if self.seed == 2:
            raise RuntimeError("it broke")
        return super().start()


def test_a_failing_run_is_reported_and_tried_again(study):
    for reused in (0, 5):
        with pytest.warns(UserWarning, match="1 of 6 runs failed.*it broke .test_store.py, line"):
            result = study(algorithms=[Brittle(), "ibbo"], runs=3)
        assert result.failures.to_numpy().tolist() == [
            ["data", "Brittle", 2, "RuntimeError: it broke"]
        ]
        assert (len(result.runs), result.reused) == (5, reused)
    assert result.compare().runs.tolist() == [2]


def test_a_study_in_which_every_run_fails_leaves_the_tables_of_the_last(study, tmp_path):
    study(runs=1, report=True)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.warns(UserWarning, match="1 of 1 runs failed"):
        study(algorithms=[Brittle()], runs=1, seed=2, report=True)
    assert tmp_path / "tables/hv.csv" in before
    assert all(path.read_bytes() == content for path, content in before.items())
    assert "it broke" in (tmp_path / "failures.csv").read_text()
    assert len(load_study(tmp_path).runs) == 1


def test_fingerprints_follow_content():
    def values():
        return [
            *(np.max, np.maximum, np.minimum, partial(max, 1), partial(max, 2)),
            *(make_scorer(f1_score, average=average) for average in ("micro", "macro")),
            *(pd.DataFrame({"a": cells}) for cells in (["x", "y"], ["y", "x"], [1, 2], ["1", "2"])),
            *(np.zeros((2, 3)), np.zeros((3, 2))),
        ]

    prints = list(map(fingerprint, values()))
    assert prints == list(map(fingerprint, values()))
    assert len(set(prints)) == len(prints)


def test_a_file_with_any_field_damaged_is_run_again(study, tmp_path):
    study(runs=1)
    (path,) = (tmp_path / "store").iterdir()
    stored, store = json.loads(path.read_text()), Store(tmp_path / "store")
    whole = {name: value for name, value in stored["run"].items() if name != "population"}
    damaged = [{k: v for k, v in whole.items() if k != n} for n in whole.keys() - {"pop_size"}]
    damaged += [whole | {name: value} for name in whole for value in ("x", [None] * 2, {"a": "b"})]
    damaged += [whole | {name: whole[name][1:]} for name in ("front", "masks", "test_errors")]
    for run in [*damaged, whole | {"chosen": 99}, whole | {"population": {}}, whole]:
        path.write_text(json.dumps(stored | {"run": run}))
        assert store.get(path.stem) == (whole if run is whole else None)


def test_edited_code_of_this_package_is_run_again_and_the_old_runs_still_open(
    study, monkeypatch, tmp_path
):
    old = study(algorithms="ibbo,random")
    monkeypatch.setattr(IBBO, "start", lambda self: self.rng.random((20, self.problem.n_var)) ** 2)
    assert study(algorithms="ibbo,random").reused == 2
    pd.testing.assert_frame_equal(load_study(tmp_path, earlier=1).runs, old.runs)
    monkeypatch.setattr(rankings, "_MAX_ROWS", 7)
    assert study(algorithms="ibbo,random").reused == 0


def test_an_edited_model_is_run_again(study):
    def model(smoothing):
        class Mine(GaussianNB):
            def fit(self, X, y):
                return super().fit(X + smoothing, y)

        return Mine()

    reused = [study(runs=1, evals=4, cv=2, estimator=model(s)).reused for s in (1, 1, 2)]
    assert reused == [0, 1, 0]


def test_load_study_needs_only_the_folder(study, toy, tmp_path):
    with pytest.raises(ValueError, match="holds no finished study"):
        load_study(tmp_path)
    algorithms = {Math(r"$\mu$"): {"name": "ibbo", "grid": {"a": [1, 2]}}, "mine": Brittle()}
    with pytest.warns(UserWarning, match="it broke"):
        first = study({"table": toy}, algorithms, costs=np.arange(10.0) + 1)
    opened = load_study(tmp_path)
    for part in ("runs", "failures", "settings"):
        pd.testing.assert_frame_equal(getattr(opened, part), getattr(first, part))
    assert opened.notices == first.notices and opened.math == {r"$\mu$ (a=1)", r"$\mu$ (a=2)"}
    with pytest.raises(ValueError, match="earlier must be from 0 to 0"):
        load_study(tmp_path, earlier=1)

    next((tmp_path / "store").iterdir()).unlink()
    assert load_study(tmp_path).failures.cause.str.contains("missing or damaged").sum() == 1
    next((tmp_path / "index").iterdir()).write_text("[]")
    with pytest.raises(ValueError, match=r"cannot read .*study-"):
        load_study(tmp_path)
