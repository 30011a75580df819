"""What a reviewer asks of held-out predictions: discrimination, calibration and their curves."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics

from pymoo_fs.scoring import Target
from pymoo_fs.scoring.formulas import area_under_roc
from pymoo_fs.scoring.target import Predictions
from pymoo_fs.selection.assessment.held_out import HeldOut, class_scores
from pymoo_fs.selection.assessment.uncertainty import Jackknife

_GRID = np.linspace(0, 1, 51)
_BINS, _ROWS_PER_BIN = 10, 10


@dataclass(frozen=True)
class Curves:
    """Points to plot. They are summaries, and give no row away.

    With more than two classes, every class against the rest is pooled.

    Attributes:
        roc: (false positive rate, true positive rate).
        precision_recall: (recall, precision).
        calibration: (mean probability, share of positives) in bins of the probability.
        fit: For a quantity, (mean prediction, mean, 10th and 90th percentile of the actual values)
            in bins of the prediction.
    """

    roc: list[list[float]] = field(default_factory=list)
    precision_recall: list[list[float]] = field(default_factory=list)
    calibration: list[list[float]] = field(default_factory=list)
    fit: list[list[float]] = field(default_factory=list)


def _bins(values: np.ndarray) -> list[np.ndarray]:
    """Positions in bins of about equal size, in which equal values stay together."""
    count = int(np.clip(len(values) // _ROWS_PER_BIN, 1, _BINS))
    bins = np.searchsorted(np.quantile(values, np.arange(1, count) / count), values)
    found = (np.flatnonzero(bins == number) for number in range(count))
    return [rows for rows in found if len(rows) >= _ROWS_PER_BIN / 2]


def curves_of(predicted: Predictions, truth: Target) -> Curves:
    weights = np.ones(len(truth)) if truth.weights is None else truth.weights + 1e-300

    def means(*columns: np.ndarray, rows: np.ndarray) -> list[float]:
        return [float(np.average(column[rows], weights=weights[rows])) for column in columns]

    if truth.classes is None:
        said, actual = predicted.values[0], truth.values
        return Curves(
            fit=[
                [*means(said, actual, rows=r), *np.quantile(actual[r], [0.1, 0.9]).tolist()]
                for r in _bins(said)
            ]
        )
    classes = np.array([truth.positive]) if truth.n_classes == 2 else np.arange(truth.n_classes)
    scores = class_scores(predicted, truth.n_classes)[:, classes].ravel()
    hits, weights = (truth.values[:, None] == classes).ravel(), weights.repeat(len(classes))
    if hits.all() or not hits.any():
        return Curves()
    false, true, _ = metrics.roc_curve(hits, scores, sample_weight=weights)
    precision, recall, _ = metrics.precision_recall_curve(hits, scores, sample_weight=weights)
    reached = np.searchsorted(recall[::-1], _GRID[1:] - 1e-12)
    return Curves(
        roc=[
            [0.0, 0.0],
            *np.column_stack([_GRID, np.interp(_GRID, false, true)]).round(4).tolist(),
        ],
        precision_recall=np.column_stack([_GRID[1:], precision[::-1][reached]]).round(4).tolist(),
        calibration=[]
        if predicted.proba is None
        else [means(scores, hits, rows=r) for r in _bins(scores)],
    )


def probability_scores(
    predicted: Predictions, judge: HeldOut, jackknife: Jackknife
) -> dict[str, Any]:
    """The AUC and the Brier score of the pooled predictions, with their intervals."""
    truth, found = judge.truth, dict[str, Any]()
    weights = np.ones(len(truth)) if truth.weights is None else truth.weights
    present, counts = np.unique(truth.values, return_counts=True)
    if len(present) > 1 and not (predicted.proba is None and predicted.decision is None):
        scores = class_scores(predicted, truth.n_classes)
        # One row, such as a mistyped label, would weigh as much in the mean as a whole class.
        classes = present[1:] if len(present) == 2 else present[counts >= min(2, counts.max())][:30]

        def shortfall(rows: np.ndarray) -> float:
            areas = [
                area_under_roc(scores[None, rows, c], truth.values[rows] == c, weights[rows])
                for c in classes
            ]
            return float(1 - np.nanmean(areas)) if not np.isnan(areas).all() else np.nan

        error = shortfall(np.arange(len(truth)))
        low, high = jackknife.interval(shortfall, error, jackknife.n_units * 3)
        found |= {"auc": 1 - error, "auc_interval": (1 - high, 1 - low)}
    if predicted.proba is not None:
        losses = predicted.losses(truth.values)[0] / (2 if truth.n_classes == 2 else 1)

        def brier(rows: np.ndarray) -> float:
            return float(losses[rows] @ weights[rows] / (weights[rows].sum() or np.nan))

        score = brier(np.arange(len(truth)))
        low, high = jackknife.interval(brier, score)
        found |= {
            "brier": score,
            "brier_interval": (low, min(high, 1 if truth.n_classes == 2 else 2)),
        }
    return found


def prediction_table(predicted: Predictions, judge: HeldOut, positions: np.ndarray) -> pd.DataFrame:
    """A row for each test of a row, in the table's order. `positions` number the judge's rows."""
    truth, X, rows = judge.truth, judge.rows.X, judge.folds.rows
    said = predicted.values[0] if truth.classes is None else truth.classes[predicted.values[0]]
    columns = {
        "row": positions[rows],
        "fold": judge.folds.fold_of,
        "actual": truth.labels,
        "prediction": said,
    }
    if truth.classes is not None and predicted.proba is not None:
        columns |= {
            f"p_{label}": p for label, p in zip(truth.classes, predicted.proba[0].T, strict=True)
        }
    index = X.index[rows] if isinstance(X, pd.DataFrame) else positions[rows]
    return pd.DataFrame(columns, index).iloc[np.argsort(rows, kind="stable")]
