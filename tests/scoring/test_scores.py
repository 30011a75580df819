"""Errors equal scikit-learn's, whichever path computes them."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import balanced_accuracy_score, fbeta_score, make_scorer, r2_score
from sklearn.model_selection import (
    KFold,
    LeaveOneOut,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.classifiers import KernelELM, WeightedKNN
from pymoo_fs.scoring import estimators, formulas
from pymoo_fs.scoring.cache import MaskCache
from pymoo_fs.scoring.knn.votes import KNNPredictor
from pymoo_fs.threads import thread_count

UNCOMPILED = LogisticRegression(fit_intercept=False)
MASK = np.arange(10) % 3 != 1


def table(n_classes=2, n_rows=120):
    return make_classification(n_rows, 10, n_informative=7, n_classes=n_classes, random_state=0)


def assert_as_scikit_learn(X, y, estimator, scoring=None, best=1, cv=5):
    problem = FeatureSelectionProblem(X, y, estimator=estimator, scoring=scoring, cv=cv, scale=None)
    folds = list(problem.folds) if cv == 5 else cv
    scores = cross_val_score(
        estimator, X[:, MASK], y, scoring=scoring, cv=folds, error_score="raise"
    )
    assert problem.evaluate(MASK)[0] == pytest.approx(best - scores.mean(), rel=1e-9, abs=1e-11)
    return problem


@pytest.mark.parametrize("n_classes", [2, 26])
@pytest.mark.parametrize(
    "estimator",
    [
        KNeighborsClassifier(1),
        KNeighborsClassifier(4),
        KNeighborsClassifier(15, weights="distance"),
        WeightedKNN(),
    ],
)
def test_nearest_neighbours_run_on_the_kernel(estimator, n_classes):
    problem = assert_as_scikit_learn(*table(n_classes, 300), estimator)
    assert isinstance(problem.scorer.predictor, KNNPredictor)


def test_distance_weights_on_duplicate_rows():
    X, y = table()
    assert_as_scikit_learn(
        np.r_[X, X[:60]], np.r_[y, y[:60]], KNeighborsClassifier(9, weights="distance")
    )


@pytest.mark.parametrize("estimator", [KNeighborsClassifier(), KernelELM(), LogisticRegression()])
@pytest.mark.parametrize(
    "cv",
    [
        LeaveOneOut(),
        ShuffleSplit(1, test_size=0.3, random_state=0),
        RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0),
    ],
)
def test_splitters(estimator, cv):
    assert_as_scikit_learn(*table(3, 60), estimator, cv=cv)


@pytest.mark.parametrize(
    ("scoring", "n_classes"),
    [(name, 2 if name in formulas.BINARY else 3) for name in formulas.CLASSIFICATION]
    + [("matthews_corrcoef", 3), ("roc_auc_ovr", 3), ("average_precision", 2)]
    + [("neg_log_loss", 3), ("neg_brier_score", 2), (make_scorer(fbeta_score, beta=2), 2)],
)
@pytest.mark.parametrize("estimator", [KNeighborsClassifier(), UNCOMPILED])
def test_classification_scorers(estimator, scoring, n_classes):
    X, y = table(n_classes)
    assert_as_scikit_learn(X, y + 1, estimator, scoring, best=not str(scoring).startswith("neg"))


@pytest.mark.parametrize(
    "estimator", [SVC(), KernelELM(), KNeighborsClassifier(metric="cityblock")]
)
@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc", "average_precision"])
def test_other_classifiers(estimator, scoring):
    assert_as_scikit_learn(*table(), estimator, scoring)


@pytest.mark.parametrize("scoring", [*formulas.REGRESSION, "neg_median_absolute_error"])
@pytest.mark.parametrize(
    "estimator", [KNeighborsRegressor(), KNeighborsRegressor(weights="distance"), Ridge()]
)
def test_regression_scorers(estimator, scoring):
    assert_as_scikit_learn(
        *load_diabetes(return_X_y=True), estimator, scoring, best=scoring == "r2"
    )


def test_a_scoring_function_sees_the_fitted_model():
    def scoring(model, X, y):
        return model.score(X, y) - 0.01 * model.n_features_in_

    assert_as_scikit_learn(*table(), KNeighborsClassifier(), scoring)


def test_binary_scores_take_text_labels():
    X, y = table()
    for scoring in ("f1", "average_precision"):
        coded, named = (
            FeatureSelectionProblem(X, t, scoring=scoring) for t in (y, np.array(["a", "b"])[y])
        )
        assert coded.evaluate(MASK)[0] == named.evaluate(MASK)[0]


def test_folds_too_small_for_their_score_are_pooled():
    X, y = table()
    y[:2] = 2
    predicted = cross_val_predict(KNeighborsClassifier(), X[:, MASK], y, cv=KFold(5))
    problem = FeatureSelectionProblem(X, y, scoring="balanced_accuracy", cv=KFold(5), scale=None)
    assert problem.evaluate(MASK)[0] == pytest.approx(1 - balanced_accuracy_score(y, predicted))

    predicted = cross_val_predict(KNeighborsRegressor(), X[:, MASK], X[:, 1], cv=LeaveOneOut())
    problem = FeatureSelectionProblem(X, X[:, 1], cv=LeaveOneOut(), scale=None)
    assert problem.evaluate(MASK)[0] == pytest.approx(1 - r2_score(X[:, 1], predicted))


@pytest.mark.parametrize("estimator", [KNeighborsClassifier(), UNCOMPILED])
def test_row_losses_are_brier_scores(estimator):
    X, y = table(3)
    problem = FeatureSelectionProblem(X, y, estimator=estimator, scale=None)
    F, losses = problem.evaluate(MASK, return_values_of=["F", "loss"])
    proba = cross_val_predict(
        estimator, X[:, MASK], y, cv=list(problem.folds), method="predict_proba"
    )
    np.testing.assert_allclose(
        losses, ((proba - np.eye(3)[y]) ** 2).sum(axis=1)[problem.folds.rows], atol=1e-12
    )
    problem.scorer.cache.clear()
    np.testing.assert_array_equal(F, problem.evaluate(MASK))


@pytest.mark.parametrize("estimator", [None, WeightedKNN(), KernelELM(), KNeighborsRegressor()])
def test_batch_order_and_threads_never_change_a_score(estimator):
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(700, 150)), rng.integers(3, size=700)
    masks = rng.random((7, 150)) < np.linspace(0.05, 1, 7)[:, None]

    def problem(n_jobs):
        return FeatureSelectionProblem(X, y, estimator=estimator, n_jobs=n_jobs)

    expected = problem(1).evaluate(masks)
    np.testing.assert_array_equal(problem(3).evaluate(masks[::-1])[::-1], expected)
    np.testing.assert_array_equal(list(map(problem(2).evaluate, masks)), expected)


def test_worker_processes_give_the_same_scores(monkeypatch):
    forest = make_pipeline(RandomForestClassifier(3))
    masks = np.eye(10, dtype=bool)[:4] | MASK
    expected = FeatureSelectionProblem(*table(), estimator=forest, n_jobs=1).evaluate(masks)
    monkeypatch.setattr(estimators.EstimatorPredictor, "_workers_pay", lambda *_: True)
    problem = FeatureSelectionProblem(*table(), estimator=forest, n_jobs=2)
    np.testing.assert_array_equal(problem.evaluate(masks[1]), expected[1])
    np.testing.assert_array_equal(problem.evaluate(masks), expected)
    assert forest[0].random_state is None


def test_a_file_sorted_by_class_gains_no_bias():
    """With one constant column every row ties, so the first rows would always be the neighbours."""
    y = np.repeat([0, 1], [40, 360])
    errors = [
        FeatureSelectionProblem(np.ones((400, 1)), y, random_state=s).evaluate([1])[0]
        for s in range(9)
    ]
    assert np.median(errors) == pytest.approx(0.1)


def test_cache_is_bounded_and_keeps_recent_entries():
    cache = MaskCache(n_bits=80, max_bytes=14_000)
    for number in range(1000):
        cache.put(bytes(number), (number, 0))
    assert len(cache) <= 100
    assert (cache.get(bytes(999)), cache.get(bytes(0))) == ((999, 0), None)


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_nested_parallelism_takes_one_share_of_the_cores(backend):
    import joblib

    workers = max(2, joblib.cpu_count())
    tasks = [joblib.delayed(thread_count)(-1)] * 2
    assert joblib.Parallel(workers, backend=backend)(tasks) == [1, 1]


def test_kernel_elm_is_kernel_ridge_on_signs():
    X, y = table(3)
    ridge = KernelRidge(alpha=0.1, kernel="rbf", gamma=0.1).fit(X[:80], 2 * np.eye(3)[y[:80]] - 1)
    np.testing.assert_allclose(
        KernelELM().fit(X[:80], y[:80]).decision_function(X[80:]), ridge.predict(X[80:]), atol=1e-9
    )


def test_weighted_knn_votes_by_closeness():
    model = WeightedKNN(3).fit([[0], [3], [4]], ["near", "far", "far"])
    np.testing.assert_allclose(model.predict_proba([[0]]), [[0.45 / 1.45, 1 / 1.45]])


@parametrize_with_checks([KernelELM(), WeightedKNN()])
def test_classifiers_are_scikit_learn_estimators(estimator, check):
    check(estimator)


def test_the_kernel_elm_fits_fold_by_fold_where_its_closed_form_would_round():
    X, y = table(2, 60)
    assert_as_scikit_learn(np.r_[X, X[:20]], np.r_[y, y[:20]], KernelELM(C=1e9, width=0.5))
