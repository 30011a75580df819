"""Whether `assess` tells the truth, on synthetic tables whose truth is known.

A table's truth is the error of the selection from all its rows on many new rows: new subjects where
there are subjects, and the next stretch of time in a series. Targets: on noise, "clearly better"
in at most 5% of the tables; the 95% interval holds the truth in at least 90%; and a real signal in
independent rows is found about as often as by the first release.
"""

import argparse
import warnings
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import model_selection as splitters
from sklearn.metrics import get_scorer
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from stored import stored

from pymoo_fs import ParetoFeatureSelector, assess

NEW_ROWS = 5000


class Table(NamedTuple):
    X: pd.DataFrame
    y: np.ndarray
    new: tuple[pd.DataFrame, np.ndarray]
    groups: np.ndarray | None = None
    variance: float | None = None  # what an R2 of the new rows is relative to, if not their own


def frame(values):
    return pd.DataFrame(values).add_prefix("f")


def independent(rng, target, rows=100, columns=6):
    X = rng.normal(size=(rows + NEW_ROWS, columns))
    y = target(X, rng)
    return Table(frame(X[:rows]), y[:rows], (frame(X[rows:]), y[rows:]))


def coin(X, rng):
    return rng.integers(2, size=len(X))


def classes(strength, shift=0.0):
    return lambda X, rng: (strength * (X[:, 0] + X[:, 1]) + rng.normal(size=len(X)) > shift) * 1


def quantity(X, rng):
    return X[:, 0] + X[:, 1] + rng.normal(size=len(X))


def lognormal(X, rng):
    return np.exp(0.6 * X[:, 0] + 0.8 * rng.normal(size=len(X)))


def subjects(rng, count, each, given=True, strength=0.0):
    """A subject's rows are alike and share their label."""
    centres = rng.normal(size=(count + NEW_ROWS // each, 6))
    labels = classes(strength)(centres, rng)
    if not strength:
        labels[:count] = rng.permutation(count) % 2
    who = np.repeat(np.arange(len(centres)), each)
    X, y, n = frame(centres[who] + 0.3 * rng.normal(size=(len(who), 6))), labels[who], count * each
    if not given:
        X["code"] = 1000 + rng.permutation(len(centres))[who]
    order = rng.permutation(n)
    return Table(X.iloc[order], y[order], (X[n:], y[n:]), who[order] if given else None)


def copied(rng):
    """The rarer class is oversampled to balance, so new rows are drawn in balance too."""
    table = independent(rng, coin, rows=200)
    y = (np.arange(200) < 40) * 1
    rows = rng.permutation(np.r_[np.arange(200), rng.integers(40, size=120)])
    return table._replace(X=table.X.iloc[rows].reset_index(drop=True), y=y[rows])


def series(rng, strength=0.0, memory=1.0, rows=300):
    """Dated rows in random order. The new ones are the next 36 after a gap, in 100 futures."""

    def carry_on(last, count):
        steps = []
        for _ in range(count):
            steps.append(last := memory * last + rng.normal(size=last.shape))
        return np.array(steps)

    past = carry_on(np.zeros(6), rows)
    future = carry_on(np.tile(past[-1], (100, 1)), 51)[15:].reshape(-1, 6)
    y, new_y = (part[:, 5] + strength * part[:, 0] for part in (past, future))
    X, order = frame(past[:, :5]), rng.permutation(rows)
    X["date"] = pd.date_range("2020-01-01", periods=rows)
    new = frame(future[:, :5]), new_y
    return Table(X.iloc[order], y[order], new, variance=y[int(0.4 * rows) :].var())


NOISE = {
    "independent rows": (partial(independent, target=coin, columns=30), {}),
    "8 subjects": (partial(subjects, count=8, each=10), {}),
    "12 subjects": (partial(subjects, count=12, each=10), {}),
    "40 subjects": (partial(subjects, count=40, each=6), {}),
    "40 subjects with an id column": (partial(subjects, count=40, each=6, given=False), {}),
    "copied rows": (copied, {}),
    "dated random walks": (series, {}),
}
SIGNAL = {
    "weak signal": (partial(independent, target=classes(0.5), rows=150), {}),
    "strong signal": (partial(independent, target=classes(1)), {}),
    "rare class": (partial(independent, target=classes(0.7, 2.3), rows=600), {}),
    "quantity": (partial(independent, target=quantity), {}),
    "skewed quantity": (
        partial(independent, target=lognormal),
        {"scoring": "neg_mean_squared_error"},
    ),
    "repeated folds": (
        partial(independent, target=quantity),
        {"cv": splitters.RepeatedKFold(n_repeats=3)},
    ),
    "shuffled splits": (
        partial(independent, target=quantity),
        {"cv": splitters.ShuffleSplit(10, test_size=0.2)},
    ),
    "signal in 40 subjects": (partial(subjects, count=40, each=6, given=False, strength=1.5), {}),
    "signal in a series": (partial(series, strength=2, memory=0.8), {}),
}
SETTINGS = NOISE | SIGNAL


def trial(setting, seed, model):
    make, options = SETTINGS[setting]
    table = make(np.random.default_rng([seed, len(setting)]))
    knn = KNeighborsRegressor() if table.y.dtype.kind == "f" else KNeighborsClassifier()
    selector = ParetoFeatureSelector(
        knn if model == "knn" else None,
        n_evals=300,
        scoring=options.get("scoring"),
        n_jobs=1,
        random_state=seed,
    )
    report = assess(selector, table.X, table.y, table.groups, options.get("cv", 5))
    fitted = selector.fit(table.X, table.y, table.groups).estimator_
    truth = (not report.scoring.startswith("neg_")) - get_scorer(report.scoring)(fitted, *table.new)
    truth *= table.new[1].var() / table.variance if table.variance else 1
    low, high = report.interval
    return {
        "search error": report.search_error,
        "held-out error": report.error,
        "truth": truth,
        "low": low,
        "high": high,
        "clearly better": bool(report.beats_dummy),
        "better than all": getattr(report, "versus_all_features", None) == "better",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--settings", nargs="+", default=list(SETTINGS), choices=SETTINGS)
    parser.add_argument("--model", default="knn", choices=["knn", "default"])
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--first", type=int, default=1000, help="the first seed")
    parser.add_argument("--store", default="results/honesty")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = {}
    for setting in args.settings:
        keys = [(setting, seed, args.model) for seed in range(args.first, args.first + args.tables)]
        trials = pd.DataFrame(stored(args.store, key, partial(trial, *key)) for key in keys)
        trials["covered"] = trials.truth.between(trials.pop("low"), trials.pop("high"))
        rows[setting] = trials.astype(float).mean()
    print(pd.DataFrame(rows).T.round(3).to_string())


if __name__ == "__main__":
    main()
