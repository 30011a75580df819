"""From out-of-fold predictions to an error, for any scikit-learn scorer."""

import copy
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from inspect import signature
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import get_scorer, get_scorer_names

from pymoo_fs.messages import ParameterError
from pymoo_fs.models.rule import has_fractions
from pymoo_fs.scoring.folds import Folds
from pymoo_fs.scoring.formulas import BINARY, CLASSIFICATION, REGRESSION, Truth
from pymoo_fs.scoring.guesser import Guesser, StandIn
from pymoo_fs.scoring.target import Predictions, Target

Scoring = str | Callable[..., float] | None

_METHODS = ("predict", "predict_proba", "decision_function")
_ROW_AVERAGES = ("accuracy", "neg_brier_score")  # meaningful on a fold that lacks a class
_SHORT_NAMES = {
    "auc": "roc_auc",
    "mcc": "matthews_corrcoef",
    "mae": "neg_mean_absolute_error",
    "mse": "neg_mean_squared_error",
    "rmse": "neg_root_mean_squared_error",
}


class _Replay(StandIn):
    """Shows stored predictions to a scorer as if it were the fitted model. Its `X` is a slice."""

    def __init__(self, outputs: dict[str, np.ndarray], classes: np.ndarray | None) -> None:
        self.outputs, self.classes_, self.called = outputs, classes, "predict"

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
        best: The score of perfect predictions.
        methods: The estimator's methods whose output is scored.
        function: `scoring`, if it is a plain function, which needs the fitted model itself.
        scale: What brings the error to about [0, 1]: the dummy's for an unbounded loss, else 1.
        row_weights: Each test row's share of a mean loss.
        effective_rows: How many equally weighted rows would give so precise a mean.
        is_rate: Whether the error is known to lie in [0, 1].
        worst: An error above any that a subset can have.
    """

    def __init__(
        self, scoring: Scoring, estimator: BaseEstimator, target: Target, folds: Folds
    ) -> None:
        formulas = REGRESSION if target.classes is None else CLASSIFICATION
        scoring = scoring or plain_score(target)
        self.name = score_name(scoring)
        _check(scoring, target)
        self._scorer = get_scorer(scoring)
        self._formula = formulas.get(self.name) if isinstance(scoring, str) else None
        self.function = self._scorer if needs_the_model(scoring) else None
        self.is_rate = bool(target.n_classes and self._formula)
        self._classes = _labels_for(scoring, target)

        tested = target.take(folds.rows)
        self._truth = Truth(tested, folds.bounds)
        is_per_class = target.n_classes and self.name not in _ROW_AVERAGES
        totals = self._truth.count(tested.values[None]) if is_per_class else self._truth.totals
        if folds.are_pooled or folds.sizes.min() == 1 or not totals.all():
            self._truth = Truth(tested, folds.bounds[[0, -1]])
        weights = np.ones(len(tested)) if tested.weights is None else tested.weights
        if is_per_class and not self.function:
            weights = (
                weights / np.maximum(np.bincount(tested.values, weights), 1e-300)[tested.values]
            )
        self.row_weights = weights / weights.sum()
        self.effective_rows = 1 / np.square(np.bincount(folds.rows, self.row_weights)).sum()

        self.best, self.methods = (
            (1.0, frozenset[str]()) if self.function else self._probe(estimator)
        )
        self.scale = self._scale(target)
        self.worst = 2.0 if self.is_rate else 1e150 if self.function else 1e9 * self.scale

    @property
    def has_formula(self) -> bool:
        """Whether errors are computed on arrays, which is far quicker than through a scorer."""
        return self._formula is not None

    def _probe(self, estimator: BaseEstimator) -> tuple[float, frozenset[str]]:
        """The score of perfect predictions, and the method that the scorer asks for."""
        methods = [method for method in _METHODS if hasattr(estimator, method)]
        if self._formula:
            ranked = [m for m in methods[::-1] if self.name == "roc_auc" or m == "predict"]
            return float(not self.name.startswith("neg_")), frozenset(ranked[:1])
        values = self._truth.values
        sure = None if self._classes is None else np.eye(len(self._classes))[values][None]
        replay = self._replay(Predictions(values[None], sure, sure), 0)
        replay.outputs = {m: output for m, output in replay.outputs.items() if m in methods}
        try:
            return round(self._score(replay, slice(None)), 9), frozenset([replay.called])
        except (ValueError, AttributeError, TypeError) as cause:
            why = str(cause).replace(_Replay.__name__, "it")
            raise ParameterError(
                "{scoring} does not suit {y} or {estimator}: {}", why, scoring=self.name
            ) from cause

    def _scale(self, target: Target) -> float:
        if self.function:
            guesser, error = Guesser.of(target), 1.0
            with suppress(Exception), warnings.catch_warnings(action="ignore"):  # it may want more
                error -= self.function(guesser, np.zeros((len(target), 1)), target.labels)
            return error if 2 < error < np.inf else 1.0
        error = float(self.errors(Guesser.of(target).guesses(len(self._truth.values)))[0])
        if not np.isfinite(error):
            raise ParameterError(
                "{scoring} is undefined on the test rows that {cv} gives", scoring=self.name
            )
        is_unbounded = self.best == 0 and self.name != "neg_brier_score"
        return error if is_unbounded and error > 0 else 1.0

    def _replay(self, predicted: Predictions, subset: int) -> _Replay:
        fields = zip(_METHODS, predicted[:3], strict=True)
        outputs = {method: field[subset] for method, field in fields if field is not None}
        if self._classes is not None:
            outputs["predict"] = self._classes[outputs["predict"]]
        if "decision_function" in outputs and self._truth.target.n_classes == 2:
            outputs["decision_function"] = outputs["decision_function"][:, 1]
        return _Replay(outputs, self._classes)

    def _score(self, replay: _Replay, rows: slice) -> float:
        values, weights = self._truth.values[rows], self._truth.target.weights
        labels = values if self._classes is None else self._classes[values]
        return self._scorer(replay, rows, labels, **weighting(weights, rows))

    def rounded(self, errors: np.ndarray) -> np.ndarray:
        """To 12 decimals; a loss in tiny units keeps as many digits as one near 1."""
        return errors.round(12 - min(0, int(np.log10(self.scale)))) + 0.0

    def errors(self, predicted: Predictions) -> np.ndarray:
        """The error of each subset in a batch."""
        if predicted.scores is not None:
            return 1 - predicted.scores.mean(axis=1)
        if self._formula:
            by_fold = self._formula(predicted, self._truth)
            return by_fold.sum(axis=1) / by_fold.shape[1]
        folds = list(map(slice, self._truth.bounds[:-1], self._truth.bounds[1:]))
        replays = (self._replay(predicted, subset) for subset in range(len(predicted.values)))
        return self.best - np.array([np.mean([self._score(r, f) for f in folds]) for r in replays])

    def error(self, predicted: Predictions) -> float:
        """The rounded error of a single model."""
        return float(self.rounded(self.errors(predicted))[0])

    def on(self, rows: np.ndarray) -> Self:
        """The metric of the pooled predictions at these positions of `folds.rows`."""
        part = copy.copy(self)
        part._truth = replace(
            self._truth, target=self._truth.target.take(rows), bounds=np.array([0, len(rows)])
        )
        return part


def weighting(weights: np.ndarray | None, rows: np.ndarray | slice) -> dict[str, np.ndarray]:
    """The keyword by which a scorer takes the weights of some rows, if there are any."""
    return {} if weights is None else {"sample_weight": weights[rows]}


def plain_score(target: Target) -> str:
    """The score of a problem that is given none."""
    return "r2" if target.classes is None else "accuracy"


def score_name(scoring: Scoring) -> str:
    return scoring if isinstance(scoring, str) else getattr(scoring, "__name__", repr(scoring))


def needs_the_model(scoring: Scoring) -> bool:
    """Whether it is a plain function, and not a scorer that stored predictions can be shown to."""
    return callable(scoring) and not isinstance(scoring, type(get_scorer("accuracy")))


def takes_any_predictions(scoring: Scoring) -> bool:
    """Whether it needs neither the model itself nor predictions above 0."""
    is_logarithmic = any(w in score_name(scoring) for w in ("deviance", "tweedie", "log_error"))
    return not (needs_the_model(scoring) or is_logarithmic)


def named_positive(scoring: Scoring, given: object = None) -> object:
    """The class that is `given`, else the `pos_label` that a scorer was made with, if any."""
    return getattr(scoring, "_kwargs", {}).get("pos_label") if given is None else given


def _labels_for(scoring: Scoring, target: Target) -> np.ndarray | None:
    """The classes as a scorer is shown them. Unless told otherwise it takes 1 for positive."""
    if target.classes is None:
        return None
    metric = getattr(scoring, "_score_func", None)
    asks = isinstance(scoring, str) or (metric and "pos_label" in signature(metric).parameters)
    if target.n_classes == 2 and asks and named_positive(scoring) is None:
        return np.arange(2) + 1 - target.positive
    is_fit = not isinstance(scoring, str) and not has_fractions(target.classes)
    return target.classes if is_fit else np.arange(target.n_classes)


def _accepts(scorer: Callable[..., float], **keywords: None) -> bool:
    try:
        signature(scorer).bind(None, None, None, **keywords)
    except TypeError:
        return False
    return True


def _check(scoring: Scoring, target: Target) -> None:
    if not isinstance(scoring, str):
        if not callable(scoring):
            raise ParameterError(
                "{scoring} must be one scorer's name or a callable, not {!r}", scoring
            )
        if getattr(scoring, "__module__", "").startswith("sklearn.metrics") and (
            "y_true" in signature(scoring).parameters and needs_the_model(scoring)
        ):
            raise ParameterError("{scoring} is a metric; give make_scorer({})", score_name(scoring))
        if not _accepts(scoring):
            raise ParameterError(
                "{scoring} must take (estimator, X, y); for a function of the true and the "
                "predicted values, give make_scorer({})",
                score_name(scoring),
            )
        if target.weights is not None and not _accepts(scoring, sample_weight=None):
            raise ParameterError("{scoring} must take {sample_weight} as a keyword")
    elif scoring not in get_scorer_names():
        close = get_close_matches(_SHORT_NAMES.get(scoring.lower(), scoring), get_scorer_names(), 1)
        raise ParameterError(
            "{scoring} is unknown; give a scikit-learn scorer{}",
            f", such as {close[0]!r}" if close else "",
            scoring=scoring,
        )
    elif scoring in (CLASSIFICATION if target.classes is None else REGRESSION):
        raise ParameterError(
            "{scoring} does not suit {}; change it or {task}", target.task, scoring=scoring
        )
    elif scoring in BINARY and target.n_classes > 2:
        cure = "roc_auc_ovr" if scoring == "roc_auc" else f"{scoring}_macro"
        raise ParameterError(
            "{scoring} needs two classes, not {}; use {!r}", target.n_classes, cure, scoring=scoring
        )
