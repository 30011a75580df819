"""The selector with a user's forest or boosting model, against `RFECV` with the same model.

Targets: half of its time or less, at most 60% of its features and no higher error; and at 15
features, no higher error than the 15 most important ones. Run it with OMP_NUM_THREADS=1.
"""

import argparse
import time
import warnings
from functools import partial

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from model_quality import FLOOR
from model_rivals import decide, for_trees, forest, is_quantity, respond
from scipy.stats import gmean
from sklearn.feature_selection import RFECV
from stored import stored
from tables import HALVES, error, has_rare_class, load, split

from pymoo_fs import ParetoFeatureSelector

FIXED_SIZE = 15


def boosting(y):
    kind = LGBMRegressor if is_quantity(y) else LGBMClassifier
    return kind(importance_type="gain", n_jobs=1, verbose=-1, random_state=0)


def trees(y):
    return forest(y, 100, max_features=0.33 if is_quantity(y) else "sqrt")


def selector(model, X, y, **options):
    return ParetoFeatureSelector(model, n_jobs=1, **options).fit(X, y).get_support()


def rfecv(model, X, y):
    """In steps of a twentieth of the columns, which is far quicker than its default of one."""
    scoring = "balanced_accuracy" if has_rare_class(y) else None
    return RFECV(model, step=max(1, round(X.shape[1] / 20)), scoring=scoring).fit(X, y).support_


def most_important(model, X, y):
    return np.argsort(-model.fit(X, y).feature_importances_)[:FIXED_SIZE]


MODELS = {"forest": trees, "lightgbm": boosting}
METHODS = {
    "selector": selector,
    "rfecv": rfecv,
    "selector at 15": partial(selector, max_features=FIXED_SIZE),
    "top 15": most_important,
}


def trial(table, model, method, seed):
    X, y, X_test, y_test = split(table, seed)
    X, X_test = for_trees(X, y, X_test)
    start = time.process_time()
    columns = METHODS[method](MODELS[model](y), X, y)
    seconds, fitted = time.process_time() - start, MODELS[model](y).fit(X[:, columns], y)
    wrong = error(y, y_test, decide(y, respond(fitted, X_test[:, columns])))
    return {"error": wrong + FLOOR, "features": fitted.n_features_in_, "seconds": seconds}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=list(METHODS), choices=METHODS)
    parser.add_argument("--halves", nargs="+", default=list(HALVES), choices=HALVES)
    parser.add_argument("--splits", type=int, default=2)
    parser.add_argument("--store", default="results/slow_models")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    trials = pd.DataFrame(
        {"half": half, "model": model, "method": method}
        | stored(
            args.store,
            (table.rpartition("/")[2], model, method, seed),
            partial(trial, table, model, method, seed),
        )
        for seed in range(args.splits)
        for half in args.halves
        for table in HALVES[half]
        if 19 <= load(table)[0].shape[1] <= 130
        for model in MODELS
        for method in args.methods
    )
    for rows in (trials, trials.assign(half="all")):
        print(rows.groupby(["half", "model", "method"]).agg(gmean).round(4).to_string())


if __name__ == "__main__":
    main()
