import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn import metrics
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine, make_classification
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from pymoo_fs import ParetoFeatureSelector, assess
from pymoo_fs.plots import plot_errors, plot_frequencies
from pymoo_fs.selection.assessment.nested import stability

SELECTOR = ParetoFeatureSelector("knn", n_evals=100)
CV = KFold(3, shuffle=True, random_state=0)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_figures_are_those_of_each_folds_own_model(n_classes):
    X, y = make_classification(150, 12, n_informative=4, n_classes=n_classes, random_state=0)
    report = assess(SELECTOR, X, y, cv=CV)
    proba, supports = np.empty((150, n_classes)), []
    for train, test in CV.split(X):
        fitted = clone(SELECTOR).fit(X[train], y[train])
        proba[test] = fitted.estimator_.predict_proba(X[test])
        supports.append(fitted.get_support())
    predicted, average = proba.argmax(axis=1), "binary" if n_classes == 2 else "macro"
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        y, predicted, average=average
    )
    negatives = [np.mean(predicted[y != c] != c) for c in range(n_classes == 2, n_classes)]
    assert report.metrics == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(y, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted),
            "precision": precision,
            "recall": recall,
            "f1": f1,
            "specificity": np.mean(negatives),
            "hamming_loss": metrics.hamming_loss(y, predicted),
            "ranking_loss": metrics.label_ranking_loss(np.eye(n_classes)[y], proba),
        }
    )
    assert report.interval[0] < report.error == pytest.approx(np.mean(predicted != y))
    np.testing.assert_array_equal(report.confusion, metrics.confusion_matrix(y, predicted))
    assert (
        report.frequencies[[f"x{c}" for c in range(12)]].tolist()
        == np.mean(supports, axis=0).tolist()
    )
    everything = make_pipeline(MinMaxScaler(), KNeighborsClassifier())
    assert report.all_features_error == pytest.approx(
        1 - cross_val_score(everything, X, y, cv=CV).mean()
    )
    assert report.beats_dummy


def test_noise_is_reported_as_chance():
    noise = [np.random.default_rng(seed).normal(size=(100, 30)) for seed in range(3)]
    reports = [assess(ParetoFeatureSelector(n_evals=300), X, np.arange(100) % 2) for X in noise]
    assert np.mean([report.error for report in reports]) == pytest.approx(0.5, abs=0.08)
    for report in reports:
        assert report.search_error < 0.42
        assert report.dummy_error == 0.5
        assert not report.beats_dummy
        assert report.verdict().tone == "bad"


def test_columns_that_identify_subjects_do_not_pass_for_markers():
    rng = np.random.default_rng(0)
    subject = np.repeat(np.arange(40), 5)
    X, y = rng.normal(size=(40, 3))[subject], subject < 8
    assert assess(clone(SELECTOR).set_params(split="rows"), X, y).error < 0.1
    by_subject = assess(SELECTOR, X, y, groups=subject)
    assert by_subject.scoring == "balanced_accuracy"
    assert not by_subject.beats_dummy


def test_a_perfect_score_still_has_an_interval():
    y = np.arange(60) % 2
    report = assess(SELECTOR, y[:, None], y)
    assert (report.error, report.stability) == (0, 1)
    assert report.interval == pytest.approx((0, 3.8415 / 63.8415), abs=1e-5)


def test_regression_against_the_mean():
    X, y = load_diabetes(return_X_y=True)
    report = assess(clone(SELECTOR).set_params(scoring="neg_mean_absolute_error"), X, y, cv=CV)
    assert report.dummy_error == pytest.approx(np.abs(y - y.mean()).mean(), rel=0.02)
    assert report.beats_dummy
    assert report.metrics == {}


def test_stability_by_hand():
    # Shares (1, 1/2, 1/2, 0): the mean unbiased variance is 1/4, as is p (1 - p).
    assert stability(np.array([[1, 1, 0, 0], [1, 0, 1, 0]])) == 0
    assert stability(np.array([[1, 1, 0, 0], [0, 0, 1, 1]])) == -1


def test_plots():
    X, y = load_wine(return_X_y=True, as_frame=True)
    report, figure = assess(SELECTOR, X.add_prefix(r"$\bad$ "), y, cv=CV), Figure()
    left, right = figure.subplots(2)
    held_out = plot_errors(report, left).lines[1].get_xydata()
    np.testing.assert_array_equal(held_out, report.by_size[["size", "held_out_error"]])
    widths = [bar.get_width() for bar in plot_frequencies(report, right).patches]
    assert widths == report.frequencies[report.frequencies > 0].tolist()
    figure.draw_without_rendering()


def test_a_one_row_class_gives_one_notice():
    X, y = load_wine(return_X_y=True)
    with pytest.warns(UserWarning, match="one row") as notices:
        assess(SELECTOR, X, np.r_[9, y[1:]], cv=CV)
    assert len(notices) == 1
