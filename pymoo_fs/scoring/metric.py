"""From out-of-fold predictions to an error, for any scikit-learn scorer."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils import Tags

from pymoo_fs.scoring.folds import Folds
from pymoo_fs.scoring.formulas import BINARY, CLASSIFICATION, REGRESSION, Truth
from pymoo_fs.scoring.target import Predictions, Target

_METHODS = ("predict", "predict_proba", "decision_function")
_ROW_AVERAGES = ("accuracy", "neg_brier_score")  # meaningful on a fold that lacks a class


class _Replay(BaseEstimator):
    """Shows stored predictions to a scorer as if it were the fitted model. Its `X` is a slice."""

    def __init__(self, outputs: dict[str, np.ndarray], classes: np.ndarray | None) -> None:
        self.outputs, self.classes_, self.called = outputs, classes, "predict"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor" if self.classes_ is None else "classifier"
        return tags

    def __getattr__(self, method: str) -> Any:
        if method not in _METHODS or method not in self.outputs:
            raise AttributeError(method)

        def replay(rows: slice) -> np.ndarray:
            self.called = method
            return self.outputs[method][rows]

        replay.__name__ = method
        return replay


class Metric:
    """The error that `scoring` defines on fixed folds: its best score less the mean score.

    Attributes:
        name: What to call the score.
        method: The estimator's method whose output is scored.
        function: `scoring`, if it is a plain function, which needs the fitted model itself.
        dummy_error: The error of predicting the majority class or the mean.
        scale: What brings the error to about [0, 1]: the dummy's for an unbounded loss, else 1.
        row_weights: Each test row's share of a mean loss.
        effective_rows: How many equally weighted rows would give so precise a mean.
        is_rate: Whether the error is known to lie in [0, 1].
        worst: An error above any that a subset can have.
    """

    def __init__(self, scoring: Any, estimator: Any, target: Target, folds: Folds) -> None:
        classes, values = target.classes, target.values[folds.rows]
        formulas = REGRESSION if classes is None else CLASSIFICATION
        scoring = scoring or next(iter(formulas))
        self.name = (
            scoring if isinstance(scoring, str) else getattr(scoring, "__name__", repr(scoring))
        )
        _check(scoring, classes)
        self._scorer = get_scorer(scoring)
        self._formula = formulas.get(self.name) if isinstance(scoring, str) else None
        is_replayable = isinstance(self._scorer, type(get_scorer("accuracy")))
        self.function = None if is_replayable else self._scorer

        n_classes, positive = (0, 0) if classes is None else (len(classes), target.positive)
        self._truth = Truth(values, folds.bounds, n_classes, positive)
        if folds.sizes.min() == 1 or (
            n_classes
            and self.name not in _ROW_AVERAGES
            and not self._truth.count(values[None]).all()
        ):
            self._truth = Truth(values, folds.bounds[[0, -1]], n_classes, positive)
        is_per_class = n_classes and is_replayable and self.name not in _ROW_AVERAGES
        weights = 1 / np.bincount(values)[values] if is_per_class else np.ones(len(values))
        self.row_weights = weights / weights.sum()
        self.effective_rows = 1 / np.square(np.bincount(folds.rows, self.row_weights)).sum()
        # Named binary scorers look for the label 1, which the class indices always have.
        has_one = classes is None or not isinstance(scoring, str) or 1 in classes.tolist()
        self._classes = classes if has_one else np.arange(n_classes)

        self._best, self.method = self._probe(estimator) if is_replayable else (1.0, "predict")
        self.dummy_error = (
            float(self.errors(_dummy(target, len(values)))[0]) if is_replayable else 1.0
        )
        if not np.isfinite(self.dummy_error):
            raise ValueError(f"scoring={self.name!r} is undefined on the test rows that cv gives")
        is_unbounded = self._best == 0 and self.name != "neg_brier_score"
        self.scale = self.dummy_error if is_unbounded and self.dummy_error > 0 else 1.0
        self.is_rate = bool(n_classes and self._formula)
        self.worst = 2.0 if self.is_rate else 1e9 * self.scale

    def _probe(self, estimator: Any) -> tuple[float, str]:
        """The score of perfect predictions, and the method that the scorer asks for."""
        methods = [method for method in _METHODS if hasattr(estimator, method)]
        if self._formula:
            ranked = [m for m in methods[::-1] if self.name == "roc_auc" or m == "predict"]
            return float(not self.name.startswith("neg_")), ranked[0]
        values = self._truth.values
        sure = None if self._classes is None else np.eye(len(self._classes))[values][None]
        replay = self._replay(Predictions(values[None], sure, sure), 0)
        replay.outputs = {m: output for m, output in replay.outputs.items() if m in methods}
        try:
            return round(self._score(replay, slice(None)), 9), replay.called
        except (ValueError, AttributeError) as cause:
            raise ValueError(
                f"scoring={self.name!r} does not suit y or the estimator: {cause}"
            ) from cause

    def _replay(self, predicted: Predictions, subset: int) -> _Replay:
        outputs = {m: a[subset] for m, a in zip(_METHODS, predicted, strict=True) if a is not None}
        if self._classes is not None:
            outputs["predict"] = self._classes[outputs["predict"]]
        if "decision_function" in outputs and self._truth.n_classes == 2:
            outputs["decision_function"] = outputs["decision_function"][:, 1]
        return _Replay(outputs, self._classes)

    def _score(self, replay: _Replay, rows: slice) -> float:
        values = self._truth.values[rows]
        return self._scorer(
            replay, rows, values if self._classes is None else self._classes[values]
        )

    def rounded(self, errors: np.ndarray) -> np.ndarray:
        """To 12 decimals; a loss in tiny units keeps as many digits as one near 1."""
        return errors.round(12 - min(0, int(np.log10(self.scale)))) + 0.0

    def errors(self, predicted: Predictions) -> np.ndarray:
        """The error of each subset in a batch."""
        if self._formula:
            by_fold = self._formula(predicted, self._truth)
            return by_fold.sum(axis=1) / by_fold.shape[1]
        folds = list(map(slice, self._truth.bounds[:-1], self._truth.bounds[1:]))
        replays = (self._replay(predicted, subset) for subset in range(len(predicted.values)))
        return self._best - np.array([np.mean([self._score(r, f) for f in folds]) for r in replays])


def _check(scoring: Any, classes: np.ndarray | None) -> None:
    if not isinstance(scoring, str):
        if not callable(scoring):
            raise ValueError(f"scoring must be one scorer's name or a callable, not {scoring!r}")
    elif scoring not in get_scorer_names():
        raise ValueError(
            f"scoring={scoring!r} is unknown; sklearn.metrics.get_scorer_names() lists the names"
        )
    elif scoring in (CLASSIFICATION if classes is None else REGRESSION):
        task = "regression" if classes is None else "classification"
        raise ValueError(f"scoring={scoring!r} does not suit {task}; change scoring or task")
    elif scoring in BINARY and classes is not None and len(classes) > 2:
        cure = "roc_auc_ovr" if scoring == "roc_auc" else f"{scoring}_macro"
        raise ValueError(f"scoring={scoring!r} needs two classes, not {len(classes)}; use {cure!r}")


def _dummy(target: Target, n_rows: int) -> Predictions:
    if target.classes is None:
        return Predictions(np.full((1, n_rows), target.values.mean()))
    prior = np.bincount(target.values, minlength=len(target.classes)) / len(target.values)
    shares = np.tile(prior, (1, n_rows, 1))
    return Predictions(np.full((1, n_rows), prior.argmax()), shares, shares)
