"""Linear discriminant analysis, as scikit-learn's default solver does it."""

from functools import cache
from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from pymoo_fs.scoring.linear.blocks import Blocks
from pymoo_fs.scoring.linear.cholesky import Cutoff
from pymoo_fs.scoring.linear.equations import EquationPredictor, Equations
from pymoo_fs.scoring.linear.moments import Moments
from pymoo_fs.scoring.linear.scatter import Design

_NOISE = 1e-13  # an eigenvalue below this share of the largest is a zero


@cache
def _is_unbiased() -> bool:
    """Whether the covariance divides by rows less classes. Since 1.9.1 it divides by rows."""
    model = LinearDiscriminantAnalysis().fit([[-1], [1], [1], [3]], [0, 0, 1, 1])
    return bool(model.coef_[0, 0] < 1.5)


def _degrees_of_freedom(blocks: Blocks) -> np.ndarray:
    return blocks.counts.sum(axis=1) - (blocks.counts > 0).sum(axis=1) * _is_unbiased()


class DiscriminantPredictor(EquationPredictor):
    """With m a class's mean less the centre, it scores m pinv(S) (x - centre - m / 2) + log prior.

    S is the covariance within classes. Its rank is judged with columns scaled to a unit diagonal,
    so a scaler changes nothing.
    """

    models: ClassVar = (LinearDiscriminantAnalysis,)

    @classmethod
    def reproduces(cls, model: BaseEstimator, blocks: Blocks) -> bool:
        others = model.shrinkage, model.priors, model.n_components, model.covariance_estimator
        has_spread = (blocks.counts > 1).any(axis=1).all()
        is_plain = model.solver == "svd" and all(setting is None for setting in others)
        return bool(is_plain and has_spread and 1e-6 <= model.tol < 1)

    def summarise(self, blocks: Blocks, used: np.ndarray) -> Equations:
        columns = blocks.columns(self.X, used)
        by_class = Moments.by_class(blocks, columns)
        pooled, spread = by_class.pooled(blocks.factors), by_class.within
        design = Design.of(blocks, columns, by_class, np.where(spread > 0, spread, 1) ** -0.5)
        log_priors = np.log(np.maximum(blocks.counts, 1) / pooled.mass)
        if self.n_outputs == 1:
            sides, centres = np.diff(by_class.means, axis=1), by_class.means.mean(axis=1)
            log_priors = np.diff(log_priors)
        else:
            sides = (by_class.means - pooled.means) * (blocks.counts > 0)[..., None]
            centres = pooled.means[:, 0]
        sides *= _degrees_of_freedom(blocks)[:, None, None]
        is_noise = (spread == 0) & ((pooled.spread[:, 0] > 0) | self._rounds(blocks, used))
        centres = np.where(is_noise, np.nan, centres)  # which makes a subset too hard
        no_targets = np.empty((0, 0))
        return Equations(design, self.scatters(design), sides, no_targets, centres, log_priors)

    def _rounds(self, blocks: Blocks, used: np.ndarray) -> np.ndarray:
        """Whether the mean of a constant [fold, column] might not be exactly that constant.

        scikit-learn scales the rounding error of such a mean up to unit variance and fits it. Only
        it can say what that gives, and likewise for a column that is constant within each class.
        """
        first_trained = np.where(blocks.bounds[:-1] > 0, 0, blocks.bounds[1])
        values = self.X[np.ix_(blocks.order[first_trained], used)]
        is_zeroed = self.scaler is not None and getattr(self.scaler, "with_mean", True)
        is_zeroed &= getattr(self.scaler, "feature_range", (0, 1))[0] == 0
        return (np.frexp(values)[0] * 2**24 % 1 != 0) & (not is_zeroed)

    def score(self, blocks: Blocks, summary: Equations, masks: np.ndarray) -> np.ndarray:
        cutoff = float(self.model.tol) ** 2
        scores, forms = self.solve(blocks, summary, 0.0, Cutoff(absolute=cutoff), masks)
        if self.n_outputs == 1:
            return scores
        forms /= _degrees_of_freedom(blocks)[:, None, None]  # now m pinv(S) m'
        scores -= np.repeat(np.einsum("sfcc->scf", forms) / 2, blocks.sizes, axis=2)

        # scikit-learn also drops the directions in which the classes' means hardly differ.
        roots = np.sqrt(blocks.counts)
        between = np.linalg.eigvalsh(forms * roots[:, None] * roots[..., None])
        largest = between[..., -1:]
        is_dropped = (between > _NOISE * largest) & (between < 2 * cutoff * largest)
        scores[is_dropped.any(axis=(1, 2))] = np.nan
        return scores
