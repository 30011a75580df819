import csv
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import rcParams

from pymoo_fs.storage.files import csv_bytes, write_files
from pymoo_fs.study import run_study
from pymoo_fs.study.latex import to_latex
from pymoo_fs.study.tables import to_markdown

AWKWARD = r"=1+1 <script>$\x$ 5%_|" + "\x1b[2J"


def test_summaries(small_study):
    runs = small_study.runs.query("problem == 'wine' and algorithm == 'random'")
    for metric, best, worst in (("error", min, max), ("hv", max, min)):
        values, column = runs[metric], small_study.summary(metric)["random"]["wine"]
        expected = [np.mean(values), np.std(values, ddof=1), best(values), worst(values)]
        assert column[["mean", "std", "best", "worst"]].tolist() == pytest.approx(expected)


def test_names_are_escaped_in_markdown_and_latex():
    table = pd.DataFrame({"a_b": ["[x]|$1\n& 5%", "_y\\"], "p": [0.123456, 2e-7], "n": [12.5, 3]})
    assert to_markdown(table).splitlines() == [
        "| a_b | p | n |",
        "| --- | ---: | ---: |",
        r"| \[x\]\|\$1 \& 5% | 0.1235 | 12.50 |",
        r"| \_y\\ | 2.0e-07 | 3.00 |",
    ]
    assert to_latex(table).splitlines()[:6] == [
        r"\begin{tabular}{lrr}",
        r"\toprule",
        r"a\_b & p & n \\",
        r"\midrule",
        r"{[}x]\textbar{}\$1 \& 5\% & 0.1235 & 12.50 \\",
        r"\_y\textbackslash{} & 2.0e-07 & 3.00 \\",
    ]


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(tmp_path):
    table = pd.DataFrame({"@a": ["=1+1", " -x", "a\r=b"], "b": [-1.5, np.nan, 2], "n": [1, 2, 3]})
    (tmp_path / "t.csv").write_bytes(csv_bytes(table))
    with (tmp_path / "t.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["'@a", "b", "n"],
            ["'=1+1", "-1.5", "1"],
            ["' -x", "", "2"],
            ["a\r=b", "2.0", "3"],
        ]


def test_an_interrupted_write_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    write_files({tmp_path / "file": b"old"})
    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_files({tmp_path / "file": b"new"})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_files_of_a_study(toy, tmp_path, with_figures):
    style, options = rcParams.copy(), {"runs": 2, "evals": 40, "out": tmp_path}
    varied = {"name": "ibbo", "grid": {"a": [1]}}
    study = run_study({AWKWARD: toy}, {AWKWARD: varied, "problem": "random"}, holdout=0, **options)
    runs = pd.read_csv(tmp_path / "runs.csv")
    assert set(runs.problem) == {f"'{AWKWARD}"}
    pd.testing.assert_frame_equal(runs.iloc[:, 2:], study.runs.iloc[:, 2:])
    for name in ("fitness", "seconds_paper", "f1_paper", "hv_tests", "ranks", "algorithms"):
        assert len(list((tmp_path / "tables").glob(f"{name}.*"))) == 3
    for path in tmp_path.rglob("*.*"):
        assert path.suffix not in (".md", ".tex", ".html") or b"\x1b" not in path.read_bytes()

    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page and "Too few runs" in page
    assert "IBBO(pop_size=20" in page and "Search accuracy: mean ±" in page
    drawn = list((tmp_path / "figures").iterdir())
    assert re.findall(r'(?:src|href)="(.{22})', page) == ["data:image/png;base64,"] * len(drawn)
    assert {path.name.partition("-")[0] for path in drawn} == {
        "ranks",
        "across",
        "sensitivity",
        "problem",
    }
    assert all(
        b"/Type3" not in (pdf := path.read_bytes()) and b"/FontFile2" in pdf for path in drawn
    )
    assert rcParams.copy() == style

    (tmp_path / "tables" / "mine.md").touch()
    run_study([{"function": "sphere"}], "ibbo", **options)
    assert sorted(path.name for path in (tmp_path / "figures").iterdir()) == [
        "problem-1-sphere-boxes-value.pdf",
        "problem-1-sphere-convergence-value.pdf",
    ]
    assert not list((tmp_path / "tables").glob("hv*"))
    assert (tmp_path / "tables" / "mine.md").exists()
