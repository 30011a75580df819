"""A study replaces and removes only what a study wrote."""

import os

import numpy as np
import pandas as pd
import pytest

from pymoo_fs import select_features
from pymoo_fs.study import run_study

QUICK = {"runs": 1, "evals": 10}


def contents(folder):
    return {
        p: p.read_bytes() for p in folder.rglob("*") if p.is_file() and p.parent.name != "store"
    }


@pytest.mark.parametrize("name", ["runs.csv", "failures.csv", "tables/size.csv"])
def test_an_input_is_never_lost(name, toy, tmp_path):
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    pd.DataFrame(toy[0]).add_prefix("f").assign(target=toy[1]).to_csv(path, index=False)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="would overwrite the input"):
        run_study(str(path), "random", out=tmp_path, **QUICK)
    assert contents(tmp_path) == before


def test_a_file_of_labels_is_an_input_too(toy, tmp_path):
    names = [f"s{row}" for row in range(90)]
    pd.DataFrame(toy[0]).add_prefix("f").assign(id=names).to_csv(tmp_path / "X.csv", index=False)
    pd.DataFrame({"id": names, "target": toy[1]}).to_csv(tmp_path / "failures.csv", index=False)
    with pytest.raises(ValueError, match="would overwrite the input"):
        run_study(tmp_path / "X.csv", "random", labels=tmp_path / "failures.csv", out=tmp_path)


def test_a_folder_without_a_list_loses_only_what_the_first_release_wrote(toy, tmp_path):
    (tmp_path / "runs.csv").write_text("problem,algorithm,seed,n_evals,")
    (tmp_path / "figures").mkdir()
    for name in ("problem-1-wine.pdf", "problem-1-wine-final.pdf"):
        (tmp_path / "figures" / name).touch()
    run_study(toy, "random", out=tmp_path, **QUICK)
    assert [path.name for path in (tmp_path / "figures").iterdir()] == ["problem-1-wine-final.pdf"]


def test_files_of_others_stay(toy, tmp_path, monkeypatch):
    (tmp_path / "failures.csv").write_text("mine")
    run_study(toy, "random", out=tmp_path, **QUICK)
    assert (tmp_path / "failures.csv").read_text() == "mine"
    (tmp_path / "tables/ranks.tex").write_text("mine")
    with pytest.raises(ValueError, match=r"ranks\.tex is not a study's"):
        run_study(toy, "random", out=tmp_path, **QUICK)

    (tmp_path / "tables/ranks.tex").unlink()
    before = contents(tmp_path)
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    with pytest.raises(OSError):
        run_study({"renamed": toy}, "random", out=tmp_path, **QUICK)
    assert contents(tmp_path) == before


def test_dependent_rows_are_pointed_out_and_split_as_told():
    rng = np.random.default_rng(0)
    who = np.arange(120) // 4
    X = pd.DataFrame(rng.normal(size=(30, 3))[who] + 0.05 * rng.normal(size=(120, 3))).assign(
        tag=who
    )
    study = run_study((X, who % 2), "random", **QUICK)
    assert "'tag' look like those of one subject" in " ".join(study.notices)
    assert study.cases["data"].rows.groups is None


def test_a_study_and_a_selection_keep_off_each_others_report(toy, tmp_path):
    table = pd.DataFrame(toy[0]).add_prefix("f").assign(target=toy[1])
    options = {"target": "target", "model": "knn", "evals": 10, "assess": False}
    selection = select_features(table, out=tmp_path / "selection", **options)
    run_study(toy, "random", out=tmp_path / "study", **QUICK)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="is not a study's"):
        run_study(toy, "random", out=tmp_path / "selection", **QUICK)
    with pytest.raises(ValueError, match="is a study's"):
        select_features(table, out=tmp_path / "study", **options)
    with pytest.raises(ValueError, match="is a study's"):
        selection.write(tmp_path / "study")
    assert contents(tmp_path) == before
