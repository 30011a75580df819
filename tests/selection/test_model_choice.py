"""The default's choice of a model, and the shortlist for a slow one."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from pymoo_fs import FeatureSelectionProblem, ParetoFeatureSelector, assess
from pymoo_fs.selection.model_choice import Candidate, best_of
from pymoo_fs.selection.picking import Pick

rng = np.random.default_rng(0)
X, noise = rng.uniform(-2, 2, size=(1300, 12)), rng.normal(size=1300)
a, b, c = X.T[[2, 5, 9]]


def fitted(y, **options):
    return ParetoFeatureSelector(**{"n_evals": 200} | options).fit(X[:300], y[:300])


@pytest.mark.parametrize(
    ("y", "model", "least"),
    [
        (a + b - c + noise, "linear", 0.75),
        (np.sin(2 * a) * b + c + 0.1 * noise, "kernel-ridge", 0.93),
        (3 * (a > 0.5) + 2 * (b < -1) * (c > 0) + 0.1 * noise, "boosting", 0.93),
        (a + b - c + noise > 0, "linear", 0.8),
        (a * a + b * b + c * c < 4, "kernel-ridge", 0.9),
    ],
)
def test_the_model_suits_the_table(y, model, least):
    selector = fitted(y)
    assert (selector.model_name_, selector.selected_features_) == (model, ["x2", "x5", "x9"])
    assert selector.estimator_.score(X[300:], y[300:]) > least
    assert selector.n_evals_ == 200


def test_the_search_error_is_the_chosen_models_own():
    y = a * a + b * b < 1
    selector, folds = fitted(y, scale=None), list(FeatureSelectionProblem(X[:300], y[:300]).folds)
    model = selector.pick_.recipe.estimator
    scores = cross_val_score(
        model, selector.transform(X[:300]), y[:300], cv=folds, scoring="balanced_accuracy"
    )
    assert selector.search_error_ == pytest.approx(1 - scores.mean(), abs=0.02)
    proba = selector.estimator_.predict_proba(X[300:])[:, 1]
    assert proba.mean() == pytest.approx(y[300:].mean(), abs=0.03)


def test_charges_by_hand():
    # On 100 rows a feature costs 1% of the loss, and a charge of 15 costs 15%.
    problem = FeatureSelectionProblem(X[:100], a[:100] / a[:100].std())

    def winner(*entries):
        picks = [Pick(np.arange(12) < size, loss, None) for size, loss, _ in entries]
        candidates = [
            Candidate(p, p.error, entry[2]) for p, entry in zip(picks, entries, strict=True)
        ]
        return best_of(problem, candidates).error

    assert winner((2, 0.48, 0), (7, 0.46, 0)) == 0.48
    assert winner((2, 0.48, 0), (5, 0.46, 0)) == 0.46
    assert winner((2, 0.48, 0), (2, 0.42, 15)) == 0.48
    assert winner((2, 0.48, 0), (2, 0.40, 15)) == 0.40


def test_limits_hold_and_a_wide_table_gives_a_short_list():
    labels = np.arange(80) % 2
    wide = np.random.default_rng(0).normal(size=(80, 3000)) + np.outer(
        labels, np.arange(3000) < 300
    )
    assert 3 < ParetoFeatureSelector(n_evals=200).fit(wide, labels).get_support().sum() < 50
    limited = fitted(a + b - c, must_include=[0], max_features=3, feature_groups={"ab": [2, 5]})
    assert limited.selected_features_ == ["x0", "ab", "x9"]


def test_all_features_get_the_same_choice_of_models():
    table = pd.DataFrame(X[:200, 2:6])
    report = assess(ParetoFeatureSelector(max_features=1), table, a[:200] + b[:200] ** 2, cv=3)
    assert report.all_features_error < 0.05 < 0.3 < report.error
    assert len(report.models) == 3


@pytest.mark.parametrize("model", [RandomForestClassifier(10), SVC()])
def test_a_slow_model_is_fitted_on_a_few_subsets(model):
    y = a * b + c > 0
    selector = fitted(y, estimator=model, n_evals=None, scale="standard", n_jobs=1)
    assert selector.selected_features_ == ["x2", "x5", "x9"]
    assert selector.n_evals_ <= 10
    problem = FeatureSelectionProblem(X[:300], y[:300], estimator=model, scale="standard")
    assert selector.search_error_ == problem.evaluate(selector.get_support())[0]
    assert fitted(y, estimator=model, n_evals=12, cv=2).n_evals_ == 12
