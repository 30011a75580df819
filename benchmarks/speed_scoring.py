"""Scoring subsets through `problem.evaluate`."""

from functools import partial

import numpy as np
import pandas as pd
from peers import faiss_error, numpy_error
from scipy.stats import gmean
from sklearn.base import clone
from sklearn.datasets import make_classification, make_regression
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import LeaveOneOut, ShuffleSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from stored import arrays
from timing import per_subset, random_masks, seconds

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.classifiers import KernelELM

TEN_ROWS = [
    *[("sonar", 30), ("breast_ew", 15), ("clean1", 83), ("leukemia", 3564), ("leukemia", 20)],
    *[("semeion", 128), ("madelon", 250), ("madelon", 10), ("waveform", 20), ("clean2", 83)],
]
OTHER_ROWS = [
    *[("zoo", 8), ("vehicle", 3), ("arrhythmia", 140), ("prostate_tumor", 5000)],
    *[("colon", 1000), ("9_tumors", 2863)],
    *[("krvskp", 18), ("spambase", 5), ("spambase", 28)],
]


def synthetic(n_rows, n_features, n_classes=2):
    options = {"n_informative": min(n_features, 10), "n_redundant": 0, "n_classes": n_classes}
    return make_classification(n_rows, n_features, random_state=0, **options)


def _ms(work):
    return 1000 * seconds(work)


def _beside_scikit_learn(X, y, selected, threads, **options):
    """Our time and the time of `cross_val_score` with its fastest algorithm, on the same folds."""
    problem = FeatureSelectionProblem(X, y, n_jobs=threads, **options)
    masks = random_masks(20 if len(y) < 1000 else 4, problem.n_var, selected)
    matrix = problem.encoder.transform(X)[:, masks[0][problem.encoder.owners_]]
    models = [problem.estimator]
    if hasattr(models[0], "n_neighbors"):
        models.append(clone(models[0]).set_params(algorithm="brute"))
    folds, scoring = list(problem.folds), options.get("scoring")
    times = [_ms(partial(cross_val_score, m, matrix, y, cv=folds, scoring=scoring)) for m in models]
    return per_subset(problem, masks), min(times), (matrix, problem.target.values, folds)


def _against_all(rows, threads):
    ratios = []
    for name, selected in rows:
        ours, theirs, (X, *rest) = _beside_scikit_learn(*arrays(name)[:2], selected, threads)
        X = np.ascontiguousarray(X, np.float32)
        faiss = min(_ms(partial(faiss_error, X, *rest, threshold)) for threshold in (20, 128_000))
        times = {
            "scikit-learn": theirs,
            "NumPy": _ms(partial(numpy_error, X, *rest)),
            "faiss": faiss,
        }
        ratios.append({f"x {peer}": time / ours for peer, time in times.items()})
        yield {"Data": name, "Selected": selected, "ms": ours} | ratios[-1]
    means = {peer: float(gmean([row[peer] for row in ratios])) for peer in ratios[0]}
    yield {"Data": "geometric mean", "Selected": "", "ms": ""} | means


def scoring(threads):
    """5-NN, 5 folds. Targets: 25x scikit-learn (no row under 4), 6x the others (none under 2)."""
    return _against_all(TEN_ROWS, threads)


def other_shapes(threads):
    """The same on other tables. Target: 2.5x NumPy on half of a short, wide table."""
    return _against_all(OTHER_ROWS, threads)


def variants(threads):
    """Times scikit-learn, with 20 of 40 features. Target: none under 3x."""

    def cases(n):
        X, y = synthetic(n, 40)
        levels = pd.DataFrame(np.digitize(X, [-1, 0, 1])).astype("category")
        return {
            "leave-one-out": (X, y, {"cv": LeaveOneOut()}),
            "hold-out": (X, y, {"cv": ShuffleSplit(1, test_size=0.3, random_state=0)}),
            "k = 1": (X, y, {"estimator": KNeighborsClassifier(1)}),
            "k = 15": (X, y, {"estimator": KNeighborsClassifier(15)}),
            "distance weights": (X, y, {"estimator": KNeighborsClassifier(weights="distance")}),
            "26 classes": (*synthetic(n, 40, 26), {}),
            "binary columns": (X > 0, y, {}),
            "categorical columns": (levels, y, {}),
            "regression": (*make_regression(n, 40, random_state=0), {}),
            "F1": (X, y, {"scoring": "f1"}),
            "ROC AUC": (X, y, {"scoring": "roc_auc"}),
        }

    tables = {n: cases(n) for n in (300, 3000)}
    for case in tables[300]:
        row = {"Case": case}
        for n, (X, y, options) in ((n, table[case]) for n, table in tables.items()):
            ours, theirs, _ = _beside_scikit_learn(X, y, 20, threads, **options)
            row[f"{n:,} rows"] = theirs / ours
        yield row


def estimators(threads):
    """Times `cross_val_score` of the same model. Targets: kernel ELM 3x, the others 1x."""
    models = [KernelELM(), SVC(), RandomForestClassifier(10)]
    for model in models:
        row = {"Model": type(model).__name__}
        for n in (200, 800, 2000):
            options = {"estimator": model, "scale": "standard"}
            ours, theirs, _ = _beside_scikit_learn(*synthetic(n, 40), 20, threads, **options)
            row[f"{n:,} rows"] = theirs / ours
        yield row


def long_tables(threads):
    """50,000 rows. Target: never slower than scikit-learn's best algorithm."""
    for width in (3, 50):
        ours, theirs, _ = _beside_scikit_learn(*synthetic(50_000, width), width, threads)
        yield {"Features": width, "ms": ours, "x scikit-learn": theirs / ours}


def two_threads(_):
    """One thread's time over two threads'. Targets: 1.7x on large tables, 1x on small ones."""
    for name, selected in [("zoo", 8), *TEN_ROWS[:3], ("madelon", 250), *TEN_ROWS[-2:]]:
        X, y, _ = arrays(name)
        one, two = (FeatureSelectionProblem(X, y, n_jobs=n) for n in (1, 2))
        row = {"Data": name, "Selected": selected}
        for count in (1, 10):
            masks = random_masks(count, X.shape[1], selected)
            row[f"Batch of {count}"] = per_subset(one, masks) / per_subset(two, masks)
        yield row


SECTIONS = [scoring, other_shapes, variants, estimators, long_tables, two_threads]
