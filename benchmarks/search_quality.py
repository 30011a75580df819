"""How soon `guided` matches NSGA-II's hypervolume, and how it ranks among all algorithms.

Targets: a quarter of the evaluations or fewer (median over sets), and the best mean rank.
"""

import argparse
import warnings
from functools import partial

import numpy as np
import pandas as pd
from pymoo.optimize import minimize
from stored import arrays, local_sets, stored

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import algorithm_names, get_algorithm
from pymoo_fs.indicators import convergence

EVALUATIONS = 5000


def hypervolume_curve(data, max_rows, algorithm, seed):
    X, y, _ = arrays(data)
    rows = np.sort(np.random.default_rng(0).permutation(len(y))[:max_rows])
    problem = FeatureSelectionProblem(X[rows], y[rows], task="classification", random_state=seed)
    result = minimize(problem, get_algorithm(algorithm), ("n_eval", EVALUATIONS), seed=seed)
    return [curve.tolist() for curve in convergence(result.trace, problem, "hv")]


def evaluations_to_reach(curves, goal):
    """When the mean of some runs' curves first reaches `goal`."""
    grid = np.arange(1, EVALUATIONS + 1)
    steps = [np.r_[0, hv][np.searchsorted(at, grid, side="right")] for at, hv in curves]
    reached = grid[np.mean(steps, axis=0) >= goal - 1e-12]
    return reached[0] if len(reached) else np.inf


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--algorithms", nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--max-rows", type=int, default=300)
    parser.add_argument("--store", default="results/search_quality")
    args = parser.parse_args()
    sets = args.sets or local_sets(min_features=30)
    algorithms = args.algorithms or [name for name in algorithm_names() if name != "exhaustive"]
    warnings.simplefilter("ignore", UserWarning)

    curves = {(data, name): [] for data in sets for name in algorithms}
    for seed in range(args.seeds):
        for (data, name), runs in curves.items():
            key = (data, args.max_rows, name, seed)
            runs.append(stored(args.store, key, partial(hypervolume_curve, *key)))
    final = pd.Series({key: np.mean([hv[-1] for _, hv in runs]) for key, runs in curves.items()})
    final = final.unstack()
    ranks = final.round(12).rank(axis=1, ascending=False)
    summary = pd.DataFrame({"mean rank": ranks.mean(), "mean hypervolume": final.mean()})
    print(summary.sort_values("mean rank").round(4).to_string())
    if {"guided", "nsga2"} <= set(algorithms):
        needed = {
            data: evaluations_to_reach(curves[data, "guided"], final.nsga2[data]) for data in sets
        }
        print(final[["guided", "nsga2"]].round(4).assign(needed=needed).to_string())
        print(
            f"Median share of the evaluations: {np.median(list(needed.values())) / EVALUATIONS:.3f}"
        )


if __name__ == "__main__":
    main()
