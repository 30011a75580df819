"""Intervals, paired comparisons, verdicts, and what a reviewer asks for."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from sklearn import metrics
from sklearn.model_selection import RepeatedKFold

from pymoo_fs import ParetoFeatureSelector, assess, plots
from pymoo_fs.problems.rows import Rows
from pymoo_fs.scoring import Folds, Target
from pymoo_fs.selection.assessment.uncertainty import Jackknife

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(240, 4)), 1000 + np.arange(240), list("abcd"))
y = np.where(1.5 * X.a - X.b + 0.5 * rng.normal(size=240) > 0.4, "ill", "well")


def quick(**options):
    return ParetoFeatureSelector("knn", **options)


@pytest.fixture(scope="module")
def report():
    return assess(quick(), X, y)


def test_the_jackknife_counts_subjects_and_not_rows():
    means = np.array([1.0, 2, 4, 3, 9, 5, 2, 6])
    losses, groups = means.repeat(10), np.arange(8).repeat(10)
    jackknife = Jackknife(
        Rows(losses[:, None], Target(losses), groups), Folds(80, [(None, np.arange(80))])
    )
    values = jackknife.values(lambda rows: losses[rows].mean())
    assert jackknife.margin(values, True) == pytest.approx(stats.t.ppf(0.975, 7) * stats.sem(means))


def test_comparisons_are_paired():
    losses = np.random.default_rng(0).random(100)
    jackknife = Jackknife(
        Rows(losses[:, None], Target(losses)), Folds(100, [(None, np.arange(100))])
    )
    ours, close, unrelated = (
        jackknife.values(lambda r, v=v: v[r].mean())
        for v in (losses, losses + 0.01, losses[::-1] + 0.01)
    )
    assert [jackknife.compare(0.01, ours, rival, True) for rival in (close, unrelated)] == [1, 0]


def test_repeating_the_folds_does_not_narrow_the_interval():
    target = X.a + np.random.default_rng(1).normal(size=240)
    once, often = (
        np.ptp(
            assess(
                quick(max_features=1), X, target, cv=RepeatedKFold(n_splits=3, n_repeats=n)
            ).interval
        )
        for n in (1, 4)
    )
    assert often > 0.15 and once > 0.15


def test_predictions_and_their_scores(report):
    said, is_ill = report.predictions, y == "ill"
    assert said.index.equals(X.index) and said.actual.tolist() == y.tolist()
    assert np.mean(said.prediction != y) == pytest.approx(report.error)
    assert report.auc == pytest.approx(metrics.roc_auc_score(is_ill, said.p_ill))
    assert report.brier == pytest.approx(metrics.brier_score_loss(is_ill, said.p_ill))
    assert report.auc_interval[0] < report.auc < report.auc_interval[1] <= 1
    assert 0 < report.brier_interval[0] < report.brier < report.brier_interval[1]


def test_plots_show_the_predictions(report):
    figure = Figure()
    a, b, c, d = figure.subplots(4)
    assert metrics.auc(*plots.plot_roc(report, a).lines[0].get_data()) == pytest.approx(
        report.auc, abs=0.01
    )
    recall, precision = plots.plot_precision_recall(report, b).lines[0].get_data()
    assert recall[-1] == 1 and precision[0] > precision[-1] >= np.mean(y == "ill") - 1e-3
    said, seen = plots.plot_calibration(report, c).lines[0].get_data()
    assert seen == pytest.approx(
        (report.predictions.actual == "ill").groupby(report.predictions.p_ill).mean().to_numpy()
    )
    assert said == pytest.approx(np.arange(6) / 5)
    with pytest.raises(ValueError, match="no predicted quantity"):
        plots.plot_predicted(report, d)
    quantity = assess(quick(max_features=1), X, X.a)
    assert len(plots.plot_predicted(quantity, d).collections[-1].get_offsets()) == 240
    figure.draw_without_rendering()


def test_effects_are_the_rise_without_each_feature(report):
    assert report.effects.index[:2].tolist() == ["a", "b"]
    alone = assess(quick(max_features=1), X, y)
    assert alone.effects["a"] == pytest.approx(alone.dummy_error - alone.error)
    assert report.effects["b"] == pytest.approx(alone.error - report.error, abs=0.03)


def test_the_required_features_are_a_baseline():
    found = assess(quick(must_include=["b"]), X, y)
    assert found.required_error == assess(quick(), X[["b"]], y).error
    assert "It is clearly better than the required features alone." in str(found)


def test_a_validation_cohort_tests_the_selection_from_all_rows():
    training, cohort = (X[:150], y[:150]), (X[150:].assign(a=-X.a).iloc[:, ::-1], y[150:])
    found = assess(quick(), *training, validation=cohort)
    assert found.error == pytest.approx(1 - quick().fit(*training).estimator_.score(*cohort))
    assert found.internal.error < 0.2 < 0.5 < found.error
    assert (found.split.kind, len(found.predictions), found.beats_dummy) == (
        "validation",
        90,
        False,
    )
    with pytest.raises(ValueError, match=r"validation has the label.* 'other'"):
        assess(quick(), *training, validation=(cohort[0], ["other"] * 90))


def test_a_score_is_shown_under_its_own_name():
    found = assess(quick(scoring="roc_auc", max_features=2), X, y)
    assert f"Held-out AUC {found.auc:.3f} (95% interval" in " ".join(str(found).split())
    assert found.score == found.auc > 0.9


def test_guessing_at_random_is_no_skill():
    """Under a macro F1, noise beats the majority class by far."""
    labels = np.random.default_rng(0).integers(4, size=240)
    found = assess(quick(scoring="f1_macro"), X, labels)
    assert found.interval[1] < found.dummy_error and not found.beats_dummy


def test_a_leak_is_the_verdict():
    filled = X.assign(size=np.where(y == "ill", 3 + X.c, np.nan))
    found = assess(quick(), filled, y)
    assert found.verdict() == (
        "caution",
        ["This may be a leak: 'size' gives away the label.", found.verdict()[1][1]],
    )


@pytest.mark.parametrize(
    ("changes", "tone", "words"),
    [
        ({"versus_all_features": "better"}, "good", "also clearly better than using all"),
        ({"stability": 0.2}, "good", "quite different lists"),
        ({"versus_all_features": "worse"}, "caution", "all features is clearly better"),
        ({"n_units": 12, "unit": "subject"}, "caution", "on little data: 12 subjects"),
        ({"n_minority": 3}, "bad", "too little data to tell: 240 rows, with only 3"),
        ({"required_error": 0.2}, "caution", "not clearly better than the required"),
        ({"beats_dummy": False}, "bad", "may be chance"),
        ({"dummy_error": 0.01}, "bad", "Do not rely on it"),
    ],
)
def test_verdict(changes, tone, words, report):
    found = replace(report, **changes).verdict()
    assert found.tone == tone
    assert words in " ".join(found.sentences)
