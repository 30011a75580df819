"""Scores on rows that a search never saw."""

from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn import metrics
from sklearn.base import BaseEstimator

from pymoo_fs.problems.rows import Rows
from pymoo_fs.scoring import Folds, Target, take
from pymoo_fs.scoring.estimators import respond
from pymoo_fs.scoring.guesser import Guesser
from pymoo_fs.scoring.metric import Metric, Scoring
from pymoo_fs.scoring.target import Predictions


class HeldOut:
    """Judges fitted models, one for each fold, on the test rows of those folds.

    Errors are defined as in the problem. `estimator` is the kind of model that will be judged.

    Attributes:
        truth: The target of `folds.rows`, which is the order of all predictions.
    """

    def __init__(
        self, rows: Rows, folds: Folds, scoring: Scoring, estimator: BaseEstimator
    ) -> None:
        self.rows, self.folds, self.truth = rows, folds, rows.target.take(folds.rows)
        self.metric = Metric(scoring, estimator, rows.target, folds)
        self._tests = [rows.take(test) for _, test in folds]

    def respond(
        self, model: BaseEstimator, fold: int, methods: Set[str] = frozenset()
    ) -> Predictions:
        test, metric = self._tests[fold], self.metric
        return respond(model, test.X, test.target, metric.methods | methods, metric.function)

    def test(self, models: Sequence[BaseEstimator], in_full: bool = False) -> "Tested":
        """What the score needs of the models; `in_full`, also their labels and probabilities."""
        methods = fullest_methods(*models) if in_full else set()
        parts = (self.respond(model, fold, methods) for fold, model in enumerate(models))
        return Tested(self, Predictions.joined(parts), models)

    def guessers(self) -> list[Guesser]:
        """Models that predict each training set's majority class, or its mean."""
        return [Guesser.of(self.rows.target.take(train)) for train, _ in self.folds]

    def error_of_part(self, tested: "Tested", positions: np.ndarray) -> float:
        """The error at some positions of `folds.rows`, taken together; NaN if it is undefined."""
        if not (function := self.metric.function):
            with suppress(ValueError), np.errstate(all="ignore"):
                return float(
                    self.metric.on(positions).errors(tested.predicted.at(rows=positions))[0]
                )
            return np.nan
        folds, sizes = np.unique(self.folds.fold_of[positions], return_counts=True)
        scores = []
        for fold in folds:
            rows = self.folds.rows[positions[self.folds.fold_of[positions] == fold]]
            X, target = take(self.rows.X, rows), self.rows.target.take(rows)
            scores.append(respond(tested.models[fold], X, target, set(), function).scores)
        return float(1 - np.average(np.ravel(scores), weights=sizes))  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Tested:
    """Out-of-fold predictions, and the models behind them, which a scoring function needs."""

    judge: HeldOut
    predicted: Predictions
    models: Sequence[BaseEstimator] = ()

    @cached_property
    def error(self) -> float:
        return self.judge.metric.error(self.predicted)

    def __call__(self, positions: np.ndarray) -> float:
        return self.judge.error_of_part(self, positions)


def fullest_methods(*models: BaseEstimator) -> set[str]:
    """`predict`, and the most telling further method that all of the models have."""
    ranked = ("predict_proba", "decision_function", "predict")
    return {"predict", next(m for m in ranked if all(hasattr(model, m) for model in models))}


def class_scores(predicted: Predictions, n_classes: int) -> np.ndarray:
    """[row, class]: the probabilities, else the margins, else the decisions."""
    outputs = (predicted.proba, predicted.decision)
    return next((o[0] for o in outputs if o is not None), np.eye(n_classes)[predicted.values[0]])


def classification_metrics(predicted: Predictions, truth: Target) -> dict[str, float]:
    """Metrics of the pooled predictions by name.

    Precision, recall, F1 and specificity are those of the positive class if there are two
    classes, else their means over the classes that occur. With one label a row, the Hamming loss
    is the share of wrong labels. The ranking loss is the share of wrong classes that score at
    least as high as the true one.
    """
    actual, said, weights, n = truth.values, predicted.values[0], truth.weights, truth.n_classes
    classes = [truth.positive] if n == 2 else np.union1d(actual, said)

    def means(labels: Sequence[int] | np.ndarray) -> list[float]:
        options = {
            "labels": labels,
            "average": "macro",
            "zero_division": 0,
            "sample_weight": weights,
        }
        return list(
            map(float, metrics.precision_recall_fscore_support(actual, said, **options)[:3])
        )

    counts = metrics.multilabel_confusion_matrix(
        actual, said, labels=classes, sample_weight=weights
    )
    negatives, scores = counts[:, 0].sum(axis=1), class_scores(predicted, n)
    # scikit-learn's ranking loss loops over the rows.
    rivals = (scores >= scores[np.arange(len(actual)), actual, None]).sum(axis=1) - 1
    accuracy = float(np.average(actual == said, weights=weights))
    return {
        "accuracy": accuracy,
        "balanced_accuracy": means(np.unique(actual))[1],
        **dict(zip(("precision", "recall", "f1"), means(classes), strict=True)),
        "specificity": float(np.mean(counts[:, 0, 0] / np.where(negatives > 0, negatives, 1))),
        "hamming_loss": float(np.average(actual != said, weights=weights)),
        "ranking_loss": float(np.average(rivals, weights=weights) / (n - 1)),
    }
