"""The held-out figures of fitted selectors, beside their baselines."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import confusion_matrix
from sklearn.pipeline import Pipeline

from pymoo_fs.data import leaking_columns
from pymoo_fs.problems.inputs import Names
from pymoo_fs.problems.rows import Rows
from pymoo_fs.scoring import take
from pymoo_fs.scoring.guesser import Guesser
from pymoo_fs.selection.assessment.baselines import baselines
from pymoo_fs.selection.assessment.diagnostics import (
    curves_of,
    prediction_table,
    probability_scores,
)
from pymoo_fs.selection.assessment.held_out import HeldOut, Tested, classification_metrics
from pymoo_fs.selection.assessment.result import TOO_FEW, Comparison, is_scarce
from pymoo_fs.selection.assessment.uncertainty import Jackknife
from pymoo_fs.selection.dependence import Split
from pymoo_fs.selection.preparation import Prepared
from pymoo_fs.selection.selector import ParetoFeatureSelector

_COMPARISONS: dict[int, Comparison] = {1: "better", -1: "worse", 0: "unclear"}
_FAILURES = (ValueError, ArithmeticError, MemoryError)  # after which only a baseline is missing


class Fitted(NamedTuple):
    """A selector, and the models that it would give for all, the required and no features."""

    selector: ParetoFeatureSelector
    everything: Pipeline | None
    required: Pipeline | None
    guesser: Guesser

    @classmethod
    def of(cls, selector: ParetoFeatureSelector, training: Prepared) -> Self:
        def model_for(mask: np.ndarray) -> Pipeline | None:
            with suppress(*_FAILURES):
                return selector.model_for(mask, training) if mask.any() else None
            return None

        required = selector.picks_.space.required
        models = model_for(np.ones_like(required)), model_for(required)
        return cls(selector, *models, Guesser.of(training.rows.target))


def held_out_findings(
    judge: HeldOut, folds: Sequence[Fitted], split: Split, positions: np.ndarray
) -> dict[str, Any]:
    """The fields of an `Assessment` that the test rows decide."""
    metric, truth, fits = judge.metric, judge.truth, [fold.selector for fold in folds]
    ours = judge.test([fit.estimator_ for fit in fits], in_full=True)
    jackknife = Jackknife(judge.rows, judge.folds, is_slow=not metric.has_formula)
    values = jackknife.values(ours)

    def versus(rival: Tested | None) -> Comparison:
        gain = np.nan if rival is None else rival.error - ours.error
        if rival is None or np.isnan(gain):
            return "unclear"
        return _COMPARISONS[
            jackknife.compare(gain, values, jackknife.values(rival), metric.is_rate)
        ]

    def tested(models: list[Pipeline | None]) -> Tested | None:
        with suppress(*_FAILURES):
            return None if any(model is None for model in models) else judge.test(models)
        return None

    everything = tested([fold.everything for fold in folds])
    required = tested([fold.required for fold in folds])
    dummy, guesses = baselines(judge, [fold.guesser for fold in folds], ours)
    n_minority = _minority(judge)
    found = {
        "error": ours.error,
        "interval": jackknife.interval(
            ours, ours.error, metric.effective_rows if metric.is_rate else None
        ),
        "scoring": metric.name,
        "best_score": metric.best,
        "all_features_error": everything.error if everything else np.nan,
        "versus_all_features": versus(everything),
        "required_error": required.error if required else np.nan,
        "versus_required": versus(required),
        "dummy": dummy,
        "dummy_error": guesses[0].error if guesses else np.nan,
        "beats_dummy": bool(guesses)
        and not is_scarce(jackknife.n_units, n_minority, TOO_FEW)
        and all(versus(guess) == "better" for guess in guesses),
        "n_rows": len(judge.rows),
        "n_units": jackknife.n_units,
        "unit": "row" if judge.rows.groups is None or split.kind == "copies" else "subject",
        "n_minority": n_minority,
        "predictions": prediction_table(ours.predicted, judge, positions),
        "curves": curves_of(ours.predicted, truth),
    }
    if truth.classes is None:
        return found
    counts = confusion_matrix(
        truth.values, ours.predicted.values[0], labels=np.arange(truth.n_classes)
    )
    found |= probability_scores(ours.predicted, judge, jackknife)
    if metric.name == "roc_auc":  # one AUC, and not a pooled one beside the folds' mean
        found |= {
            "auc": 1 - ours.error,
            "auc_interval": tuple(1 - end for end in found["interval"][::-1]),
        }
    return found | {
        "metrics": classification_metrics(ours.predicted, truth),
        "confusion": pd.DataFrame(counts, truth.classes, truth.classes),
        "positive": truth.positive_label,
    }


def _minority(judge: HeldOut) -> int | None:
    """How many of the tested units have the commonest class, or the next one if those are fewer."""
    if not 2 <= judge.truth.n_classes <= 10:  # of many classes, none need be large
        return None
    pairs = np.unique(
        np.column_stack([judge.truth.values, judge.rows.units[judge.folds.rows]]), axis=0
    )
    return int(np.sort(np.bincount(pairs[:, 0], minlength=2))[-2])


def leaks_among(rows: Rows, support: np.ndarray) -> list[str]:
    """The names of those columns in `support` that alone give the target away."""
    X = take(rows.X, columns=np.flatnonzero(support))
    frame = pd.DataFrame(X.toarray() if sparse.issparse(X) else X).reset_index(drop=True)
    kinds = {
        c: float if dtype.kind in "biuf" else "category" for c, dtype in enumerate(frame.dtypes)
    }
    frame = frame.set_axis(range(frame.shape[1]), axis=1).astype(kinds).rename(columns=str)
    y = pd.Series(rows.target.values, dtype="category" if rows.target.n_classes else float)
    return Names(rows.X)[support][list(map(int, leaking_columns(frame, y)))].tolist()
