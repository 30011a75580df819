"""This checkout beside a checkout of another release, taking turns on the same jobs.

    python benchmarks/speed_release.py FOLDER [--only guided selector select]

Times are CPU seconds on one thread. Targets against 68f9528: `guided` 2x at no lower hypervolume,
the k-NN selector 3x with a held-out error within 2% on average, and `select` no slower.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import tables
from pymoo.optimize import minimize
from scipy.stats import gmean
from sklearn.datasets import make_classification, make_friedman1
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from stored import arrays, local_sets, stored

from pymoo_fs import FeatureSelectionProblem, ParetoFeatureSelector
from pymoo_fs.algorithms import get_algorithm
from pymoo_fs.indicators import hypervolume

LONG_TABLES = [
    *("spambase", "waveform", "madelon", "krvskp", "clean2", "modeldata/ames"),
    *("modeldata/mlc_churn", "ISLR/Caravan", "modeldata/credit_data", "ggplot2/diamonds"),
    *("friedman", "clusters"),
]


def long_table(name, seed):
    """2,000 to 20,000 rows to learn from, and a quarter of all to test on."""
    if name == "friedman":
        X, y = make_friedman1(12_000, 40, noise=1, random_state=seed)
    elif name == "clusters":
        X, y = make_classification(26_000, 60, n_informative=12, n_redundant=8, random_state=seed)
    else:
        X, y = tables.load(name)
    X, order = pd.DataFrame(X), np.random.default_rng(seed).permutation(len(y))[:26_000]
    test, train = np.split(order, [min(len(order) // 4, len(order) - 2000)])
    return X.iloc[train], y[train], X.iloc[test], y[test]


def guided(name, seed):
    start = time.process_time()
    problem = FeatureSelectionProblem(*arrays(name)[:2], n_jobs=1)
    result = minimize(problem, get_algorithm("guided"), ("n_eval", 2000), seed=seed)
    return {"seconds": time.process_time() - start, "quality": hypervolume(result.F, problem)}


def selector(name, seed):
    X, y, X_test, y_test = long_table(name, seed)
    model = KNeighborsRegressor() if y.dtype.kind == "f" else KNeighborsClassifier()
    start = time.process_time()
    fitted = ParetoFeatureSelector(model, n_jobs=1, random_state=seed).fit(X, y)
    seconds = time.process_time() - start
    return {
        "seconds": seconds,
        "quality": tables.error(y, y_test, fitted.estimator_.predict(X_test)),
    }


def select(kind, seed):
    if kind == "classes":
        X, y = make_classification(5000, 50, n_informative=10, random_state=seed)
    else:
        X, y = make_friedman1(5000, 50, noise=1, random_state=seed)
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(X).add_prefix("f").assign(y=y).to_csv(path := f"{folder}/t.csv", index=False)
        words = [sys.executable, "-m", "pymoo_fs", "select", path, "--target", "y", "--json"]
        start = sum(os.times()[2:4])
        result = json.loads(subprocess.run(words, cwd=folder, capture_output=True).stdout)
    return {"seconds": sum(os.times()[2:4]) - start, "quality": result["held_out_error"]}


def cases(job):
    if job == "guided":
        return [name for name in local_sets(12) if len(arrays(name)[1]) < 500]
    return LONG_TABLES if job == "selector" else ["classes", "quantity"]


def serve():
    warnings.simplefilter("ignore")
    for rows in (300, 2000):  # to compile
        ParetoFeatureSelector(KNeighborsClassifier(), n_evals=200).fit(*make_classification(rows))
    for line in sys.stdin:
        job, *arguments = json.loads(line)
        print(json.dumps(globals()[job](*arguments)), flush=True)


def worker(folder):
    settings = os.environ | {"PYTHONPATH": str(Path(folder).resolve()), "OMP_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    child = subprocess.Popen([sys.executable, __file__, "--serve"], env=settings, **pipes)

    def ask(*job):
        print(json.dumps(job), file=child.stdin, flush=True)
        return json.loads(child.stdout.readline())

    return ask


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--only", nargs="+", default=["guided", "selector", "select"])
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--store", default="results/speed_release")
    args = parser.parse_args()
    sides = {"then": worker(args.folder), "now": worker(Path(__file__).parents[1])}
    for job in args.only:
        trials = pd.DataFrame(
            {"case": case, "side": side}
            | stored(
                args.store,
                (job, case.rpartition("/")[2], seed, side),
                lambda ask=ask, key=(job, case, seed): ask(*key),
            )
            for seed in range(args.seeds)
            for case in cases(job)
            for side, ask in sides.items()
        )
        means = trials.pivot_table(index="case", columns="side", sort=False)
        means["seconds", "then / now"] = means.seconds.then / means.seconds.now
        means["quality", "now / then"] = means.quality.now / means.quality.then
        means.loc["geometric mean"] = means.agg(gmean)
        print(f"\n{job}\n{means.round(4).to_string()}")


if __name__ == "__main__":
    serve() if "--serve" in sys.argv else main()
