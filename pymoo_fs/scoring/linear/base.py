"""What the compiled models share: which trials they take, batches, and scores into predictions."""

from collections.abc import Callable, Set
from dataclasses import replace
from functools import cached_property
from itertools import chain, groupby, pairwise
from typing import ClassVar, Generic, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils.validation import has_fit_parameter

from pymoo_fs.scoring.estimators import EstimatorPredictor
from pymoo_fs.scoring.linear.blocks import Blocks
from pymoo_fs.scoring.linear.class_weights import class_weights
from pymoo_fs.scoring.linear.scalers import scaler_and_model, scaler_factors
from pymoo_fs.scoring.linear.softmax import fill_probabilities, fill_winners
from pymoo_fs.scoring.predictor import CrossValidation, Outcome, Predictor
from pymoo_fs.scoring.target import Predictions
from pymoo_fs.threads import one_native_thread, thread_count, thread_map

Summary = TypeVar("Summary")

_KEPT_COLUMNS = 1024  # a search visits too little of a wider table to summarise all of it
_KEPT_CELLS = 2**22  # summaries may take this many numbers, or eight times the table's
_CELLS_PER_TASK = 2**18
_WORK_PER_THREAD = 2e6  # in multiply-adds; with less, waking a thread takes as long as it saves
_LEAST_MASS = 1e-7  # scikit-learn's naive Bayes takes a lighter class for an empty one
_LARGEST_CELL = 1e60  # beyond it, products of sums of squares can overflow


class LinearPredictor(Generic[Summary], Predictor):
    """A model, perhaps behind a scaler, that gives each row a score for each class or a value.

    A subclass says which settings it reproduces, summarises columns, and scores subsets of them.
    A column's summary must not depend on which others are summarised with it. A subset that is
    numerically too hard goes to scikit-learn.
    """

    models: ClassVar[tuple[type[BaseEstimator], ...]] = ()
    balances_weights: ClassVar[bool] = False  # whether "balanced" counts row weights, or rows

    @classmethod
    def reproduces(cls, model: BaseEstimator, blocks: Blocks) -> bool:
        """Whether it covers the settings of one of its `models`, on these folds."""
        raise NotImplementedError

    def summarise(self, blocks: Blocks, used: np.ndarray) -> Summary:
        """What `score` needs to know of the `used` columns."""
        raise NotImplementedError

    def score(self, blocks: Blocks, summary: Summary, masks: np.ndarray) -> np.ndarray:
        """Scores [subset, output, test row] for masks over the summarised columns.

        A subset that is too hard has some that are not finite. The scores of a class that is
        absent from training may be any finite numbers.
        """
        raise NotImplementedError

    def work(self, size: float) -> float:
        """Roughly the multiply-adds that a subset of this size takes."""
        return size * len(self.folds.rows) * (1 + self.n_outputs)

    @classmethod
    def covers(cls, trial: CrossValidation) -> bool:
        scaler, model = scaler_and_model(trial.estimator)
        X, target = trial.X, trial.target
        if type(model) not in cls.models or is_classifier(model) != bool(target.n_classes):
            return False
        if not (isinstance(X, np.ndarray) and X.dtype == float and trial.folds.sizes.all()):
            return False
        if (
            trial.folds.smallest_train < 2
            or not -_LARGEST_CELL < X.min() <= X.max() < _LARGEST_CELL
        ):
            return False
        try:
            for part in (trial.estimator, model, scaler or model):
                part._validate_params()
            if model is not trial.estimator:
                trial.estimator._validate_steps()
            return all(cls._is_regular(b) and cls.reproduces(model, b) for b in cls._arrange(trial))
        except (ValueError, TypeError):  # scikit-learn says what is wrong when it is fitted
            return False

    @classmethod
    def _arrange(cls, trial: CrossValidation) -> list[Blocks]:
        _, model = scaler_and_model(trial.estimator)
        target, setting = trial.target, getattr(model, "class_weight", None)
        if target.weights is not None and not has_fit_parameter(model, "sample_weight"):
            target = replace(target, weights=None)
        arranged = [Blocks(layout, target) for layout in trial.folds.layouts()]
        for blocks in arranged:
            amounts = blocks.mass if cls.balances_weights else blocks.counts
            blocks.factors = class_weights(setting, target.classes, amounts)
        return arranged

    @staticmethod
    def _is_regular(blocks: Blocks) -> bool:
        """Whether every fold has classes to tell apart, and none of them is weightless."""
        present = blocks.counts > 0
        masses = (blocks.mass * blocks.factors)[present]
        has_choice = present.sum(axis=1).min() >= min(2, present.shape[1])
        return bool(has_choice and _LEAST_MASS < masses.min() <= masses.max() < np.inf)

    def __init__(self, trial: CrossValidation) -> None:
        self.scaler, self.model = scaler_and_model(trial.estimator)
        self.X, self.n_classes = trial.X, trial.target.n_classes
        self.n_outputs = self.n_classes if self.n_classes > 2 else 1
        self.folds, self._general = trial.folds, EstimatorPredictor(trial)
        self._blocks = self._arrange(trial)
        self._present = np.concatenate([blocks.counts > 0 for blocks in self._blocks])
        cells = self.X.shape[1] * sum(len(b.order) + b.counts.size for b in self._blocks)
        is_small = cells <= max(_KEPT_CELLS, 8 * self.X.size)
        self.keeps_summaries = self.X.shape[1] <= _KEPT_COLUMNS and is_small

    def columns_and_scales(self, blocks: Blocks, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shifted columns, and the scaler's factor for each [fold, column]."""
        columns = blocks.columns(self.X, used)
        return columns, scaler_factors(self.scaler, blocks, columns, self.X[blocks.order[0], used])

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_summaries"}

    @cached_property
    def _summaries(self) -> list[Summary]:
        return [self.summarise(blocks, np.arange(self.X.shape[1])) for blocks in self._blocks]

    def map(
        self,
        judge: Callable[[Predictions], Outcome],
        masks: np.ndarray,
        methods: Set[str],
        n_jobs: int | None,
    ) -> list[Outcome | Exception]:
        def judged(task: np.ndarray) -> list[tuple[np.ndarray, Outcome | None]]:
            """Each run of solved masks with its outcome, and each run of the others."""
            scores, runs, start = self._scores(task, summaries), [], 0
            for is_solved, run in groupby(np.isfinite(scores).all(axis=(1, 2)).tolist()):
                part = slice(start, start := start + len(list(run)))
                outcome = judge(self._predictions(scores[part], methods)) if is_solved else None
                runs.append((task[part], outcome))
            return runs

        outcomes: list[Outcome | Exception] = []
        with one_native_thread():
            summaries = self._summaries if self.keeps_summaries else None
            done = thread_map(judged, *self._share(masks, n_jobs))
        for run, outcome in chain.from_iterable(done):
            outcomes += (
                self._general.map(judge, run, methods, n_jobs) if outcome is None else [outcome]
            )
        return outcomes

    def _share(self, masks: np.ndarray, n_jobs: int | None) -> tuple[list[np.ndarray], int]:
        """Slices of the masks that take bounded memory, and the threads that they are worth."""
        size = np.count_nonzero(masks) / len(masks)
        worth = int(len(masks) * self.work(size) / _WORK_PER_THREAD)
        threads = max(1, min(thread_count(n_jobs), worth))
        cells = len(self.folds.rows) * (self.n_outputs + size * (not self.keeps_summaries))
        count = min(len(masks), threads * (1 + int(len(masks) * cells / _CELLS_PER_TASK / threads)))
        edges = [len(masks) * task // count for task in range(count + 1)]
        return [masks[start:stop] for start, stop in pairwise(edges)], threads

    def _scores(self, masks: np.ndarray, summaries: list[Summary] | None) -> np.ndarray:
        if summaries is None:
            used = np.flatnonzero(masks.any(axis=0))
            masks = masks.take(used, axis=1)
            parts = [self.score(b, self.summarise(b, used), masks) for b in self._blocks]
        else:
            parts = [self.score(b, s, masks) for b, s in zip(self._blocks, summaries, strict=True)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=2)

    def _predictions(self, scores: np.ndarray, methods: Set[str]) -> Predictions:
        if not self.n_classes:
            return Predictions(scores[:, 0])
        if not self._present.all():
            scores[:, np.repeat(~self._present.T, self.folds.sizes, axis=1)] = -np.inf
        winners, proba, decision = np.empty(scores[:, 0].shape, np.intp), None, None
        fill_winners(scores, winners)
        if "predict_proba" in methods:
            proba = np.empty((len(scores), self.n_classes, scores.shape[2]))
            fill_probabilities(scores, proba)
            proba = proba.transpose(0, 2, 1)
        if "decision_function" in methods:
            decision = self._decision(scores).transpose(0, 2, 1)
        return Predictions(winners, proba, decision)

    def _decision(self, scores: np.ndarray) -> np.ndarray:
        """As in `respond`: two classes have opposite margins, and absent ones the least."""
        if self.n_outputs == 1:
            return np.concatenate([-scores, scores], axis=1)
        for fold in np.flatnonzero(~self._present.all(axis=1)):
            part = scores[:, :, slice(*self.folds.bounds[fold : fold + 2])]
            seen = self._present[fold]
            if seen.sum() == 2 and hasattr(self.model, "predict_proba"):  # they are log odds
                part[:, seen] -= part[:, seen][:, ::-1]
            part[:, ~seen] = part[:, seen].min(axis=(1, 2), keepdims=True) - 1
        return scores
