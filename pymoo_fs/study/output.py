"""The files of a study: runs, tables, figures and the report."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from pymoo_fs.report.page import figure_bytes, image, render
from pymoo_fs.storage.files import csv_bytes, text_bytes
from pymoo_fs.study.folder import StudyFolder
from pymoo_fs.study.gallery import exhibits
from pymoo_fs.study.latex import to_latex
from pymoo_fs.study.paper import paper_table
from pymoo_fs.study.results import Study
from pymoo_fs.study.tables import as_text, cell, to_markdown

_OVERVIEW = ("value", "test_error", "error", "size", "test_hv", "hv", "igd", "seconds")


def write_study(study: Study, folder: str | Path, test: str = "signed_rank") -> None:
    """Write everything but the store, replacing what an earlier study wrote there.

    `test` decides the marks of the paper tables: "signed_rank" or "rank_sum".
    """
    files = {"runs.csv": csv_bytes(study.runs)}
    if len(study.failures):
        files["failures.csv"] = csv_bytes(study.failures)

    def add_table(name: str, table: pd.DataFrame, markdown: str, latex: str) -> None:
        kinds = {"csv": csv_bytes(table), "md": text_bytes(markdown), "tex": text_bytes(latex)}
        files.update({f"tables/{name}.{kind}": content for kind, content in kinds.items()})

    for name, table in study.tables.items():
        latex = to_latex(table, study.math, is_wide=table is study.protocols)
        add_table(name, table, to_markdown(table, study.math), latex)
    papers = {metric: paper_table(study, metric, test) for metric in study.metrics}
    for metric, paper in papers.items():
        add_table(f"{metric}_paper", paper.to_frame(), paper.to_markdown(), paper.to_latex())

    images = defaultdict(list)
    for section, name, description, figure in exhibits(study):
        images[section].append(image(figure, cell(description)))
        figure.set_layout_engine("none")  # it is laid out now, which takes half of the time
        files[f"figures/{name}.pdf"] = figure_bytes(figure, "pdf")
    page = render(
        "study/templates/report.html",
        study=study,
        overviews={name: overview(study, name) for name in filter(study.runs_on, study.cases)},
        papers=papers,
        images=images,
        as_text=as_text,
        cell=cell,
    )
    files["report.html"] = text_bytes(page)
    StudyFolder(Path(folder).expanduser()).replace(files, study.cases.values())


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
    titles = {metric: study.columns[metric].title for metric in _OVERVIEW}
    return table.rename(columns=titles | {"algorithm": "Algorithm"})
