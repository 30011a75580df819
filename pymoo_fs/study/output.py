"""The files of a study: runs, tables, figures and the report."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from pymoo_fs.report.page import figure_bytes, image, render
from pymoo_fs.storage.files import csv_bytes, text_bytes
from pymoo_fs.study.figures import problem_figure, ranking_figure
from pymoo_fs.study.folder import StudyFolder
from pymoo_fs.study.metrics import METRICS
from pymoo_fs.study.results import Study
from pymoo_fs.study.tables import as_text, cell, to_latex, to_markdown

_OVERVIEW = ("test_error", "error", "size", "test_hv", "hv", "igd", "seconds")


def write_study(study: Study, folder: str | Path) -> None:
    """Write everything but the store, replacing what an earlier study wrote there."""
    out = StudyFolder(Path(folder))
    out.check(case.file for case in study.cases.values())
    files = {"runs.csv": csv_bytes(study.runs)}
    if len(study.failures):
        files["failures.csv"] = csv_bytes(study.failures)
    for name, table in study.tables.items():
        files[f"tables/{name}.csv"] = csv_bytes(table)
        files[f"tables/{name}.md"] = text_bytes(to_markdown(table))
        files[f"tables/{name}.tex"] = text_bytes(to_latex(table))

    def publish(figure: Figure, name: str, description: str) -> Markup:
        files[f"figures/{name}.pdf"] = figure_bytes(figure, "pdf")
        return image(figure, description)

    diagrams = {
        metric: publish(ranking_figure(ranking), f"ranks-{metric}", "Critical-difference diagram")
        for metric, ranking in study.rankings.items()
    }
    panels = {
        name: publish(
            problem_figure(study, name),
            f"problem-{number}-{re.sub(r'[^A-Za-z0-9]+', '_', name)[:60]}",
            f"Fronts, convergence and box plot for {name}",
        )
        for number, name in enumerate(study.cases, 1)
        if study.runs_on(name)
    }
    page = render(
        "study/templates/report.html",
        study=study,
        metrics=METRICS,
        protocols=_protocols(study),
        overviews={name: overview(study, name) for name in panels},
        diagrams=diagrams,
        panels=panels,
        as_text=as_text,
        cell=cell,
    )
    out.replace(files | {"report.html": text_bytes(page)})


def overview(study: Study, problem: str) -> pd.DataFrame:
    """Each algorithm's means on one problem, with all features and the dummy model beneath."""
    runs = study.runs[study.runs.problem == problem]
    means = runs.groupby("algorithm", sort=False)[list(_OVERVIEW)].mean().reset_index()
    baselines = pd.DataFrame(
        {
            "algorithm": ["all features", "dummy model"],
            "test_error": runs[["test_all_features_error", "test_dummy_error"]].mean().to_numpy(),
            "size": [len(study.cases[problem].features), 0],
        }
    )
    table = pd.concat([means, baselines.dropna()]).dropna(axis=1, how="all")
    titles = {metric: METRICS[metric].title for metric in _OVERVIEW}
    return table.rename(columns=titles | {"algorithm": "Algorithm"})


def _protocols(study: Study) -> pd.DataFrame:
    rows: list[dict[str, Any]] = []
    for name, case in study.cases.items():
        protocol, data = case.protocol, case.rows
        budget = {"evaluations": protocol.evals, "generations": protocol.generations}
        unit = "rows" if data.groups is None else "groups"
        folds = f"{protocol.cv} folds" if protocol.cv > 1 else f"{protocol.cv:.0%} of {unit}"
        rows.append(
            {
                "Problem": name,
                "Rows": data.X.shape[0],
                "Features": data.X.shape[1],
                "Model": "5-NN" if protocol.estimator is None else repr(protocol.estimator),
                "Search scored on": folds,
                "Held out": f"{protocol.holdout:.0%} of {unit}" if protocol.holdout else "nothing",
                "Budget": " or ".join(f"{n:,} {what}" for what, n in budget.items() if n),
                "Weight": f"{protocol.fitness_weight:g}",
                "Runs": protocol.runs,
            }
        )
    return pd.DataFrame(rows)
