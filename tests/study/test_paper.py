import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from pymoo.algorithms.soo.nonconvex.de import DE

from pymoo_fs.study import Math, Protocol, Study, paper_table, run_study
from pymoo_fs.study.latex import latex_text, to_latex
from pymoo_fs.study.outline import Outline, Variant
from pymoo_fs.study.runs import Run
from pymoo_fs.study.trial import Failure


def study_of(errors):
    """From {problem: {algorithm: search errors by seed}}. None is a run that failed."""
    record = {"n_evals": 9, "generations": 9, "seconds": 1, "scale": [1, 1], "chosen": 0}
    record |= {"masks": ["80"], "test_errors": None, "test_metrics": {}, "notes": []}
    cases = {name: Outline(name=name, facts={}, features=["x"]) for name in errors}
    runs = [
        Run(cases[name], label, seed, "", record | {"front": [[e, 1]]} if e else Failure("no"))
        for name, algorithms in errors.items()
        for label, values in algorithms.items()
        for seed, e in enumerate(values)
    ]
    labels = dict.fromkeys(run.algorithm for run in runs)
    return Study(
        runs, [Variant(label, "Long(a=1, b=2) " * 5, label, {}) for label in labels], {}, 0
    )


X = np.array([0.1, 0.3] * 4)
ERRORS = {"a": X, "low": X - 0.05, "high": X + 0.5}


def test_a_table_by_hand():
    study = study_of({"p": ERRORS, "q": ERRORS | {"low": X}, "r": ERRORS | {"high": [None] * 8}})
    table = paper_table(study, "error")
    assert table.to_markdown().splitlines()[:7] == [
        "| Data set | a | low | high |",
        "| --- | ---: | ---: | ---: |",
        "| p | 0.2000 ± 0.1069 | **0.1500 ± 0.1069** + | 0.7000 ± 0.1069 - |",
        "| q | **0.2000 ± 0.1069** | **0.2000 ± 0.1069** = | 0.7000 ± 0.1069 - |",
        "| r | 0.2000 ± 0.1069 | **0.1500 ± 0.1069** + | n/a |",
        "| Total +/=/- |  | 2/1/0 | 0/0/2 |",
        "| Mean rank | 1.75 | **1.25** | 3.00 |",
    ]
    assert r"p & 0.2000$\pm$0.1069 & \textbf{0.1500$\pm$0.1069}\,$+$ & " in table.to_latex()
    assert "over 8 runs. Lower is better" in table.legend() and "than a (Wil" in table.legend()
    assert paper_table(study, "error", "rank_sum").to_frame().low[0] == "0.1500 ± 0.1069 ="


def test_a_metric_of_ones_own_has_its_direction():
    study = study_of({"p": ERRORS}).with_metric(
        "twice", lambda front: 2 * front.error[0], higher_is_better=True
    )
    assert paper_table(study, "twice").body["p"][2] == ("1.4000 ± 0.2138", "+", True)
    assert study.ranking("twice").ranks.index[0] == "high" and "twice_tests" in study.tables
    with pytest.raises(ValueError, match="'twice' is kept"):
        study.with_metric("twice", len, higher_is_better=True)


def test_only_a_label_that_opts_in_is_mathematics():
    table = paper_table(study_of({"p": {Math(r"a_ $\mu_1$"): X, r"b_ $\mu_1$": X}}), "error")
    assert r"a\_ $\mu_1$ & b\_ \$\textbackslash{}mu\_1\$ \\" in table.to_latex()
    assert r"| a\_ $\mu_1$ | b\_ \$\\mu_1\$ |" in table.to_markdown()
    assert latex_text("é β 中") == r"é $\beta$ (U+4E2D)"


@pytest.fixture(scope="module")
def large():
    labels = ["\x1b[1m 中 é_%&#", Math(r"$\alpha$"), *(f"algorithm-{n}" for n in range(14))]
    study = study_of({"set": {label: X + n / 99 for n, label in enumerate(labels)}})
    study.cases["set"].facts.update(Protocol(evals=2000).facts("rows"), Error="1 - accuracy")
    table = paper_table(study, "error")
    body = {f"a_long_name_of_a_data_set_{n}": table.body["set"] for n in range(60)}
    return study, replace(table, body=body)


def test_a_large_table_is_set_in_blocks_that_leave_nothing_out(large):
    latex = large[1].to_latex()
    assert len(re.findall(r"0\.\d{4}\$\\pm\$", latex)) == 60 * 16
    assert max(line.count(" & ") for line in latex.splitlines()) <= 4


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_tables_of_16_algorithms_compile_and_fit_the_page(large, tmp_path):
    study, table = large
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        f"\n{to_latex(study.settings, study.math)}\n{table.to_latex()}\\end{{document}}",
        "utf-8",
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    log = subprocess.check_output(command, cwd=tmp_path)
    assert b"Overfull" not in log and b"too large" not in log


def test_recall_is_of_the_rarer_class_or_the_named_one_and_the_caption_says_which(toy):
    X, y = toy[0], np.where(toy[0][:, 0] + toy[0][:, 5] > 1.3, "died", "survived")
    own, named = (
        run_study((X, y), "random", runs=1, evals=5, positive=p) for p in (None, "survived")
    )
    assert own.runs.test_recall[0] == named.runs.test_specificity[0] < named.runs.test_recall[0]
    assert "Positive class: died." in paper_table(own, "test_recall").legend()
    assert "Positive class: survived." in paper_table(named, "test_f1").legend()


def test_captions_give_the_protocol_as_far_as_problems_share_it(toy):
    problems = {"classes": toy, "quantity": (toy[0], toy[0][:, 0])}
    study = run_study(problems, "random", runs=2, evals=5, outer_cv=2)
    legend = paper_table(study).legend()
    assert "Error: by problem. Model: 5-NN. Held out: 2 folds. Budget: 5 evaluations." in legend
    assert study.tables["protocols"].Error.tolist() == ["1 - accuracy", "1 - r2"]


def test_settings_give_the_population_that_a_run_chose(toy):
    study = run_study(toy, ["prdh", "ibbo", DE(pop_size=7)], runs=1, evals=40)
    assert study.settings.Population.tolist() == ["10", "20", "7"]
    assert "None" not in study.settings.Settings[0]
