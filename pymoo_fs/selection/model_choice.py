"""The default: choosing the subset and the final model together.

The fast searches propose subsets, and so do the lasso's path and the splits of boosted trees. Each
family of models is tuned and tried on them, on the search's folds. The best wins after a charge for
every feature, and for every family but the linear one.
"""

import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import lars_path

from pymoo_fs.models.names import named_model
from pymoo_fs.models.rule import DecisionRule, bare
from pymoo_fs.models.tunable import Examples, Tunable
from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.scoring import Scorer
from pymoo_fs.scoring.predictor import CrossValidation
from pymoo_fs.scoring.ruled import FoldRule
from pymoo_fs.scoring.target import Predictions
from pymoo_fs.scoring.threads import one_native_thread
from pymoo_fs.selection.model import Recipe
from pymoo_fs.selection.picking import Pick

_PENALTIES = (0.01, 0.1, 10.0)  # of the linear model, besides its usual 1
_SCREENED, _LONGEST_PATH = 300, 60  # columns
_GAIN_SHARES = (0.75, 0.9, 0.97)


class Tried(NamedTuple):
    """A model's error and mean loss on a subset, and how far the subset was fitted to the folds."""

    pick: Pick
    loss: float
    origin: str


class ModelChoice:
    """Tries the families on subsets of a problem whose estimator is the linear model."""

    def __init__(self, problem: FeatureSelectionProblem) -> None:
        self.problem, self.space, self.target = problem, problem.space, problem.target
        self.tried: list[Tried] = []
        self._splits = list(problem.folds)
        self._rule = FoldRule(problem.estimator, problem.target, problem.folds) if bare(problem.estimator) is not problem.estimator else None

    def _recipe(self, model: BaseEstimator, name: str) -> Recipe:
        usual = self.problem.estimator
        estimator = model if bare(usual) is usual else DecisionRule(model, usual.power)
        return Recipe.of(self.problem, name)._replace(estimator=estimator)

    def try_linear(self, subsets: dict[str, np.ndarray]) -> None:
        problem, masks = self.problem, np.array(list(subsets.values()))
        for penalty in (1.0, *_PENALTIES):
            setting = {"C": 1 / penalty} if self.target.n_classes else {"alpha": penalty**1.5}
            recipe = self._recipe(clone(bare(problem.estimator)).set_params(**setting), "linear")
            trial = CrossValidation(recipe.estimator, problem.matrix, self.target, problem.folds, problem.seed)
            scores = Scorer(trial, problem.owners, problem.scorer.metric, problem.scorer.n_jobs).scores(masks, True)
            for origin, mask, (error, loss) in zip(subsets, masks, scores.tolist(), strict=True):
                self.tried.append(Tried(Pick(mask, error, recipe), loss, origin))

    def try_tunable(self, model: Tunable, name: str, origin: str, mask: np.ndarray) -> Tunable:
        """Returns the model with its parameters set."""
        target, metric = self.target, self.problem.scorer.metric
        X = self.problem.matrix[:, mask[self.problem.owners]]
        with one_native_thread():
            model, outputs = model.tuned(Examples.of(X, target.values, target.n_classes, target.weights), self._splits)
        predicted = Predictions(outputs.T)
        if target.n_classes:
            proba = softmax(outputs, axis=1)[None]
            predicted = Predictions(proba.argmax(axis=2), proba, proba)
            predicted = self._rule(predicted) if self._rule and "predict" in metric.methods else predicted
        loss = predicted.losses(target.values[self.problem.folds.rows])[0] @ metric.row_weights
        error = float(metric.rounded(metric.errors(predicted))[0])
        self.tried.append(Tried(Pick(mask, error, self._recipe(model, name)), float(loss), origin))
        return model

    def _new(self, name: str) -> Tunable:
        return named_model(name, self.target.task).set_params(random_state=self.problem.seed)

    def try_all(self, found: dict[str, np.ndarray]) -> None:
        """Try the searches' subsets, by the name of their model, and more of its own."""
        space, problem = self.space, self.problem
        union = np.any(list(found.values()), axis=0)
        subsets = found | {"union": union}
        screened = np.isin(np.arange(len(space)), problem.rankings()["f_score"][:_SCREENED]) | union
        path = space.prefixes([self._lasso_order(screened)], 1.3, _LONGEST_PATH)
        lasso = {f"lasso {mask.sum()}": mask for mask in path}
        pool = union | path[-1] | np.isin(np.arange(len(space)), problem.rankings()["f_score"][:60])
        gains = self.try_tunable(self._new("boosting"), "boosting", "pool", pool).gains_
        self.tried.pop()
        gains = np.bincount(problem.owners[pool[problem.owners]], gains, len(space))
        order = np.argsort(-gains, kind="stable")
        for share in _GAIN_SHARES:
            size = np.searchsorted(gains[order].cumsum(), share * gains.sum()) + 1
            subsets[f"trees {share}"] = space.leading(order, size)
        subsets = {o: m for o, m in subsets.items() if space.allows(m[None])[0]}
        self.try_linear(subsets | lasso)
        kernel = self._new("kernel-ridge")
        for origin, mask in subsets.items():
            self.try_tunable(self._new("boosting"), "boosting", origin, mask)
            self.try_tunable(kernel, "kernel-ridge", origin, mask)

    def _lasso_order(self, screened: np.ndarray) -> np.ndarray:
        """The features as they enter the lasso's path; with several classes, as they enter any."""
        problem, target = self.problem, self.target
        columns = np.flatnonzero(screened[problem.owners])
        X = problem.matrix[:, columns]
        X = (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
        Y = Examples.of(X, target.values, target.n_classes, None).Y[:, int(target.n_classes == 2) :]
        entries = np.zeros(len(columns))
        with warnings.catch_warnings(action="ignore"), one_native_thread():  # of collinear columns
            for y in (Y - Y.mean(axis=0)).T:
                penalties, _, path = lars_path(X, y, Gram="auto", max_iter=_LONGEST_PATH // Y.shape[1] + 10, method="lasso")
                entries = np.maximum(entries, ((path != 0) * penalties).max(axis=1))
        order = problem.owners[columns[np.argsort(-entries, kind="stable")]]
        return pd.unique(np.r_[order, problem.rankings()["f_score"]])
