"""Scores on rows that a search never saw."""

import contextlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor

from pymoo_fs.scoring import Folds, Target, take
from pymoo_fs.scoring.estimators import join, respond
from pymoo_fs.scoring.metric import Metric
from pymoo_fs.scoring.target import Predictions


class HeldOut:
    """Judges fitted models, one for each fold, on the test rows of those folds.

    Errors are defined as in the problem. `X` and `target` cover all rows, and `estimator` is the
    kind of model that will be judged.
    """

    def __init__(self, X: Any, target: Target, folds: Folds, scoring: Any, estimator: Any) -> None:
        self.target, self.folds = target, folds
        self._metric_on = partial(Metric, scoring, estimator, target)
        self.metric = self._metric_on(folds)
        self._tests = [take(X, test) for _, test in folds]

    def predict(self, models: Sequence[Any], methods: Sequence[str] = ()) -> Predictions:
        """The models' output on `folds.rows`: what the score needs, and any other `methods`."""
        wanted = {self.metric.method, *methods}
        pairs = zip(models, self._tests, strict=True)
        return join(respond(model, X, wanted, self.target) for model, X in pairs)

    def error(self, models: Sequence[Any]) -> float:
        if self.metric.function:
            return round(float(self._function_errors(models).mean()), 12)
        return float(self.metric.rounded(self.metric.errors(self.predict(models)))[0])

    def _function_errors(self, models: Sequence[Any]) -> np.ndarray:
        scoring, y = self.metric.function, self.target.labels
        assert scoring is not None
        triples = zip(models, self._tests, self.folds, strict=True)
        return 1 - np.array([scoring(model, X, y[test]) for model, X, (_, test) in triples])

    def errors_without_each_fold(self, models: Sequence[Any]) -> np.ndarray:
        """The error of all folds but one, for each of them; NaN where that is undefined."""
        if self.metric.function:
            errors = self._function_errors(models)
            return (errors.sum() - errors) / (len(errors) - 1)
        predicted, without = self.predict(models), np.full(len(models), np.nan)
        fold_of = np.repeat(np.arange(len(models)), self.folds.sizes)
        tests = np.split(self.folds.rows, self.folds.bounds[1:-1])
        for fold in range(len(models)):
            rest = Folds(self.folds.n_rows, ((None, t) for f, t in enumerate(tests) if f != fold))
            kept = Predictions._make(a if a is None else a[:, fold_of != fold] for a in predicted)
            with contextlib.suppress(ValueError):
                without[fold] = self._metric_on(rest).errors(kept)[0]
        return without

    def dummy_error(self) -> float:
        """The error of predicting each training set's majority class, or its mean."""
        kind = DummyRegressor if self.target.classes is None else _Majority
        y = self.target.labels
        return self.error([kind().fit(np.empty((len(rows), 1)), y[rows]) for rows, _ in self.folds])

    def classification(self, models: Sequence[Any]) -> tuple[dict[str, float], np.ndarray]:
        """The classification metrics of the pooled predictions, and their confusion matrix."""
        ranked = [m for m in ("predict_proba", "decision_function") if hasattr(models[0], m)]
        predicted = self.predict(models, ["predict", *ranked[:1]])
        return classification_metrics(predicted, self.target, self.folds.rows)


class _Majority(DummyClassifier):
    """The majority rule, for scorers that rank by a decision function too."""

    def decision_function(self, X: Any) -> np.ndarray:
        shares = self.predict_proba(X)
        return shares[:, 1] if shares.shape[1] == 2 else shares


def classification_metrics(
    predicted: Predictions, target: Target, rows: np.ndarray
) -> tuple[dict[str, float], np.ndarray]:
    """Metrics by name, and the confusion matrix [true class, predicted class].

    Precision, recall, F1 and specificity are those of the positive class if there are two
    classes, else their means over the classes that occur. With one label a row, the Hamming loss
    is the share of wrong labels. The ranking loss is the share of wrong classes that score at
    least as high as the true one.
    """
    assert target.classes is not None
    n, truth, labels = len(target.classes), target.values[rows], predicted.values[0]
    confusion = np.bincount(truth * n + labels, minlength=n * n).reshape(n, n)
    hits, actual, claimed = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    classes = [target.positive] if n == 2 else np.flatnonzero(actual + claimed)

    def mean_ratio(top: np.ndarray, bottom: np.ndarray, classes: Any = classes) -> float:
        return float(np.mean(top[classes] / np.maximum(bottom[classes], 1)))

    outputs = (predicted.proba, predicted.decision, np.eye(n)[predicted.values])
    scores = next(output for output in outputs if output is not None)[0]
    rivals = (scores >= scores[np.arange(len(truth)), truth, None]).sum(axis=1) - 1
    metrics = {
        "accuracy": float(np.mean(labels == truth)),
        "balanced_accuracy": mean_ratio(hits, actual, actual > 0),
        "precision": mean_ratio(hits, claimed),
        "recall": mean_ratio(hits, actual),
        "f1": mean_ratio(2 * hits, actual + claimed),
        "specificity": mean_ratio(len(truth) - actual - claimed + hits, len(truth) - actual),
        "hamming_loss": float(np.mean(labels != truth)),
        "ranking_loss": float(rivals.mean() / (n - 1)),
    }
    return metrics, confusion
