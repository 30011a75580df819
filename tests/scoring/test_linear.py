"""The compiled linear models predict what scikit-learn does when it is run to convergence."""

import pickle
import tracemalloc
import warnings
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import KFold, LeaveOneOut, RepeatedKFold, ShuffleSplit, TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.scoring import Folds, Target
from pymoo_fs.scoring.estimators import EstimatorPredictor
from pymoo_fs.scoring.linear import base, least_squares, logit
from pymoo_fs.scoring.predictor import CrossValidation, predictor_for
from pymoo_fs.scoring.target import Predictions

LDA = LinearDiscriminantAnalysis
LOGISTIC = LogisticRegression(C=0.7, solver="newton-cholesky", tol=1e-12)
MODELS = [LinearRegression(), Ridge(3.0), RidgeClassifier(0.5), LDA(), GaussianNB(), LOGISTIC]
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
THREE_FOLDS = KFold(3, shuffle=True, random_state=0)


def table(n_rows=90, n_columns=8, n_classes=3, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(n_rows) % n_classes
    X = rng.normal(size=(n_rows, n_columns)) + 0.6 * rng.normal(size=(n_classes, n_columns))[y]
    return X * rng.uniform(0.3, 3, n_columns) + rng.normal(size=n_columns), y


def trial_of(estimator, X, y, cv=THREE_FOLDS, weights=None):
    if is_classifier(estimator):
        target = Target(y, np.array(list("abcdefgh"))[: y.max() + 1], weights)
    else:
        target = Target(100 + y + np.sin(np.arange(len(y))), weights=weights)
    splits = cv.split(X) if hasattr(cv, "split") else cv
    return CrossValidation(estimator, X, target, Folds(len(y), splits), 0)


def predictions(predictor, trial, masks, n_jobs=1):
    methods = {"predict", "predict_proba", "decision_function"}
    methods = {method for method in methods if hasattr(trial.estimator, method)}
    batches = predictor.map(lambda p: p, masks, methods, n_jobs)
    fields = zip(*batches, strict=True)
    return Predictions(*(None if f[0] is None else np.concatenate(f) for f in fields))


def assert_as_scikit_learn(trial, masks=None, may_decline=False, reference=None, tolerance=None):
    masks = np.ones((1, trial.X.shape[1]), bool) if masks is None else masks
    predictor = predictor_for(trial)
    assert isinstance(predictor, base.LinearPredictor)
    ours = predictions(predictor, trial, masks)
    assert may_decline or not predictor._general._fits
    theirs = predictions(EstimatorPredictor(reference or trial), trial, masks)
    tolerance = tolerance or (1e-5 if type(predictor.model) is LogisticRegression else 1e-8)
    for mine, expected in zip(ours, theirs, strict=True):
        assert (mine is None) == (expected is None)
        if mine is not None:
            np.testing.assert_allclose(mine, expected, rtol=tolerance, atol=tolerance)


@each_model
@pytest.mark.parametrize("seed", range(6))
def test_random_tables_scalers_and_weights(model, seed):
    rng = np.random.default_rng(seed)
    X, y = table(rng.integers(60, 150), 12, n_classes=(2, 4)[seed % 2], seed=seed)
    scaler = [None, StandardScaler(), MinMaxScaler((-1, 2))][seed % 3]
    weights = rng.exponential(size=len(y)) * (rng.random(len(y)) > 0.1) if seed > 1 else None
    estimator = make_pipeline(scaler, model) if scaler else model
    masks = np.array([rng.permutation(12) < size for size in (1, 7)])
    assert_as_scikit_learn(trial_of(estimator, X, y, weights=weights), masks)


@pytest.mark.parametrize("model", [RidgeClassifier(), LOGISTIC], ids=["ridge", "logistic"])
@pytest.mark.parametrize("class_weight", ["balanced", {"a": 4.0, "b": 0.5}], ids=str)
@pytest.mark.parametrize("shape", [(90, 8, 2), (90, 8, 3), (24, 40, 3)], ids=str)
def test_class_weights(model, class_weight, shape):
    X, y = table(*shape)
    model = clone(model).set_params(class_weight=class_weight)
    assert_as_scikit_learn(trial_of(model, X, y, weights=1.0 + np.arange(len(y)) % 3 * (y + 1)))


@each_model
@pytest.mark.parametrize(
    "cv",
    [
        LeaveOneOut(),
        ShuffleSplit(1, test_size=0.3, train_size=0.6, random_state=0),
        RepeatedKFold(n_splits=2, n_repeats=2, random_state=0),
        TimeSeriesSplit(2, test_size=4, gap=1),
        [(np.r_[:18, :9], np.r_[15:24])],
    ],
    ids=["leave-one-out", "hold-out", "repeated", "forward", "rows drawn twice"],
)
def test_any_folds(model, cv):
    assert_as_scikit_learn(trial_of(model, *table(24, 3, 2), cv))


@pytest.mark.parametrize("model", MODELS[2:], ids=lambda model: type(model).__name__)
@pytest.mark.parametrize("n_classes", [3, 4])
def test_a_class_that_is_absent_from_a_training_fold(model, n_classes):
    X, y = table(n_classes=n_classes - 1)
    y[y > 0] += 1
    y[:3] = 1
    assert_as_scikit_learn(trial_of(model, X, y, KFold(3)))


@each_model
@pytest.mark.parametrize("scaler", [None, StandardScaler(), MinMaxScaler()], ids=str)
def test_one_hot_collinear_and_constant_columns(model, scaler):
    X, y = table()
    levels = np.arange(90) % 4
    levels[:2] = 4  # one fold never sees this level, so the shortest solution is what counts
    X = np.c_[X, np.eye(5)[levels], 3 * X[:, 0] - X[:, 1], X[:, 2], np.full(90, 2.0)]
    X[5, 8 + 5] += 1  # this row breaks a dependence that holds when it is tested
    estimator = make_pipeline(scaler, model) if scaler else model
    trial = trial_of(estimator, X, y, KFold(3))
    is_strict = type(model) is LinearRegression and not least_squares._truncates_at_tol()
    assert_as_scikit_learn(trial, may_decline=is_strict, tolerance=1e-5)


@each_model
@pytest.mark.parametrize("scaler", [None, StandardScaler()], ids=str)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_more_features_than_rows(model, scaler, n_classes):
    X, y = table(30, 50, n_classes)
    estimator = make_pipeline(scaler, model) if scaler else model
    masks = np.arange(50) < np.array([[24], [50]])
    assert_as_scikit_learn(trial_of(estimator, X, y, weights=1.0 + y), masks)


@each_model
def test_columns_far_from_zero_or_of_unlike_sizes(model):
    X, y = table()
    X = np.round(X * 2**10) * 2.0 ** np.arange(-15, -7)
    trial = trial_of(model, X, y)
    assert_as_scikit_learn(replace(trial, X=X + 2.0**28), reference=trial)
    scaled = make_pipeline(StandardScaler(), model)
    assert_as_scikit_learn(trial_of(scaled, X * 10.0 ** np.arange(-12, 12, 3), y))
    assert_as_scikit_learn(trial_of(model, X * 10.0 ** np.arange(-4, 4), y), may_decline=True)


@each_model
def test_a_wild_cell_in_a_test_row(model):
    X, y = table(n_classes=2)
    X[0, 0] = 1e7
    assert_as_scikit_learn(trial_of(model, X, y, [(np.r_[30:90], np.r_[:30])]), tolerance=1e-5)


@pytest.mark.parametrize("model", [LinearRegression(), Ridge(1e-12), LDA()], ids=str)
@pytest.mark.parametrize("gap", [1e-2, 1e-4, 1e-5, 1e-6, 1e-9])
def test_nearly_collinear_columns(model, gap):
    X, y = table()
    X[:, 1] = X[:, 0] + gap * X[:, 1]
    masks = np.array([np.arange(8) != 0, np.arange(8) < 5, np.arange(8) != 1])
    with warnings.catch_warnings(action="ignore"):
        assert_as_scikit_learn(trial_of(model, X, y), masks, may_decline=gap < 1e-2, tolerance=1e-6)


@pytest.mark.parametrize("model", [LinearRegression(tol=0.2), LDA(tol=0.7)], ids=str)
def test_a_tolerance_that_truncates(model):
    assert_as_scikit_learn(trial_of(model, *table(n_classes=2)), may_decline=True)


@pytest.mark.parametrize("case", ["constant", "constant in each class", "dominant"])
def test_discriminants_that_rounding_or_truncation_decides(case):
    X, y = table()
    constant = np.where(np.arange(90) == 0, 1, 0.1)
    columns = {"constant": constant, "dominant": 1e5 * (y == 0) + X[:, 0]}
    X[:, 0] = columns.get(case, 0.1 + 0.7 * y)
    assert_as_scikit_learn(trial_of(LDA(), X, y), may_decline=True)
    assert_as_scikit_learn(trial_of(make_pipeline(StandardScaler(), LDA()), X, y), may_decline=True)


def test_a_standard_scaler_leaves_a_column_that_is_constant_within_rounding():
    X, y = table()
    X[:, 0] = 1 + y * 2.0**-52
    assert_as_scikit_learn(trial_of(make_pipeline(StandardScaler(), Ridge()), X, y))


@pytest.mark.parametrize("C", [1e-3, 1e3])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_logistic_regression_on_separable_classes(C, n_classes):
    model = clone(LOGISTIC).set_params(C=C)
    assert_as_scikit_learn(trial_of(model, *table(60, 25, n_classes)), tolerance=1e-4)


def test_a_logistic_fit_that_does_not_converge_goes_to_scikit_learn(monkeypatch):
    monkeypatch.setattr(logit, "_LAST_NEWTON_STEP", -1.0)
    assert_as_scikit_learn(trial_of(LOGISTIC, *table()), may_decline=True, tolerance=1e-12)


def test_newton_steps_finish_a_descent_that_stopped_early(monkeypatch):
    monkeypatch.setattr(logit, "_NEAR", 0.5)
    assert_as_scikit_learn(trial_of(LOGISTIC, *table()))


def test_logistic_regression_with_next_to_no_penalty_stays_compiled():
    X, y = table(60, 80, 2)
    trial = trial_of(LogisticRegression(C=1e7), X, y, KFold(5))
    predictor = predictor_for(trial)
    predictions(predictor, trial, np.random.default_rng(0).random((8, 80)) < 0.7)
    assert not predictor._general._fits


def test_test_rows_do_not_settle_a_logistic_tie():
    X, y = np.tile([0.0, 0, 1, 1], 4)[:, None], np.tile([0, 1], 8)
    X, y = np.r_[X, [[0], [1], [1]]], np.r_[y, 0, 1, 1]
    trial = trial_of(
        LOGISTIC, X, y, [(None, rows) for rows in np.split(np.r_[16:19, :16], [3, 10])]
    )
    decision = predictions(predictor_for(trial), trial, np.ones((1, 1), bool)).decision
    assert not decision[0, :3].any()


@pytest.mark.parametrize("scaler", [None, MinMaxScaler()], ids=str)
def test_naive_bayes_smooths_by_the_largest_unweighted_variance(scaler):
    X, y = table()
    model = GaussianNB(var_smoothing=0.3)
    estimator = make_pipeline(scaler, model) if scaler else model
    masks = np.arange(8) < np.array([[1], [8]])
    assert_as_scikit_learn(trial_of(estimator, X, y, weights=1.0 + 5 * y), masks)


@each_model
@pytest.mark.parametrize("n_columns", [30, 700, 1100])
def test_batch_order_threads_and_pickling_change_no_bit(model, n_columns, monkeypatch):
    monkeypatch.setattr(base, "_WORK_PER_THREAD", 1)
    X, y = table(60, n_columns)
    rng = np.random.default_rng(0)
    masks = np.array([rng.permutation(n_columns) < size for size in (1, 2, 9, 17, 29, 95)])
    estimator = make_pipeline(StandardScaler(), model)
    problem = FeatureSelectionProblem(X, y, estimator=estimator, n_jobs=1)

    def losses(masks):
        return problem.evaluate(masks, return_values_of=["loss"])

    alone = np.concatenate([losses(mask[None]) for mask in masks])
    np.testing.assert_array_equal(losses(masks), alone)
    problem = pickle.loads(pickle.dumps(problem))
    problem.scorer.n_jobs = 2
    np.testing.assert_array_equal(losses(masks[::-1])[::-1], alone)


@each_model
def test_a_subset_of_a_very_wide_table(model):
    X, y = table(30, 60_000, 2)
    masks = np.arange(60_000) % 7_000 == np.arange(2)[:, None]
    assert_as_scikit_learn(trial_of(model, X, y), masks)


@each_model
@pytest.mark.parametrize("shape", [(1200, 40), (30, 20_000)], ids=str)
def test_memory_grows_with_the_table(model, shape):
    X, y = table(*shape, 2)
    is_long = len(y) > 100
    cv = [(None, np.array([row])) for row in range(len(y))] if is_long else THREE_FOLDS
    trial, masks = trial_of(model, X, y, cv), np.arange(shape[1])[None] < (2 if is_long else 9000)
    predictions(predictor_for(trial_of(model, *table())), trial, np.ones((1, 8), bool))  # compiles
    tracemalloc.start()
    predictions(predictor_for(trial), trial, masks)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25 * X.nbytes if is_long else peak < 5 * X.nbytes


def test_the_default_logistic_regression_is_compiled():
    assert isinstance(predictor_for(trial_of(LogisticRegression(), *table())), base.LinearPredictor)


@pytest.mark.skipif(not hasattr(LOGISTIC, "alpha"), reason="needs scikit-learn 1.10")
def test_a_logistic_penalty_given_as_alpha():
    model = LogisticRegression(alpha=3.0, solver="newton-cholesky", tol=1e-12)
    assert_as_scikit_learn(trial_of(model, *table()))
    for other in ({"alpha": 0}, {"C": 2.0}):
        trial = trial_of(clone(model).set_params(**other), *table())
        assert type(predictor_for(trial)) is EstimatorPredictor


class OwnRidge(Ridge):
    pass


@pytest.mark.parametrize(
    "estimator",
    [
        *[OwnRidge(), Ridge(0), Ridge(np.ones(1)), Ridge(solver="sag"), Ridge(positive=True)],
        *[LinearRegression(fit_intercept=False), RidgeClassifier(class_weight={"a": 0})],
        *[LDA("lsqr"), LDA(priors=[0.2, 0.3, 0.5]), LDA(n_components=1)],
        *[GaussianNB(priors=[0.2, 0.3, 0.5]), GaussianNB(var_smoothing=0)],
        *[LogisticRegression(C=np.inf), LogisticRegression(solver="liblinear")],
        *[LogisticRegression(l1_ratio=0.5, solver="saga"), LogisticRegression(fit_intercept=False)],
        make_pipeline(RobustScaler(), Ridge()),
        make_pipeline(MinMaxScaler(clip=True), Ridge()),
        make_pipeline(MinMaxScaler(), StandardScaler(), Ridge()),
    ],
    ids=str,
)
def test_other_settings_go_to_scikit_learn(estimator):
    assert type(predictor_for(trial_of(estimator, *table()))) is EstimatorPredictor


def test_other_inputs_go_to_scikit_learn():
    X, y = table()
    trial = trial_of(LOGISTIC, X, y)
    others = [sparse.csr_array(X), X.astype(np.float32), np.where(X > 2, np.nan, X), X * 1e200]
    trials = [replace(trial, X=other) for other in others]
    trials += [trial_of(LOGISTIC, X, y, weights=1.0 * (y > 0))]
    trials += [trial_of(LOGISTIC, X, y, [(np.flatnonzero(y == 0), np.flatnonzero(y))])]
    assert all(type(predictor_for(trial)) is EstimatorPredictor for trial in trials)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (Ridge(-1), "'alpha' parameter"),
        (Ridge(solver="lbfgs"), "positive=True"),
        (LDA(shrinkage=0.5), "shrinkage not supported"),
        (LogisticRegression(dual=True), "dual=False"),
        (LogisticRegression(class_weight={"z": 2}), "not in class_weight"),
        (make_pipeline(MinMaxScaler((1, 0)), Ridge()), "feature range"),
        (make_pipeline(StandardScaler(with_std="yes"), Ridge()), "'with_std' parameter"),
    ],
    ids=str,
)
def test_an_invalid_setting_ends_in_the_error_of_scikit_learn(estimator, message):
    predictor = predictor_for(trial_of(estimator, *table()))
    (failure,) = predictor.map(len, np.ones((1, 8), bool), {"predict"}, 1)
    assert message in str(failure)
