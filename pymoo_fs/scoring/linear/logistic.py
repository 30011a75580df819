"""Logistic regression with an L2 penalty, run to convergence whatever `tol` and `max_iter` say."""

from dataclasses import replace
from typing import ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

from pymoo_fs.scoring.linear.base import LinearPredictor
from pymoo_fs.scoring.linear.blocks import Blocks
from pymoo_fs.scoring.linear.logit import Logits
from pymoo_fs.scoring.linear.products import LANES

_PRODUCTS = 30  # about so many with the table make a fit
_INTERPRETED_WORK = 3e6  # a smaller fit mostly holds the GIL, so that threads would only queue
_FOLDS_AT_ONCE = 10
_MARGINS_AT_ONCE = 2**21
_MOST_PENALTY = 1e30  # it holds a coefficient at zero as well as any, and fits in a float32


def _padded(by_row: np.ndarray) -> np.ndarray:
    """With zeros up to an odd number of vectors: at even strides, columns compete for the cache."""
    n_vectors = -(-by_row.shape[1] // LANES) | 1
    padded = np.zeros((len(by_row), n_vectors * LANES))
    padded[:, : by_row.shape[1]] = by_row
    return padded


def _strength(model: BaseEstimator) -> float:
    """The penalty's weight, which scikit-learn 1.10 takes as `alpha` or 1 / `C`; 0 if as both."""
    alpha, C = getattr(model, "alpha", 1.0), getattr(model, "C", "deprecated")
    return alpha if C == "deprecated" else (alpha == 1) / float(C)


class Penalised(NamedTuple):
    X: np.ndarray  # [column, row]
    penalties: np.ndarray  # [fold, column]

    @classmethod
    def of(cls, columns: np.ndarray, intercept: np.ndarray, penalties: np.ndarray) -> Self:
        """The same model with columns of about unit size, followed by the intercept's."""
        sizes = np.sqrt(np.square(columns).mean(axis=1))
        sizes[sizes == 0] = 1
        X = _padded(np.vstack([columns / sizes[:, None], intercept]))
        penalties = np.minimum(penalties, _MOST_PENALTY * sizes**2) / sizes**2
        return cls(X, np.column_stack([penalties, np.zeros(len(penalties))]))


class LogisticPredictor(LinearPredictor[Penalised]):
    """Binary or multinomial, with an intercept that is not penalised."""

    models: ClassVar = (LogisticRegression,)
    balances_weights: ClassVar = True

    @classmethod
    def reproduces(cls, model: BaseEstimator, blocks: Blocks) -> bool:
        is_l2 = getattr(model, "penalty", "l2") in ("l2", "deprecated") and not model.l1_ratio
        is_primal = getattr(model, "dual", False) in (False, "deprecated")
        is_plain = model.fit_intercept and is_primal and model.solver != "liblinear"
        return bool(is_l2 and is_plain and _strength(model) > 0 and model.max_iter > 0)

    def work(self, size: float) -> float:
        return max(_PRODUCTS * super().work(size) - _INTERPRETED_WORK, 0)

    def summarise(self, blocks: Blocks, used: np.ndarray) -> Penalised:
        columns, scales = self.columns_and_scales(blocks, used)
        penalties = _strength(self.model) / scales**2
        if self.n_outputs > 1:
            # A fold of two classes gets the binary model, whose w is shared out as -w/2 and w/2.
            penalties[(blocks.counts > 0).sum(axis=1) == 2] *= 2
            return Penalised.of(columns, np.ones(len(blocks.order)), penalties)
        # With the second class's rows negated, every row is of the first class. A good fit then has
        # probabilities near 0, which float32 tells apart far better than those near 1.
        signs = 1.0 - 2 * blocks.classes
        return Penalised.of(columns * signs, signs, penalties)

    def score(self, blocks: Blocks, summary: Penalised, masks: np.ndarray) -> np.ndarray:
        outputs, n = np.arange(self.n_classes)[-self.n_outputs :], len(blocks.order)
        is_hit = (blocks.classes == outputs[:, None]) & (self.n_outputs > 1)
        hits = _padded(is_hit).astype(np.float32)
        present = (blocks.counts.take(outputs, axis=1) > 0).astype(float)
        scores = np.empty((len(masks), self.n_outputs, blocks.bounds[-1]))
        masks = np.column_stack([masks, np.ones(len(masks), bool)])
        at_once = min(_FOLDS_AT_ONCE, 1 + _MARGINS_AT_ONCE // hits.size)
        for first in range(0, len(blocks), at_once):
            last = min(first + at_once, len(blocks))
            weights = _padded(blocks.training_weights(first, last))
            bounds = blocks.bounds[first : last + 1]
            for mask, out in zip(masks, scores, strict=True):
                X, penalties = summary.X[mask], summary.penalties[first:last].compress(mask, axis=1)
                fits = Logits(X, hits, weights, penalties, present[first:last], bounds)
                fit = _dual_margins if len(X) > 1.5 * n else Logits.test_margins
                out[:, bounds[0] : bounds[-1]] = fit(fits)
        return scores * summary.X[-1, : blocks.bounds[-1]]  # negated rows turn back


def _dual_margins(fits: Logits) -> np.ndarray:
    """The same through as many columns as rows: an even penalty does not mind a rotation."""
    if (fits.penalties != fits.penalties[0]).any():
        return np.hstack([_dual_margins(fit) for fit in fits.apart()])
    evened = fits.X[:-1] / np.sqrt(fits.penalties[0, :-1, None])
    rotated = np.asarray(np.linalg.qr(evened, mode="r"))
    X, penalties = Penalised.of(rotated, fits.X[-1], np.ones((len(fits.weights), len(rotated))))
    return replace(fits, X=X, penalties=penalties).test_margins()
