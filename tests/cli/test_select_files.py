import json
import os
import re
from itertools import count

import numpy as np
import pandas as pd
import pytest

from pymoo_fs.selection.selection import FILES as NAMES


def test_files(result, tmp_path):
    found = result("--out", out := tmp_path / "new" / "out")
    assert sorted(path.name for path in out.iterdir()) == list(NAMES)
    assert json.loads((out / "result.json").read_text()) == found
    front = pd.read_csv(out / "front.csv")
    assert front[front.recommended].to_numpy().tolist() == [
        [2, found["search_error"], True, "a | b"]
    ]
    page = (out / "report.html").read_text()
    parts = [
        found["verdict"][0],
        f"<b>{found['held_out_error']:.1%}</b>",
        "data:image/png",
        "5 of 5",
        f">{found['assessment']['confusion']['counts'][0][0]}</td>",
        "row counter",
        "4 (4.4%)",
        "median",
    ]
    places = [page.index(part) for part in parts]
    assert places == sorted(places)
    assert not re.search(r'(src|href)="(?!data:)', page)


def test_names_stay_text(select, table, tmp_path):
    names = {"a": "=1+1", "b": "[red]$x^$<script>\x1b[2J", "outcome": "<i>y", "id": "<u>"}
    frame = table.assign(outcome=table.outcome.replace({"ill": "<s>$\\x$"})).rename(columns=names)
    run = select("--out", tmp_path, frame=frame)
    assert "  [red]$x^$<script>\\x1b[2J\n" in run.stdout
    assert "\x1b" not in run.stdout + run.stderr
    page = (tmp_path / "report.html").read_text()
    assert not re.search("<(script|i|u|s)>", page)
    assert "&lt;s&gt;$\\x$" in page
    assert pd.read_csv(tmp_path / "front.csv").features[1].startswith("'=1+1 | [red]")


@pytest.mark.parametrize(
    ("outcome", "options", "present", "absent"),
    [
        (np.arange(90) % 2, ["--no-assess"], "was not tested", "Chosen in"),
        (np.arange(90) * 1.5, [], "Always guessing the mean", "confusion"),
        (np.arange(90) % 18, [], "The commonest mistakes", "too large"),
        ([f"c{i % 45}" for i in range(90)], [], "45 classes is too large", 'class="matrix'),
    ],
    ids=["unassessed", "regression", "18 classes", "45 classes"],
)
def test_kinds_of_report(outcome, options, present, absent, select, table, tmp_path):
    select("--out", tmp_path, "--folds", 3, *options, frame=table.assign(outcome=outcome))
    page = (tmp_path / "report.html").read_text()
    assert present in page
    assert absent not in page


def test_failed_write_leaves_the_earlier_results(select, tmp_path, monkeypatch):
    (out := tmp_path / "out").mkdir()
    for name in NAMES:
        (out / name).write_text("earlier")

    calls = count()

    def fill_up(_):
        if next(calls):
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    run = select("--out", out, "--no-assess")
    assert (run.exit_code, "No space left" in run.stderr) == (1, True)
    assert "Recommended" in run.stdout
    assert {path.name: path.read_text() for path in out.iterdir()} == dict.fromkeys(
        NAMES, "earlier"
    )


@pytest.mark.parametrize("folder", ["table.csv", "table.csv/below", "taken"])
def test_unusable_folder_is_refused_first(folder, select, tmp_path):
    (tmp_path / "taken" / "report.html").mkdir(parents=True)
    run = select("--out", tmp_path / folder)
    assert run.exit_code == 1
    assert run.stderr.startswith("Error: --out")


def test_input_is_never_overwritten(command, table, tmp_path):
    table.to_csv(path := tmp_path / "front.csv")
    before = path.read_bytes()
    run = command("select", path, "--target", "last", "--out", tmp_path)
    assert "would overwrite the input" in run.stderr
    assert path.read_bytes() == before


def test_a_closed_pipe_does_not_cost_the_files(select, tmp_path, monkeypatch):
    def closed(result):
        raise BrokenPipeError

    monkeypatch.setattr("pymoo_fs.cli.select_screen.show", closed)
    assert select("--save", tmp_path / "model.npz", "--no-assess").exit_code == 1
    assert (tmp_path / "model.npz").is_file()
