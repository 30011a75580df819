"""The error of a subset: a predictor, a metric and a cache."""

import math
import warnings
from functools import partial

import numpy as np

from pymoo_fs.messages import FailedSubsetNotice
from pymoo_fs.scoring.cache import MaskCache, mask_keys
from pymoo_fs.scoring.metric import Metric
from pymoo_fs.scoring.predictor import CrossValidation, predictor_for
from pymoo_fs.scoring.target import Predictions

Judged = tuple[np.ndarray, np.ndarray]  # some subsets' errors, and their losses on every test row


class Scorer:
    """Scores subsets of the features of a trial.

    `owners[c]` is the feature that the trial's column c belongs to.

    Attributes:
        failure: Why the latest subset failed, if any did. Its error is `metric.worst`.
        keeps_losses: Whether to compute the mean loss with every error, for a later request.
    """

    def __init__(
        self, trial: CrossValidation, owners: np.ndarray, metric: Metric, n_jobs: int | None
    ) -> None:
        self.metric, self.predictor, self.n_jobs = metric, predictor_for(trial), n_jobs
        self.cache = MaskCache(int(owners.max()) + 1)
        self.failure: Exception | None = None
        self.keeps_losses = False
        self._truth = trial.target.values[trial.folds.rows]
        self._owners = None if np.array_equal(owners, np.arange(len(owners))) else owners
        self._loss_method = (
            "predict_proba" if hasattr(trial.estimator, "predict_proba") else "predict"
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
            scores, _ = self.compute(masks[list(new.values())], with_losses or self.keeps_losses)
            known.update(zip(new, scores.tolist(), strict=True))
        return np.array([known[key] for key in keys], dtype=float).reshape(-1, 2)

    def compute(self, masks: np.ndarray, with_losses: bool) -> tuple[np.ndarray, np.ndarray]:
        """`scores` without looking in the cache, and each mask's loss on every test row."""
        columns = np.ascontiguousarray(masks if self._owners is None else masks[:, self._owners])
        methods = self.metric.methods | ({self._loss_method} if with_losses else set())
        parts = self.predictor.map(partial(self._judge, with_losses), columns, methods, self.n_jobs)
        judged = [self._fail(p, with_losses) if isinstance(p, Exception) else p for p in parts]
        errors, losses = (np.concatenate(field) for field in zip(*judged, strict=True))
        scores = np.full((len(masks), 2), np.nan)
        scores[:, 0] = np.fmin(self.metric.rounded(errors), self.metric.worst)
        if with_losses:
            weighted = np.multiply(losses, self.metric.row_weights, order="C")
            scores[:, 1] = np.fmin(weighted.sum(axis=1), np.inf)
        for key, (error, loss) in zip(mask_keys(masks), scores.tolist(), strict=True):
            self.cache.put(key, (error, loss))
        return scores, losses

    def _fail(self, cause: Exception, with_losses: bool) -> Judged:
        if self.failure is None:
            notice = FailedSubsetNotice(
                "A subset could not be scored and ranks last: {}", str(cause)
            )
            warnings.warn(notice, stacklevel=2)
        self.failure = cause
        return np.array([np.nan]), np.full((1, len(self._truth) * with_losses), np.inf)

    def _judge(self, with_losses: bool, predicted: Predictions) -> Judged:
        errors = self.metric.errors(predicted)
        return errors, predicted.losses(self._truth) if with_losses else np.empty((len(errors), 0))
