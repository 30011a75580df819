"""Held-out hypervolumes under the protocols of two published comparisons, beside their figures.

    PYMOO_FS_DATA=FOLDER python benchmarks/anchors.py [--jobs N] [--out DIR]

Runs are stored, so the script can be stopped and resumed.
"""

import argparse
import warnings
from pathlib import Path

import pandas as pd
from reproduce import PUBLISHED

from pymoo_fs.data import dataset_info
from pymoo_fs.study import run_study
from pymoo_fs.study.tables import to_markdown

RUNS = {"breast_ew": 30, "sonar": 30, "arrhythmia": 5, "prostate_tumor": 5, "madelon": 2}


def as_wang(name):
    """70/30, 5-NN on five folds, min(D, 300) members and 100 evaluations for each."""
    members = min(dataset_info(name).features, 300)
    return members, {"runs": RUNS[name], "evals": 100 * members}


def as_cheng(name):
    """Ten outer folds, 1-NN by leave-one-out, and 100 members for 100 generations."""
    model = {"name": "knn", "n_neighbors": 1}
    return 100, {"outer_cv": 10, "cv": "LeaveOneOut", "estimator": model, "generations": 100}


def row(name, published, protocol, **options):
    """The rivals are judged by their last population, and `guided`, which has none, by all."""
    members, settings = protocol(name)
    rivals = [{"name": rival, "pop_size": members} for rival in published]
    runs = run_study(name, rivals, front="population", **settings, **options).runs
    budget = {"evals": settings.get("evals", 100 * members), "generations": None}
    ours = run_study(name, "guided", **settings | budget, **options).runs
    means = runs.groupby("algorithm").test_hv.mean()
    cells = {rival: f"{means[rival]:.3f} / {figure:.3f}" for rival, figure in published.items()}
    return {"Data set": name, "Runs": len(ours), "guided": f"{ours.test_hv.mean():.3f}"} | cells


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("results/anchors"))
    options = vars(parser.parse_args()) | {"report": False}
    warnings.simplefilter("ignore", UserWarning)
    for source, protocol in (("cheng", as_cheng), ("wang", as_wang)):
        rows = [row(*pair, protocol, **options) for pair in PUBLISHED[source].items()]
        print(f"## {source}: ours / published\n\n{to_markdown(pd.DataFrame(rows))}", flush=True)


if __name__ == "__main__":
    main()
