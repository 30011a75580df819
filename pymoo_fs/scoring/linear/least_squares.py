"""Linear regression, ridge regression, and the ridge classifier on targets of -1 and +1."""

from functools import cache
from numbers import Real
from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier

from pymoo_fs.scoring.linear.blocks import Blocks
from pymoo_fs.scoring.linear.cholesky import Cutoff
from pymoo_fs.scoring.linear.equations import EquationPredictor, Equations
from pymoo_fs.scoring.linear.moments import Moments
from pymoo_fs.scoring.linear.scatter import Design


@cache
def _truncates_at_tol() -> bool:
    """Whether `LinearRegression` drops singular values below `tol`, as it does from 1.9 on."""
    return LinearRegression(tol=0.5, fit_intercept=False).fit(np.diag([1, 0.1]), [0, 1]).rank_ == 1


class LeastSquaresPredictor(EquationPredictor):
    """w = inv(Z Z' + alpha I) Z y, or without a penalty the shortest w that fits best."""

    models: ClassVar = (LinearRegression, Ridge, RidgeClassifier)

    @classmethod
    def reproduces(cls, model: BaseEstimator, blocks: Blocks) -> bool:
        if model.positive or not model.fit_intercept:
            return False
        return type(model) is LinearRegression or (
            model.solver in ("auto", "cholesky", "svd")
            and isinstance(model.alpha, Real)
            and float(model.alpha) > 0
        )

    def summarise(self, blocks: Blocks, used: np.ndarray) -> Equations:
        columns, scales = self.columns_and_scales(blocks, used)
        by_class = Moments.by_class(blocks, columns)
        pooled = by_class.pooled(blocks.factors)
        if self.n_classes:
            outputs = np.arange(self.n_classes)[-self.n_outputs :]
            targets = np.where(blocks.classes == outputs[:, None], 1.0, -1.0)
            mass = (blocks.mass * blocks.factors).take(outputs, axis=1)
            intercepts = 2 * mass / pooled.mass - 1
            sides = 2 * mass[..., None] * (by_class.means.take(outputs, axis=1) - pooled.means)
        else:
            targets, level = blocks.values[None].astype(float), np.median(blocks.values)
            weighted = (targets - level) * blocks.weights
            totals = blocks.sums(weighted)
            intercepts = level + totals / pooled.mass
            sides = blocks.sums(columns * weighted)[:, None] - pooled.means * totals[..., None]
        design = Design.of(blocks, columns, pooled, scales)
        centres = design.means[:, 0]
        return Equations(design, self.scatters(design), sides, targets, centres, intercepts)

    def score(self, blocks: Blocks, summary: Equations, masks: np.ndarray) -> np.ndarray:
        if type(self.model) is not LinearRegression:
            return self.solve(blocks, summary, float(self.model.alpha), None, masks)[0]
        cutoff = Cutoff(relative=float(self.model.tol) ** 2 * _truncates_at_tol())
        return self.solve(blocks, summary, 0.0, cutoff, masks)[0]
