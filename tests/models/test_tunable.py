"""Kernel ridge and boosting, against their definitions."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.utils.estimator_checks import parametrize_with_checks

from pymoo_fs.models import kernel_ridge
from pymoo_fs.models.boosting import BoostingClassifier, BoostingRegressor
from pymoo_fs.models.calibration import fit_softmax
from pymoo_fs.models.kernel_ridge import KernelRidgeClassifier, KernelRidgeRegressor
from pymoo_fs.models.tunable import Examples

rng = np.random.default_rng(0)
X, weights = rng.normal(size=(1600, 3)), rng.uniform(0.5, 1.5, 1600)
y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] + 0.1 * rng.normal(size=1600)


@pytest.mark.parametrize(("rows", "tolerance"), [(200, 1e-6), (1500, 0.05)])
def test_kernel_ridge_is_scikit_learns_with_a_matern_kernel(rows, tolerance):
    known, w = slice(rows), weights[:rows] / weights[:rows].mean()
    ours = KernelRidgeRegressor(0.8, 0.5, ()).fit(X[known], y[known], w)
    kernel, mean = Matern(np.sqrt(3) / ours.form_.factor, nu=1.5), np.average(y[known], weights=w)
    theirs = KernelRidge(0.5 * 0.8**2, kernel="precomputed").fit(
        kernel(X[known]), y[known] - mean, w
    )
    expected = theirs.predict(kernel(X[1500:], X[known])) + mean
    np.testing.assert_allclose(ours.predict(X[1500:]), expected, atol=tolerance)
    assert len(ours.form_.centres) == min(rows, 1000)


def test_one_round_of_boosting_by_hand():
    # Sixteen rows lie 1 below the mean and sixteen above; a leaf is 0.12 of 16 / (16 + 1).
    rows, target = np.arange(32.0)[:, None], np.repeat([4.0, 6.0], 16)
    predicted = BoostingRegressor(1).fit(rows, target).predict([[-9], [15.4], [15.6], [99]])
    np.testing.assert_allclose(predicted, 5 + 0.12 * 16 / 17 * np.array([-1, -1, 1, 1]))


@pytest.mark.parametrize(
    ("model", "tolerance"), [(KernelRidgeRegressor(), 0.01), (BoostingRegressor(), 0.1)]
)
def test_tuning_predicts_rows_that_it_did_not_fit(model, tolerance):
    folds, target = list(KFold(3).split(X[:240])), y[:240] + X[240:480, 0]
    tuned, outputs = model.tuned(Examples.of(X[:240], target, 0, None), folds)
    expected = cross_val_predict(tuned, X[:240], target, cv=folds)
    losses = [np.mean((said - target) ** 2) for said in (outputs[:, 0], expected)]
    assert losses[0] == pytest.approx(losses[1], rel=tolerance)
    assert 0.8 < losses[0] < 0.85 * target.var()


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("model", [KernelRidgeClassifier(), BoostingClassifier()])
def test_probabilities_can_be_taken_at_their_word(model, n_classes):
    labels = np.digitize(y + X[::-1, 0], np.linspace(-1.5, 1.5, n_classes + 1)[1:-1])
    proba = model.fit(X[:500], labels[:500]).predict_proba(X[500:])
    is_right = proba.argmax(axis=1) == labels[500:]
    assert is_right.mean() == pytest.approx(proba.max(axis=1).mean(), abs=0.06)
    assert is_right.mean() > 0.15 + 1 / n_classes


def test_calibration_finds_the_true_softmax():
    margins = rng.normal(size=(20_000, 3))
    hits = rng.multinomial(1, softmax(2 * margins + [1, 0, -1], axis=1))
    assert fit_softmax(margins, hits, np.ones(20_000)) == pytest.approx([2, 1, 0, -1], abs=0.07)


@parametrize_with_checks(
    [BoostingClassifier(), BoostingRegressor(), KernelRidgeClassifier(), KernelRidgeRegressor()],
    expected_failed_checks=lambda _: {"check_sample_weight_equivalence_on_dense_data": "folds"},
)
def test_they_are_scikit_learn_estimators(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("width", "penalty"), [(12, 0.25), (12, 1e-4), (1, 0.25), (2, 1e-5)])
def test_kernel_ridge_takes_its_short_cut_only_where_rounding_allows(width, penalty, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1300, width)).round(2)
    y, weights = np.sin(X.sum(axis=1)) + rng.normal(0, 0.1, 1300), rng.random(1300)
    model = KernelRidgeRegressor(sharpness=0.8, penalty=penalty, calibration=())
    said = model.fit(X, y, weights).predict(X + 0.1)
    monkeypatch.setattr(kernel_ridge, "_MARGIN", np.inf)
    np.testing.assert_allclose(said, model.fit(X, y, weights).predict(X + 0.1), atol=1e-5)
