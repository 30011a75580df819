"""Whole searches, as users start them."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from unittest import mock

from peers import CountingKNN, genetic_selector, mlxtend_selector, stock_search
from pymoo.optimize import minimize
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import minmax_scale
from stored import arrays
from timing import seconds

from pymoo_fs import FeatureSelectionProblem, ParetoFeatureSelector
from pymoo_fs.algorithms import get_algorithm

EVALUATIONS = 1000


def searches(threads):
    """A whole `minimize`, times stock NSGA-II with scikit-learn. Target: 25x."""

    def ours(X, y, name):
        problem = FeatureSelectionProblem(X, y, n_jobs=threads)
        minimize(problem, get_algorithm(name), ("n_eval", EVALUATIONS), seed=1)

    tables = {data: arrays(data)[:2] for data in ("sonar", "breast_ew", "colon")}
    stock = {data: seconds(partial(stock_search, *xy, EVALUATIONS)) for data, xy in tables.items()}
    yield {"Algorithm": "stock, in seconds"} | stock
    ours(*tables["breast_ew"], "nsga2")
    for name in (
        "msgo",
        "s-bmsgo",
        "v-bmsgo",
        "gwo-srs",
        "ibbo",
        "mhgs",
        "ncobl-mofsa",
        "nsga2",
        "guided",
    ):
        times = {data: seconds(partial(ours, *xy, name), patience=1) for data, xy in tables.items()}
        yield {"Algorithm": name} | {data: stock[data] / time for data, time in times.items()}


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


SECTIONS = [searches, selector, first_run]
