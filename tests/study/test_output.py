import csv
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import rcParams
from matplotlib.figure import Figure

from pymoo_fs.storage.files import csv_bytes, write_files
from pymoo_fs.study import run_study
from pymoo_fs.study.figures import plot_convergence_bands, plot_median_fronts
from pymoo_fs.study.tables import to_latex, to_markdown

AWKWARD = r"=1+1 <script>$\x$ 5%_|"


def test_summaries(small_study):
    runs = small_study.runs.query("problem == 'wine' and algorithm == 'random'")
    for metric, best, worst in (("error", min, max), ("hv", max, min)):
        values, column = runs[metric], small_study.summary(metric)["random"]["wine"]
        expected = [np.mean(values), np.std(values, ddof=1), best(values), worst(values)]
        assert column[["mean", "std", "best", "worst"]].tolist() == pytest.approx(expected)


def test_curves_are_medians_over_runs(small_study):
    runs = small_study.runs.query("problem == 'wine' and algorithm == 'ibbo'")
    line = plot_convergence_bands(small_study, "wine", Figure().subplots()).lines[0]
    assert line.get_xydata()[-1].tolist() == pytest.approx([100, runs.fitness.median()])
    largest = pd.DataFrame(small_study.front("wine", "ibbo", seed).iloc[-1] for seed in runs.seed)
    for held_out, errors in ((False, largest.error), (True, largest.test_error)):
        line = plot_median_fronts(small_study, "wine", Figure().subplots(), held_out).lines[0]
        assert line.get_ydata()[-1] == pytest.approx(errors.median())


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


def test_the_files_of_a_study(toy, tmp_path):
    style, options = rcParams.copy(), {"runs": 2, "evals": 40, "out": tmp_path}
    study = run_study({AWKWARD: toy}, {AWKWARD: "ibbo", "problem": "random"}, **options)
    runs = pd.read_csv(tmp_path / "runs.csv")
    assert set(runs.problem) == {f"'{AWKWARD}"}
    pd.testing.assert_frame_equal(runs.iloc[:, 2:], study.runs.iloc[:, 2:])
    for name in ("fitness", "selection_ratio", "seconds", "test_f1", "hv_tests", "ranks"):
        assert len(list((tmp_path / "tables").glob(f"{name}.*"))) == 3

    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page and "Too few runs" in page
    sources = re.findall(r'(?:src|href)="(.{22})', page)
    assert sources == ["data:image/png;base64,"] * len(list((tmp_path / "figures").iterdir()))
    assert len(sources) == 7 and rcParams.copy() == style

    (tmp_path / "tables" / "mine.md").touch()
    run_study(toy, "ibbo", holdout=0, **options)
    assert [path.name for path in (tmp_path / "figures").iterdir()] == ["problem-1-data.pdf"]
    assert not list((tmp_path / "tables").glob("test_*"))
    assert (tmp_path / "tables" / "mine.md").exists()
