import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, make_scorer
from sklearn.neighbors import KNeighborsClassifier

from pymoo_fs.algorithms import IBBO, RandomSearch
from pymoo_fs.storage.fingerprint import fingerprint
from pymoo_fs.study import run_study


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
        with pytest.warns(UserWarning, match="1 of 6 runs failed.*it broke"):
            result = study(algorithms=[Brittle(), "ibbo"], runs=3)
        assert result.failures.to_numpy().tolist() == [
            ["data", "Brittle", 2, "RuntimeError: it broke"]
        ]
        assert (len(result.runs), result.reused) == (5, reused)
    assert result.compare().runs.tolist() == [2]


def test_fingerprints_follow_content_and_users_code():
    def search(share):
        class Mine(RandomSearch):
            def start(self):
                return self.rng.random((5, self.problem.n_var)) < share

        return Mine()

    def values():
        return [
            *(search(0.1), search(0.2), lambda x: x + 1, lambda x: x + 2, lambda x: x - 2),
            *(np.max, np.maximum, np.minimum, partial(max, 1), partial(max, 2)),
            *(make_scorer(f1_score, average=average) for average in ("micro", "macro")),
            *(pd.DataFrame({"a": cells}) for cells in (["x", "y"], ["y", "x"], [1, 2], ["1", "2"])),
            *(np.zeros((2, 3)), np.zeros((3, 2))),
        ]

    prints = list(map(fingerprint, values()))
    assert prints == list(map(fingerprint, values()))
    assert len(set(prints)) == len(prints)
