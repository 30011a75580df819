"""The held-out error of the selector with k-NN and its rivals, all judged by 5-NN.

Targets: 10% below NSGA-II's lowest-error subset, and 8% below SelectKBest with no more features.
In alphabetical order, every other set was used for tuning the default, and the rest were not.
"""

import argparse
import warnings
from functools import partial

import numpy as np
import pandas as pd
from selection_rivals import RIVALS, problem_of
from sklearn.model_selection import GroupShuffleSplit, StratifiedShuffleSplit
from stored import arrays, local_sets, stored

import pymoo_fs
from pymoo_fs.selection.model import fit_model

MAX_TRAINING_ROWS = 1000


def split(data, seed):
    """70% of the rows for training, by subject or molecule where there are any."""
    X, y, groups = arrays(data)
    share = min(0.7, MAX_TRAINING_ROWS / len(y))
    kind = StratifiedShuffleSplit if groups is None else GroupShuffleSplit
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    strata = np.where(counts[codes] > 1, codes, counts.argmax())
    train, test = next(kind(1, train_size=share, random_state=seed).split(X, strata, groups))
    return X[train], y[train], None if groups is None else groups[train], X[test], y[test]


def trial(data, method, seed):
    X, y, groups, X_test, y_test = split(data, seed)
    problem = problem_of(X, y, groups, seed)
    if method == "default":
        mask = (
            pymoo_fs.ParetoFeatureSelector("knn", random_state=seed)
            .fit(X, y, groups=groups)
            .get_support()
        )
    else:
        mask = RIVALS[method](X, y, problem)
    return {"error": 1 - fit_model(problem, X, mask).score(X_test, y_test), "size": int(mask.sum())}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=["default", *RIVALS])
    parser.add_argument("--halves", nargs="+", default=["tuning", "unseen"])
    parser.add_argument("--splits", type=int, default=8)
    parser.add_argument("--store", default="results/selection_quality")
    args = parser.parse_args()
    warnings.simplefilter("ignore")

    halves = {"tuning": local_sets()[::2], "unseen": local_sets()[1::2]}
    trials = pd.DataFrame(
        {"half": half, "data": data, "method": method}
        | stored(args.store, (data, method, seed), partial(trial, data, method, seed))
        for half in args.halves
        for method in args.methods
        for data in halves[half]
        for seed in range(args.splits)
    )
    print(trials.pivot_table("error", ["half", "data"], "method").round(3).to_string())
    for half, rows in [*trials.groupby("half"), ("all", trials)]:
        summary = rows.groupby("method").agg(
            error=("error", "mean"),
            mean_size=("size", "mean"),
            geometric_size=("size", lambda sizes: np.exp(np.log(sizes).mean())),
        )
        if "default" in args.methods:
            summary["default_is_lower_by"] = 1 - summary.error["default"] / summary.error
        print(f"\n{half} sets\n{summary.round(4).to_string()}")


if __name__ == "__main__":
    main()
