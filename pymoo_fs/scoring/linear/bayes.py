"""Gaussian naive Bayes, from each class's mean and variance of each column."""

from typing import ClassVar, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.naive_bayes import GaussianNB

from pymoo_fs.scoring.jit import kernel
from pymoo_fs.scoring.linear.base import LinearPredictor
from pymoo_fs.scoring.linear.blocks import Blocks
from pymoo_fs.scoring.linear.moments import Moments


class Gaussians(NamedTuple):
    columns: np.ndarray  # [column, row]
    squared_scales: np.ndarray  # [fold, column]
    smoothing: np.ndarray  # [fold, column]; the largest in a subset is added to scaled variances
    means: np.ndarray  # [fold, class, column]
    variances: np.ndarray  # [fold, class, column]
    log_priors: np.ndarray  # [fold, class]


class BayesPredictor(LinearPredictor[Gaussians]):
    """A class scores log prior - sum(log variance + (x - mean)^2 / variance) / 2."""

    models: ClassVar = (GaussianNB,)

    @classmethod
    def reproduces(cls, model: BaseEstimator, blocks: Blocks) -> bool:
        # Without smoothing, rounding decides the variance of a column that is constant in a class.
        return model.priors is None and model.var_smoothing >= 1e-15

    def summarise(self, blocks: Blocks, used: np.ndarray) -> Gaussians:
        columns, scales = self.columns_and_scales(blocks, used)
        moments = Moments.by_class(blocks, columns)
        overall = Moments.unweighted(blocks, columns).variances[:, 0]
        smoothing = self.model.var_smoothing * overall * scales**2
        log_priors = np.log(np.where(blocks.mass > 0, blocks.mass, 1))
        return Gaussians(
            columns, scales**2, smoothing, moments.means, moments.variances, log_priors
        )

    def score(self, blocks: Blocks, summary: Gaussians, masks: np.ndarray) -> np.ndarray:
        scores = np.empty((len(masks), self.n_classes, blocks.bounds[-1]))
        for mask, out in zip(masks, scores, strict=True):
            _log_likelihoods(summary, blocks.bounds, mask.nonzero()[0], out)
        return scores


@kernel
def _log_likelihoods(
    model: Gaussians, bounds: np.ndarray, chosen: np.ndarray, scores: np.ndarray
) -> None:
    for f in range(len(bounds) - 1):
        begin, end = bounds[f], bounds[f + 1]
        smoothing = 0.0
        for j in chosen:
            smoothing = max(smoothing, model.smoothing[f, j])
        for c in range(len(scores)):
            out = scores[c, begin:end]
            for i in range(len(out)):
                out[i] = model.log_priors[f, c]
        for j in chosen:
            x, added = model.columns[j, begin:end], smoothing / model.squared_scales[f, j]
            for c in range(len(scores)):
                variance, mean = model.variances[f, c, j] + added, model.means[f, c, j]
                height, slope, out = np.log(variance) / 2, 0.5 / variance, scores[c, begin:end]
                for i in range(len(out)):
                    out[i] -= height + slope * (x[i] - mean) * (x[i] - mean)
