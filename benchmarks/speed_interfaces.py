"""Whole searches, as users start them."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import product
from unittest import mock

import pandas as pd
from peers import CountingKNN, genetic_selector, mlxtend_selector, stock_search
from pymoo.optimize import minimize
from scipy.stats import gmean
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import minmax_scale
from speed_scoring import synthetic
from stored import arrays
from timing import seconds

from pymoo_fs import FeatureSelectionProblem, ParetoFeatureSelector, assess, select_features
from pymoo_fs.algorithms import get_algorithm

EVALUATIONS = 1000
ALGORITHMS = [
    *("msgo", "s-bmsgo", "v-bmsgo", "gwo-srs", "ibbo", "mhgs", "ncobl-mofsa"),
    *("nsga2", "guided"),
]


def searches(threads):
    """A whole `minimize`, times stock NSGA-II with scikit-learn. Target: 100x in geometric mean."""

    def ours(X, y, name):
        problem = FeatureSelectionProblem(X, y, n_jobs=threads)
        minimize(problem, get_algorithm(name), ("n_eval", EVALUATIONS), seed=1)

    names = ("wine", "sonar", "ionosphere", "breast_ew", "vehicle", "lsvt", "colon")
    tables = {data: arrays(data)[:2] for data in names} | {"120 x 3,000": synthetic(120, 3000)}
    stock = {data: seconds(partial(stock_search, *xy, EVALUATIONS)) for data, xy in tables.items()}
    yield {"Algorithm": "stock, in seconds"} | stock | {"Geometric mean": ""}
    for name in ALGORITHMS:
        ours(*tables["vehicle"], name)
        times = {data: seconds(partial(ours, *xy, name), patience=1) for data, xy in tables.items()}
        ratios = {data: stock[data] / time for data, time in times.items()}
        yield {"Algorithm": name} | ratios | {"Geometric mean": gmean(list(ratios.values()))}


def selector(threads):
    """`fit`, times a peer that scores as many subsets on the same folds. Target: 25x."""
    for data in ("sonar", "breast_ew", "vehicle", "lsvt"):
        X, y, _ = arrays(data)
        X, row = minmax_scale(X), {"Data": data}
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        for name, peer in (
            ("sklearn-genetic-opt", genetic_selector),
            ("mlxtend", mlxtend_selector),
        ):
            CountingKNN.fits = 0
            theirs = seconds(partial(peer, X, y, folds), most=1)
            ours = ParetoFeatureSelector(
                "knn", n_evals=CountingKNN.fits // 5, cv=folds, n_jobs=threads
            )
            ratio = theirs / seconds(partial(ours.fit, X, y), patience=2)
            row |= {f"x {name}": ratio, f"Subsets ({name})": ours.n_evals}
        yield row


def two_cores(_):
    """One core's time over two cores', with the helper process started. Target: 1.5x."""
    for data, model in product(("ionosphere", "land_cover"), ("knn", None)):
        X, y, _ = arrays(data)
        table = pd.DataFrame(X).add_prefix("f").assign(target=y)
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(path := f"{folder}/table.csv", index=False)
            command = [
                sys.executable,
                "-m",
                "pymoo_fs",
                "select",
                path,
                *["--model", "knn"] * bool(model),
            ]

            def assessing(jobs, X=X, y=y, model=model):
                assess(ParetoFeatureSelector(model, n_jobs=jobs), X, y)

            def selecting(jobs, table=table, model=model):
                select_features(table, model=model, jobs=jobs)

            def commanding(jobs, command=command):
                subprocess.run([*command, "--jobs", str(jobs)], capture_output=True, check=True)

            row = {"Data": data, "Model": model or "default"}
            selecting(2)
            works = {"assess": assessing, "select_features": selecting, "The command": commanding}
            for name, work in works.items():
                one, two = (seconds(partial(work, jobs), patience=3, most=2) for jobs in (1, 2))
                row |= {f"{name}, s": one, name: one / two}
        yield row


def first_run(_):
    """`pymoo-fs demo` with nothing compiled, and again. Target: at most 15 s more."""
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder),
    ):
        demo = partial(
            subprocess.run,
            [sys.executable, "-m", "pymoo_fs", "demo"],
            cwd=folder,
            capture_output=True,
            check=True,
        )
        cold, warm = seconds(demo, most=1), seconds(demo, most=1)
    yield {"First, s": cold, "Later, s": warm, "More, s": cold - warm}


SECTIONS = [searches, selector, two_cores, first_run]
