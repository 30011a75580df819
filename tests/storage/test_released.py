"""What a release stored still opens. Never write these files anew.

`released/` was written by 68f9528, from its table.csv; `reported/` there is a study's folder
without its tables and figures. `models/` has a saved selection of format 1 for each form of model,
beside what it predicted for new.csv when it was saved.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from pymoo_fs import ParetoFeatureSelector, load_selection
from pymoo_fs.data import DataError, read_table
from pymoo_fs.scoring import Scorer
from pymoo_fs.study import load_study, run_study

MODELS = Path(__file__).parent / "models"


@pytest.fixture
def released(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent / "released", tmp_path / "released"))


def test_a_study_store_opens_and_outlives_a_study_with_todays_code(released):
    folder = released / "study"
    stored = {path: path.read_bytes() for path in (folder / "store").iterdir()}
    old = load_study(folder)
    assert (len(old.cases), len(old.algorithms), old.failures.empty) == (3, 5, True)
    assert sorted(old.runs.seconds) == sorted(
        json.loads(s)["run"]["seconds"] for s in stored.values()
    )

    new = run_study(released / "suite.toml", "bbo", out=folder, report=False)
    assert new.reused == 0 and all(path.read_bytes() == stored[path] for path in stored)
    pd.testing.assert_frame_equal(load_study(folder).runs, new.runs)
    pd.testing.assert_frame_equal(load_study(folder, earlier=1).runs, old.runs)


def test_a_reported_study_keeps_its_labels(released):
    folder = released / "reported"
    printed = pd.read_csv(folder / "runs.csv").replace("'=first", "=first")
    for later in (0, 1):
        study = load_study(folder, earlier=later)
        pd.testing.assert_frame_equal(study.runs[list(printed)], printed)
        assert study.failures.cause.tolist() == ["RuntimeError: it broke"] * 2
        assert study.settings.Settings[0].startswith("NSGA2(") and "n_neighbors=3" in str(
            study.cases["=first"].facts
        )
        assert len(load_study(folder, earlier=later + 1).runs) == len(printed) + 1
        run_study(released / "table.csv", "random", runs=1, evals=9, out=folder, report=False)
        (folder / "runs.csv").unlink(missing_ok=True)


@pytest.mark.parametrize(("name", "estimator"), [("knn", None), ("logistic", LogisticRegression())])
def test_a_checkpoint(name, estimator, released, monkeypatch):
    if pd.__version__ < "3" or (estimator and "alpha" in estimator.get_params()):
        pytest.skip("a checkpoint belongs to the versions of pandas and of the model")
    path, data = released / f"{name}.jsonl", read_table(released / "table.csv")
    lowest = min(json.loads(line)[1] for line in path.read_text().splitlines()[1:])
    monkeypatch.setattr(Scorer, "compute", lambda *_: pytest.fail("a subset was scored again"))
    with pytest.warns(UserWarning, match="earlier release"):
        selector = ParetoFeatureSelector(estimator, n_evals=20, checkpoint=path).fit(data.X, data.y)
    assert (selector.n_evals_, selector.front_.search_error.min()) == (20, lowest)


def test_a_result(released):
    stored, selection = (
        json.loads((released / "result.json").read_text()),
        load_selection(released / "result.json"),
    )
    selection.write(released / "again")
    again = json.loads((released / "again/result.json").read_text())
    held, held_again = stored.pop("assessment"), again.pop("assessment")
    assert stored.items() <= again.items() and held.items() <= held_again.items()
    assert "<b>33.0%</b>" in (released / "again/report.html").read_text()
    with pytest.raises(DataError, match="holds no model"):
        selection.predict(released / "table.csv")


@pytest.mark.parametrize("name", sorted(path.stem for path in MODELS.glob("*.npz")))
def test_a_saved_model(name):
    said = load_selection(MODELS / f"{name}.npz").predict(MODELS / "new.csv")
    expected = pd.read_csv(MODELS / f"{name}.csv")
    pd.testing.assert_frame_equal(said, expected, check_dtype=False, rtol=1e-6)
