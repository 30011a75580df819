"""The error of a subset: a predictor, a metric and a cache."""

import math
import warnings
from functools import partial
from typing import Any

import numpy as np

from pymoo_fs.classifiers import KernelELM
from pymoo_fs.scoring.cache import MaskCache, mask_keys
from pymoo_fs.scoring.elm import ELMPredictor
from pymoo_fs.scoring.estimators import EstimatorPredictor, Scores
from pymoo_fs.scoring.folds import Folds
from pymoo_fs.scoring.knn import KNNPredictor, is_plain_knn
from pymoo_fs.scoring.metric import Metric
from pymoo_fs.scoring.target import Predictions, Target


class Scorer:
    """Cross-validates an estimator on subsets of the features of a prepared matrix.

    `owners[c]` is the feature that column c of `X` belongs to. A subset that fails gets the
    error `metric.worst`, and `failure` keeps the latest cause.
    """

    def __init__(
        self,
        X: Any,
        owners: np.ndarray,
        target: Target,
        folds: Folds,
        estimator: Any,
        scoring: Any,
        n_jobs: int | None,
        seed: int,
    ) -> None:
        self.metric = metric = Metric(scoring, estimator, target, folds)
        self.cache = MaskCache(int(owners.max()) + 1)
        self.failure: Exception | None = None
        self.n_jobs = n_jobs
        self._truth = target.values[folds.rows]
        self._owners = None if np.array_equal(owners, np.arange(len(owners))) else owners
        self.predictor: KNNPredictor | ELMPredictor | EstimatorPredictor
        if not metric.function and is_plain_knn(estimator):
            self.predictor = KNNPredictor(estimator, X, target, folds, seed)
        elif not metric.function and type(estimator) is KernelELM and isinstance(X, np.ndarray):
            self.predictor = ELMPredictor(estimator, X, target, folds)
        else:
            self.predictor = EstimatorPredictor(
                estimator, X, target, folds, metric.method, metric.function
            )

    def scores(self, masks: np.ndarray, with_losses: bool = False) -> np.ndarray:
        """A row (error, mean loss) for each mask; the loss may be NaN unless it is asked for."""
        keys = mask_keys(masks)
        known = {key: self.cache.get(key) for key in keys}
        new = {
            key: row
            for row, key in enumerate(keys)
            if (score := known[key]) is None or (with_losses and math.isnan(score[1]))
        }
        if new:
            scores, _ = self.compute(masks[list(new.values())], with_losses)
            known.update(zip(new, scores.tolist(), strict=True))
        return np.array([known[key] for key in keys], dtype=float).reshape(-1, 2)

    def compute(self, masks: np.ndarray, with_losses: bool) -> tuple[np.ndarray, np.ndarray]:
        """`scores` without looking in the cache, and each mask's loss on every test row."""
        columns = np.ascontiguousarray(masks if self._owners is None else masks[:, self._owners])
        judge = partial(self._judge, with_losses)
        parts = self.predictor.map(judge, columns, self.n_jobs, with_losses)
        parts = [self._fail(p, with_losses) if isinstance(p, Exception) else p for p in parts]
        errors, losses = (np.concatenate(field) for field in zip(*parts, strict=True))
        scores = np.full((len(masks), 2), np.nan)
        scores[:, 0] = np.fmin(self.metric.rounded(errors), self.metric.worst)
        if with_losses:
            weighted = np.multiply(losses, self.metric.row_weights, order="C")
            scores[:, 1] = np.fmin(weighted.sum(axis=1), np.inf)
        for key, (error, loss) in zip(mask_keys(masks), scores.tolist(), strict=True):
            self.cache.put(key, (error, loss))
        return scores, losses

    def _fail(self, cause: Exception, with_losses: bool) -> Any:
        if self.failure is None:
            warnings.warn(f"A subset could not be scored and ranks last: {cause}", stacklevel=2)
        self.failure = cause
        return [np.nan], np.full((1, len(self._truth) * with_losses), np.inf)

    def _judge(self, with_losses: bool, outcome: Predictions | Scores) -> Any:
        if isinstance(outcome, Scores):
            errors, outcome = 1 - outcome.by_fold.mean(keepdims=True), outcome.predictions
        else:
            errors = self.metric.errors(outcome)
        return errors, outcome.losses(self._truth) if with_losses else np.empty((len(errors), 0))
