"""What can be predicted without any feature."""

import warnings
from contextlib import suppress

import numpy as np

from pymoo_fs.scoring.guesser import Guesser
from pymoo_fs.scoring.target import Predictions
from pymoo_fs.selection.assessment.held_out import HeldOut, Tested

LAST_KNOWN = "repeating the last known value"

# Under these, no guess does better than the majority class or the mean.
_USUAL_IS_BEST = ("accuracy", "balanced_accuracy", "roc_auc", "r2", "neg_mean_squared_error")


def baselines(judge: HeldOut, guessers: list[Guesser], model: Tested) -> tuple[str, list[Tested]]:
    """The name of the baseline to show, and all that a useful model beats, with that one first."""
    name = f"always guessing the {'majority class' if judge.truth.n_classes else 'mean'}"
    rows, usual = judge.rows, _test(judge, guessers)
    if rows.groups is not None and rows.time is None:
        # With few subjects, the majority of the others tends to be the opposite of one's own.
        usual += _test(judge, [Guesser.of(judge.truth)] * len(guessers))
    found = sorted(usual, key=lambda tested: tested.error)
    if rows.time is not None and not judge.metric.function:
        last = Tested(judge, _last_known(judge))
        name, found = (
            (LAST_KNOWN, [last, *found]) if last.error < found[0].error else (name, [*found, last])
        )
    if judge.metric.name not in _USUAL_IS_BEST:
        found += _other_guesses(judge, model)
    return name, found


def _test(judge: HeldOut, guessers: list[Guesser]) -> list[Tested]:
    """Nothing, if a scoring function asks for more than a guesser has."""
    with suppress(AttributeError), warnings.catch_warnings(action="ignore"):
        return [judge.test(guessers)]
    return []


def _other_guesses(judge: HeldOut, model: Tested) -> list[Tested]:
    """An F-score rewards guessing the rare class or at random; an absolute error, the median."""
    truth = judge.truth
    if truth.classes is None:
        return _test(judge, [Guesser(np.median(truth.values), None)] * len(judge.folds))
    if judge.metric.methods != {"predict"}:
        return []
    rare = Guesser(np.eye(truth.n_classes)[np.bincount(truth.values).argmin()], truth.classes)
    shuffled = model.predicted.at(rows=np.random.default_rng(0).permutation(len(truth)))
    return [*_test(judge, [rare] * len(judge.folds)), Tested(judge, shuffled)]


def _last_known(judge: HeldOut) -> Predictions:
    """The mean or the class shares on the latest date before the gap that precedes each row.

    A new subject's own rows are not known, so with subjects it is the last date of training.
    """
    rows, target = judge.rows, judge.rows.target
    assert rows.time is not None
    ends = np.array([rows.time[train].max() for train, _ in judge.folds])[judge.folds.fold_of]
    if rows.groups is None:
        ends = np.maximum(ends, rows.time[judge.folds.rows] - rows.gap - 1)
    dates, date_of = np.unique(rows.time, return_inverse=True)
    known = np.searchsorted(dates, ends, side="right") - 1
    if target.classes is None:
        return Predictions(
            (np.bincount(date_of, target.values) / np.bincount(date_of))[known][None]
        )
    counts = np.zeros((len(dates), target.n_classes))
    np.add.at(counts, (date_of, target.values), 1)
    shares = (counts / counts.sum(axis=1, keepdims=True))[known][None]
    return Predictions(shares.argmax(axis=2), shares, shares)
