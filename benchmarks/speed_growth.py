"""Time and peak memory as a job grows. It reads the memory from Linux's /proc."""

from timing import in_new_process

SETUP = """
import tempfile
import numpy as np
from pymoo.optimize import minimize
from pymoo_fs import FeatureSelectionProblem, ParetoFeatureSelector
from pymoo_fs.algorithms import get_algorithm
from pymoo_fs.study import run_study

def table(rows, columns):
    X = np.random.default_rng(0).normal(size=(rows, columns))
    return X, X[:, 0] + X[:, 1] * X[:, 2] > 0

def score(rows, columns):
    FeatureSelectionProblem(*table(rows, columns), n_jobs=THREADS).evaluate(np.ones(columns, bool))

def fit(rows, columns, evaluations=2000):
    ParetoFeatureSelector("knn", n_evals=evaluations, n_jobs=THREADS).fit(*table(rows, columns))

def search(evaluations):
    problem = FeatureSelectionProblem(*table(200, 60), n_jobs=THREADS)
    minimize(problem, get_algorithm("mhgs"), ("n_eval", evaluations), seed=1)

def study(runs):
    with tempfile.TemporaryDirectory() as out:
        run_study(["wine"], ["ibbo", "random"], runs=runs, evals=200, out=out)

score(1200, 3), fit(100, 20, 200)
"""
JOBS = {
    "One subset, 5,000 rows x 3": "score(5000 * {}, 3)",
    "One subset, 5,000 rows x 50": "score(5000 * {}, 50)",
    "`fit`, 100,000 rows x 50": "fit(100_000 * {}, 50)",
    "`fit`, 600 columns x 100 rows": "fit(100, 600 * {})",
    "`fit`, 6,000 columns x 100 rows": "fit(100, 6000 * {})",
    "`fit`, 100 columns x 1,000 rows": "fit(1000, 100 * {})",
    "`fit`, 2,000 evaluations": "fit(200, 60, 2000 * {})",
    "`mhgs`, 5,000 evaluations": "search(5000 * {})",
    "A study, 10 runs of two algorithms": "study(10 * {})",
}


def growth(threads):
    """Each job, and the same with ten times its first figure. Target: 11x for the columns."""
    setup = f"THREADS = {threads}\n{SETUP}"
    for job, code in JOBS.items():
        (time, peak), (time_10, peak_10) = (in_new_process(setup, code.format(n)) for n in (1, 10))
        yield {"Job": job, "s": time, "s, tenfold": time_10, "MB": peak, "MB, tenfold": peak_10}


SECTIONS = [growth]
