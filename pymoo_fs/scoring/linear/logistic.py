"""Logistic regression with an L2 penalty, run to convergence whatever `tol` and `max_iter` say."""

from typing import ClassVar, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

from pymoo_fs.scoring.linear.base import LinearPredictor
from pymoo_fs.scoring.linear.blocks import Blocks
from pymoo_fs.scoring.linear.logit import Logit

_FOLDS_AT_ONCE = 10
_MARGINS_AT_ONCE = 2**21


class Penalised(NamedTuple):
    columns: np.ndarray  # [column, row]
    penalties: np.ndarray  # [fold, column], on the coefficient of the unscaled column


class LogisticPredictor(LinearPredictor[Penalised]):
    """Binary or multinomial, with an intercept that is not penalised."""

    models: ClassVar = (LogisticRegression,)
    balances_weights: ClassVar = True

    @classmethod
    def reproduces(cls, model: BaseEstimator, blocks: Blocks) -> bool:
        is_l2 = getattr(model, "penalty", "l2") in ("l2", "deprecated") and not model.l1_ratio
        is_plain = model.fit_intercept and not model.dual and model.solver != "liblinear"
        return bool(is_l2 and is_plain and model.C < np.inf and model.max_iter > 0)

    def work(self, size: float) -> float:
        return 30 * super().work(size)

    def summarise(self, blocks: Blocks, used: np.ndarray) -> Penalised:
        columns, scales = self.columns_and_scales(blocks, used)
        penalties = 1 / (self.model.C * scales**2)
        if self.n_outputs > 1:
            # A fold of two classes gets the binary model, whose w is shared out as -w/2 and w/2.
            penalties[(blocks.counts > 0).sum(axis=1) == 2] *= 2
        return Penalised(columns, penalties)

    def score(self, blocks: Blocks, summary: Penalised, masks: np.ndarray) -> np.ndarray:
        outputs, n = np.arange(self.n_classes)[-self.n_outputs :], len(blocks.order)
        hits = (blocks.classes == outputs[:, None]).astype(float)
        present = (blocks.counts.take(outputs, axis=1) > 0).astype(float)
        scores = np.empty((len(masks), self.n_outputs, blocks.bounds[-1]))
        at_once = min(_FOLDS_AT_ONCE, 1 + _MARGINS_AT_ONCE // hits.size)
        for first in range(0, len(blocks), at_once):
            folds = range(first, min(first + at_once, len(blocks)))
            weights, part = blocks.training_weights(folds), slice(first, folds.stop)
            for mask, out in zip(masks, scores, strict=True):
                columns, penalties = summary.columns[mask], summary.penalties[part, mask]
                fit = _dual_margins if len(columns) > 1.5 * n else _margins
                fitted = fit(columns, hits, weights, penalties, present[part])
                for fold, margins in zip(folds, fitted, strict=True):
                    tested = slice(blocks.bounds[fold], blocks.bounds[fold + 1])
                    out[:, tested] = margins[:, tested]
        return scores


def _margins(columns: np.ndarray, hits: np.ndarray, *folds: np.ndarray) -> np.ndarray:
    return Logit(columns, hits).margins(*folds)


def _dual_margins(
    columns: np.ndarray,
    hits: np.ndarray,
    weights: np.ndarray,
    penalties: np.ndarray,
    present: np.ndarray,
) -> np.ndarray:
    """The same through as many columns as rows: an even penalty does not mind a rotation."""
    if (penalties != penalties[0]).any():
        alone = zip(weights[:, None], penalties[:, None], present[:, None], strict=True)
        return np.concatenate([_dual_margins(columns, hits, *fold) for fold in alone])
    rotated = np.linalg.qr(columns / np.sqrt(penalties[0, :, None]), mode="r")
    return _margins(rotated, hits, weights, np.ones((len(weights), len(rotated))), present)
