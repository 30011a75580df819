"""Tests of the explanations that docs/reproduction.md gives for gaps from published accuracies.

PYMOO_FS_DATA=FOLDER python benchmarks/reproduction_checks.py
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.data import load_dataset
from pymoo_fs.study import read_lineup, read_suite, run_study

ROOT = Path(__file__).parents[1]


def runs_of(paper: str, name: str, algorithm: Any = None, **settings: Any) -> pd.DataFrame:
    """Five runs under a paper's protocol, by default of its own algorithm."""
    problem = [e for e in read_suite(ROOT / "problems" / f"{paper}.toml") if e["name"] == name]
    algorithm = algorithm or read_lineup(ROOT / "algorithms" / f"{paper}.toml")[0]
    return run_study(problem, [algorithm], runs=5, **settings).runs


def main() -> None:
    for name in ("breast_cancer_ljubljana", "liver_disorders"):
        best = 1 - runs_of("ncobl_mofsa", name, "exhaustive").error.mean()
        print(f"{name}: the best of all subsets has accuracy {best:.3f}")

    for paper in ("bmsgo", "gwo_srs"):
        accuracies = (1 - runs_of(paper, "exactly").error).round(3).tolist()
        print(f"exactly: the runs of {paper} have accuracies {accuracies}")

    unscaled = 1 - runs_of("gwo_srs", "clean1", scale=None).error.mean()
    print(f"clean1: without scaling, GWO-SRS reaches {unscaled:.3f}")

    semeion = load_dataset("semeion")
    labels = pd.get_dummies(semeion.y).to_numpy()
    problem = FeatureSelectionProblem(np.c_[semeion.X, labels[:, :9]], labels[:, 9])
    accuracy = 1 - problem.evaluate(np.ones(problem.n_var, bool))[0]
    print(f"semeion, with its last label column as the class and 265 features: {accuracy:.3f}")


if __name__ == "__main__":
    main()
