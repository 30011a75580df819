"""Scoring subsets under the compiled linear models, through `problem.evaluate`."""

import time
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.base import is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import LeaveOneOut, ShuffleSplit, TimeSeriesSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from speed_scoring import OTHER_ROWS, TEN_ROWS, synthetic
from stored import arrays
from timing import per_subset, random_masks, seconds

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.scoring.predictor import CrossValidation, predictor_for

MODELS = {
    "LinearRegression": LinearRegression(),
    "Ridge": Ridge(),
    "RidgeClassifier": RidgeClassifier(),
    "LDA": LinearDiscriminantAnalysis(),
    "GaussianNB": GaussianNB(),
    "LogisticRegression": LogisticRegression(),
}


def _problem(X, y, model, threads, **options):
    """A regressor predicts the class's code."""
    codes = np.unique(y, return_inverse=True)[1]
    y = codes if is_classifier(model) else codes.astype(float)
    return FeatureSelectionProblem(X, y, estimator=model, n_jobs=threads, **options)


def _ratio(X, y, selected, model, threads, **options):
    """The time of `cross_val_score` over ours, on the same folds and matrix."""
    problem = _problem(X, y, model, threads, **options)
    masks = random_masks(20 if len(y) < 1000 else 4, problem.n_var, selected)
    matrix, folds = problem.matrix[:, masks[0][problem.owners]], list(problem.folds)
    theirs = seconds(partial(cross_val_score, model, matrix, problem.target.values, cv=folds))
    return 1000 * theirs / per_subset(problem, masks)


def _on_tables(rows, threads):
    ratios = []
    for name, selected in rows:
        X, y, _ = arrays(name)
        ratios.append({n: _ratio(X, y, selected, m, threads) for n, m in MODELS.items()})
        yield {"Data": name, "Selected": selected} | ratios[-1]
    means = {model: float(gmean([row[model] for row in ratios])) for model in MODELS}
    yield {"Data": "geometric mean", "Selected": ""} | means


def linear(threads):
    """Times `cross_val_score` of the same model: 5 folds, at most 100 features."""
    return _on_tables([(name, min(selected, 100)) for name, selected in TEN_ROWS], threads)


def linear_other_shapes(threads):
    """The same on other tables, and with any number of features."""
    return _on_tables([*OTHER_ROWS, ("semeion", 20), ("madelon", 250)], threads)


def linear_variants(threads):
    """The same with 20 features selected, from 300 rows and 40 features unless it says."""
    X, y = synthetic(300, 40)
    levels = pd.DataFrame(np.digitize(X, [-1, 0, 1])).astype("category")
    cases = {
        "scaler in a pipeline": (X, y, {}),
        "categorical columns": (levels, y, {}),
        "leave-one-out, 100 rows": (X[:100], y[:100], {"cv": LeaveOneOut()}),
        "hold-out": (X, y, {"cv": ShuffleSplit(1, test_size=0.3, random_state=0)}),
        "forward in time": (X, y, {"cv": TimeSeriesSplit()}),
        "26 classes, 2,000 rows": (*synthetic(2000, 40, 26), {}),
        "60,000 features, 100 rows": (*synthetic(100, 60_000), {}),
        "2,000 features, 3,000 rows": (*synthetic(3000, 2000), {}),
        "50,000 rows": (*synthetic(50_000, 40), {}),
    }
    for case, (X, y, options) in cases.items():
        row = {"Case": case}
        for name, model in MODELS.items():
            model = make_pipeline(StandardScaler(), model) if "pipeline" in case else model
            row[name] = _ratio(X, y, 20, model, threads, **options)
        yield row


def linear_first_batch(threads):
    """Milliseconds to build a predictor + to predict its first 32 subsets of 30 + the next 32."""
    for shape in [(60, 60_000), (300, 40), (2600, 500), (5000, 100), (5000, 2000)]:
        X, y = synthetic(*shape)
        row = {"Rows": shape[0], "Features": shape[1]}
        for name, model in MODELS.items():
            problem = _problem(X, y, model, threads)
            trial = CrossValidation(model, problem.matrix, problem.target, problem.folds, 0)
            methods = {"predict", "predict_proba"} if hasattr(model, "predict_proba") else set()
            masks, runs = random_masks(64, shape[1], 30), []
            for _ in range(3):
                runs.append([time.perf_counter()])
                predictor = predictor_for(trial)
                runs[-1].append(time.perf_counter())
                for batch in (masks[::2], masks[1::2]):
                    predictor.map(len, batch, methods, threads)
                    runs[-1].append(time.perf_counter())
            row[name] = " + ".join(f"{ms:.1f}" for ms in 1000 * np.diff(runs).min(axis=0))
        yield row


SECTIONS = [linear, linear_other_shapes, linear_variants, linear_first_batch]
