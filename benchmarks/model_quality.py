"""The default selector and its model against what people run instead, each with its own model.

Targets: an error at least 10% below each selector's and no higher than LightGBM's; no more features
than Boruta, in at most half its time; and over 10% behind the lasso on at most one table in ten.
Run it with OMP_NUM_THREADS=1.
"""

import argparse
import time
import warnings
from functools import partial

import pandas as pd
from model_rivals import RIVALS
from scipy.stats import gmean
from stored import stored
from tables import HALVES, error, split

from pymoo_fs import ParetoFeatureSelector

FLOOR = 0.005  # added to errors, so that a perfect score does not decide a geometric mean


def selector(X, y, X_test, estimator=None):
    task = "regression" if y.dtype.kind == "f" else "classification"
    fitted = ParetoFeatureSelector(estimator, task=task, n_jobs=1).fit(X, y)
    return fitted.estimator_.predict(X_test), len(fitted.selected_features_)


METHODS = {"default": selector, "knn": partial(selector, estimator="knn"), **RIVALS}


def trial(table, method, seed):
    X, y, X_test, y_test = split(table, seed)
    start = time.process_time()
    predicted, size = METHODS[method](X, y, X_test)
    seconds = time.process_time() - start
    return {"error": error(y, y_test, predicted), "features": max(size, 1), "seconds": seconds}


def summary(means):
    """Geometric means over the tables, and the default beside each method."""
    errors = means.error.unstack() + FLOOR
    table = (
        means.groupby("method")[["features", "seconds"]].agg(gmean).assign(error=errors.agg(gmean))
    )
    if "default" in errors:
        ratios = errors.rdiv(errors["default"], axis=0)
        table["default is lower by"] = 1 - ratios.agg(gmean)
        table["on the median table"] = 1 - ratios.median()
        table["tables won"] = (ratios < 1).sum()
        table["tables over 10% behind"] = (ratios > 1.1).sum()
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=list(METHODS), choices=METHODS)
    parser.add_argument("--halves", nargs="+", default=list(HALVES), choices=HALVES)
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--store", default="results/model_quality")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    trials = pd.DataFrame(
        {"half": half, "table": table, "method": method}
        | stored(
            args.store,
            (table.rpartition("/")[2], method, seed),
            partial(trial, table, method, seed),
        )
        for half in args.halves
        for seed in range(args.splits)
        for table in HALVES[half]
        for method in args.methods
    )
    print(trials.pivot_table("error", ["half", "table"], "method").round(3).to_string())
    for half, rows in [*trials.groupby("half"), ("all", trials)]:
        means = rows.groupby(["table", "method"])[["error", "features", "seconds"]].mean()
        print(f"\n{half} tables\n{summary(means).round(3).to_string()}")


if __name__ == "__main__":
    main()
