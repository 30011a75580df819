import hashlib
import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pymoo_fs import ParetoFeatureSelector, assess
from pymoo_fs.data import read_table
from pymoo_fs.models.names import MODELS

EXAMPLE = Path(__file__).parents[2] / "examples" / "patients.csv"


def test_result_is_the_librarys(result, tmp_path):
    found = result("--seed", 3)
    data = read_table(tmp_path / "table.csv", target="outcome")
    selector = ParetoFeatureSelector(n_evals=15, random_state=3, n_jobs=1).fit(data.X, data.y)
    held = assess(selector, data.X, data.y)
    assert found["selected"] == selector.selected_features_ == ["a", "b"]
    assert found["search_error"] == selector.search_error_
    assert found["front"] == selector.front_.to_dict("records")
    assert found["held_out_error"] == held.error
    assert found["held_out_interval"] == list(held.interval)
    assert found["all_features_error"] == held.all_features_error
    assert found["dummy_error"] == pytest.approx((data.y == "ill").mean())
    assert (found["rows"], found["features"]) == (90, ["a", "noise", "b", "site"])
    assert (found["dropped"], found["missing"]) == ({"id": "row counter"}, {"noise": 4})
    assert (found["format"], found["partial"], found["seed"]) == (1, False, 3)
    content = (tmp_path / "table.csv").read_bytes()
    assert found["file"]["sha256"] == hashlib.sha256(content).hexdigest()


def test_recorded_command_repeats_the_run(result, command):
    first = result("--no-assess", "--header", "--missing", "-9", "--drop", "site", "--drop", "3")
    again = json.loads(command(*shlex.split(first["command"])[1:], "--json").stdout)
    assert first["features"] == ["a", "b"]
    assert again | {"seconds": 0} == first | {"seconds": 0}


def test_screen_of_the_example(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = command("select", EXAMPLE, "--target", "Diagnosis", "--evals", 200, "--jobs", 1)
    assert "Recommended: 4 of 13 features\n  smoker\n  bmi\n  glucose\n  crp\n" in run.stdout
    for words in ("95% interval", "All 13 features", "majority class    39.6%", "Search error"):
        assert words in run.stdout
    assert "patient_id (identifier), visit_date (dates)" in run.stdout
    assert len(run.stdout.splitlines()) < 32
    assert "Searching" in run.stderr
    assert "Searching" not in run.stdout
    assert not list(tmp_path.iterdir())


def test_noise_is_called_useless(select, table):
    frame = table.assign(outcome=np.random.default_rng(0).permutation(table["outcome"]))
    assert "no better than always guessing the majority class" in select(frame=frame).stdout


def test_all_features_are_said_to_be_better(select):
    assert (
        "Using all features is clearly better"
        in select("--max-features", 1, "--drop", "site", "--drop", "noise").stdout
    )


@pytest.mark.parametrize(
    ("model", "task"), [(m, task) for m in MODELS for task in MODELS[m].titles]
)
def test_models(model, task, result, table):
    target = table["outcome"] if task == "classification" else 1e6 + 1e4 * (table.a + table.b)
    frame = table[["a", "b"]].assign(outcome=target)
    options = "--model", model, "--no-assess", "--require", "a", "--require", "b", "--folds", 2
    found = result(*options, frame=frame)
    assert (found["task"], found["held_out_error"]) == (task, None)
    assert found["search_error"] < 0.3


def test_task_and_scoring(result, table):
    frame = table.assign(outcome=(table.a + table.b).round())
    assert result("--no-assess", frame=frame)["task"] == "classification"
    found = result("--task", "regression", "--scoring", "neg_mean_absolute_error", frame=frame)
    spread = (frame.outcome - frame.outcome.mean()).abs().mean()
    assert found["dummy_error"] == pytest.approx(spread, rel=0.05)
    assert "better than always guessing the mean" in found["verdict"][0]


@pytest.mark.parametrize("column", ["id", "ID", "1", "first"])
def test_required_identifier_stays(column, result):
    found = result("--require", column, "--no-assess")
    assert (found["required"], found["dropped"]) == (["id"], {})
    assert all("id" in row["features"] for row in found["front"])


def test_groups_keep_subjects_out_of_their_own_test(result):
    rng = np.random.default_rng(0)
    subject = np.repeat(np.arange(24), 8)
    frame = pd.DataFrame(rng.normal(size=(24, 2))[subject], columns=["u", "v"])
    frame = frame.assign(subject=subject, outcome=subject % 2)
    leaky, fair = result("--split", "rows", frame=frame), result(frame=frame)
    assert leaky["held_out_error"] + 0.15 < fair["held_out_error"]
    assert fair["held_out_error"] == result("--groups", "subject", frame=frame)["held_out_error"]
    assert (fair["split"]["kind"], fair["split"]["subject"]) == ("subjects", "subject")
    assert "--split rows" in fair["split"]["text"]


def test_long_table_is_sampled(result, table):
    found = result("--max-rows", 100, "--split", "rows", frame=pd.concat([table] * 6))
    assert (found["rows"], found["assessment"]["rows"]) == (540, 400)
    assert 100 <= found["rows_searched"] < 130
    assert "--max-rows" in found["notices"][-1]


def test_reader_options(command, table, tmp_path):
    path = tmp_path / "table.txt"
    rows = table.assign(site=table.site.str.replace("north", "север"), grade=table.id % 3)
    text = rows.to_csv(index=False, header=False, sep=":", decimal=",", na_rep="lost")
    path.write_bytes(("1:2:3:4:5:6:7\n" + text).encode("cp1251"))
    options = (
        "--target 6 --skip-rows 1 --no-header --separator : --decimal , --encoding cp1251 "
        "--missing lost --categorical last --keep first --evals 5 --no-assess --json"
    )
    found = json.loads(command("select", path, *options.split()).stdout)
    assert (found["rows"], found["dropped"], found["missing"]) == (90, {}, {"column_3": 4})
    assert found["categorical"] == ["column_5", "column_7"]


def test_sheet(command, table, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        table.to_excel(book, sheet_name="All", index=False)
        table[:40].to_excel(book, sheet_name="Some", index=False)
    options = "--sheet some --target last --evals 5 --no-assess --json"
    assert json.loads(command("select", path, *options.split()).stdout)["rows"] == 40


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target outcom", "Did you mean 'outcome'"),
        ("--require zzz", "--require: there is no column"),
        ("--require last", "both --target and --require"),
        (
            "--require a --require b --max-features 1",
            "--require asks for 2 features, more than --max-features 1",
        ),
        ("--algorithm guidde", "did you mean 'guided'"),
        ("--algorithm exhaustive --evals 3", "--evals allows 3"),
        ("--scoring nonsense", "--scoring nonsense is unknown"),
        ("--scoring r2", "--scoring r2 does not suit classification; change it or --task"),
        ("--scoring neg_log_loss --model svm", "does not suit the target or --model"),
        ("--task regression", "the target must be numeric"),
        ("--groups site", "too few for 5 folds"),
        ("--groups site --folds 3", "--no-assess"),
        ("--max-time 0", "--max-time"),
        ("--max-time nan", "--max-time"),
        ("--evals 0", "--evals"),
        ("--model tree", "--model"),
        ("--encoding martian", "--encoding"),
    ],
)
def test_mistakes_come_before_the_search(options, message, select):
    run = select(*options.split())
    assert run.exit_code in (1, 2)
    assert message in run.stderr
    assert "Searching" not in run.stderr
    assert not run.stdout


def test_small_tables(select, table):
    assert "has 15 rows, and needs 20 rows. --no-assess" in select(frame=table[:15]).stderr
    assert select("--no-assess", frame=table[:10]).exit_code == 0
    assert select(frame=table[:20]).exit_code == 0
    assert "a search needs 10 rows" in select("--no-assess", frame=table[:9]).stderr
    lonely = table.assign(outcome=["ill"] + ["well"] * 89)
    assert "only one class is left" in select(frame=lonely).stderr


def test_the_users_words_are_never_rewritten(select, table):
    frame = table.assign(outcome=["X", "y", "cv", *table.outcome[3:]])
    assert "['X', 'cv', 'y']" in select("--no-assess", frame=frame).stderr


@pytest.mark.parametrize(
    ("name", "options", "shape", "dropped"),
    [
        ("vote.arff", "", (435, 16), []),
        ("hepatitis.arff", "", (155, 19), []),
        ("breast-cancer-wisconsin.data", "--target last", (699, 9), ["column_1"]),
        ("lung-cancer.data", "--target first", (32, 56), []),
        ("wine.data", "--target 1", (178, 13), []),
        ("colon.mat", "", (62, 2000), []),
        ("winequality-red.csv", "--target quality", (1599, 11), []),
        ("data.csv", "--target diagnosis", (569, 30), ["id"]),
    ],
)
def test_files_as_published(name, options, shape, dropped, command, data_folder):
    path = data_folder.parent / "files" / name
    if not path.is_file():
        pytest.skip(f"{name} is not beside the data folder")
    run = command("select", path, *options.split(), "--evals", 10, "--folds", 2, "--json")
    found = json.loads(run.stdout)
    assert (found["rows"], len(found["features"])) == shape
    assert list(found["dropped"]) == dropped
    assert found["search_error"] < found["dummy_error"]
    assert 0 < found["held_out_error"] < 1


def test_a_mistyped_label_does_not_ruin_the_auc(result, table):
    table.loc[0, "outcome"] = "wel"
    assert result(frame=table)["assessment"]["auc"] > 0.95


@pytest.mark.parametrize("folds", [5, 4, 3])
def test_few_groups_are_told_the_folds_that_they_allow(folds, select, table):
    frame = table.assign(site=np.arange(90) % 4)
    assert " to 2." in select("--groups", "site", "--folds", folds, frame=frame).stderr
