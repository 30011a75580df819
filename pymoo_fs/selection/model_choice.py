"""Choosing the subset and the final model together.

The fast searches propose subsets, and so do the lasso's path and the splits of boosted trees. Each
family of models is tuned and tried on them, on the search's folds. The best wins after charges for
every feature, for having been searched for, and for not being linear.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from pymoo_fs.models.names import named_model
from pymoo_fs.models.rule import DecisionRule
from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.scoring.ruled import FoldRule
from pymoo_fs.scoring.target import Predictions
from pymoo_fs.selection.default_pick import breadth
from pymoo_fs.selection.model import Recipe
from pymoo_fs.selection.picking import Pick
from pymoo_fs.selection.proposals import (
    LONGEST_PATH,
    by_weight,
    examples_of,
    lasso_order,
    screened,
    tree_gains,
)
from pymoo_fs.threads import one_native_thread, thread_count, thread_map

# Charges on the logarithm of the loss, each divided by the number of rows:
_PER_FEATURE, _NOT_LINEAR = 1.0, 15.0
_ABOUT_AS_GOOD = 0.04  # the most that not being linear costs, however few the rows
_SEARCHED, _SEARCHED_WITH_ITS_MODEL = 4.0, 4.0  # these two times the breadth of the search
_LOSS_SHARE, _FLOOR = 0.8, 0.02  # the error has the rest; near 0, small gains count little
_GAIN_SHARES = (0.75, 0.97)
_PATH_RATIO = 1.3
_ROWS_TO_PRUNE = 10  # for each feature
_MOST_RISE, _MOST_ERRORS = 0.1, 1.5  # as a share of the loss, and in standard errors
_CLIFF, _LEAST_CLIFF = 4.0, 20.0  # times the rise so far, and a share of the loss times the rows
_TREE_POOL = 60  # features by F-score, besides the proposed ones


class Candidate(NamedTuple):
    pick: Pick
    loss: float
    charge: float = 0.0


def best_of(
    problem: FeatureSelectionProblem, candidates: list[Candidate], per_feature: float = _PER_FEATURE
) -> Pick:
    """The pick with the lowest loss and error, after its charges."""
    space, metric, target = problem.space, problem.scorer.metric, problem.target
    errors, losses, charges = np.array([(c.pick.error, c.loss, c.charge) for c in candidates]).T
    losses /= np.sqrt(2) if target.n_classes else target.values.var()  # to the level of an error
    mixed = _LOSS_SHARE * losses + (1 - _LOSS_SHARE) * np.maximum(errors / metric.scale, 0)
    sizes = space.sizes(np.array([c.pick.mask for c in candidates])) * len(space) / space.total
    merits = np.log(mixed + _FLOOR) + (charges + per_feature * sizes) / metric.effective_rows
    return candidates[np.where(errors < metric.worst, merits, np.inf).argmin()].pick


def scored(
    problem: FeatureSelectionProblem, name: str, masks: np.ndarray, charge: float = 0.0
) -> list[Candidate]:
    """Subsets under the problem's own estimator."""
    recipe, scores = Recipe.of(problem, name), problem.scorer.scores(masks, with_losses=True)
    return [
        Candidate(Pick(m, error, recipe), loss, charge)
        for m, (error, loss) in zip(masks, scores.tolist(), strict=True)
    ]


class ModelChoice:
    """Tries the families of models. The two problems differ only in their estimator."""

    def __init__(self, linear: FeatureSelectionProblem, knn: FeatureSelectionProblem) -> None:
        self.linear, self.knn = linear, knn
        self._rows = linear.scorer.metric.effective_rows
        self._not_linear = min(_NOT_LINEAR, _ABOUT_AS_GOOD * self._rows)
        is_ruled = isinstance(linear.estimator, DecisionRule)
        self._rule = FoldRule(linear.estimator, linear.target, linear.folds) if is_ruled else None

    def for_subset(self, mask: np.ndarray) -> Pick:
        """The best model for one subset."""
        candidates = scored(self.linear, "linear", mask[None])
        candidates += scored(self.knn, "knn", mask[None], self._not_linear)
        return best_of(self.linear, candidates + self._flexible([(mask, 0.0)]))

    def with_subset(self, linear_pick: np.ndarray, knn_pick: np.ndarray) -> Pick:
        """The best subset and model, given what the search under each of the two picked."""
        problem, space = self.linear, self.linear.space
        reach = breadth(space)
        path = space.prefixes([lasso_order(problem)], _PATH_RATIO, LONGEST_PATH)
        gains = tree_gains(
            problem, linear_pick | knn_pick | path[-1] | screened(problem, _TREE_POOL)
        )
        order = by_weight(gains)
        sizes = 1 + np.searchsorted(gains[order].cumsum(), np.multiply(_GAIN_SHARES, gains.sum()))
        subsets = [(space.leading(order, size), 0.0) for size in sizes]
        subsets += [(linear_pick, _SEARCHED * reach), (knn_pick, _SEARCHED * reach)]

        candidates = scored(problem, "linear", path)
        for mask, charge in subsets:
            candidates += scored(problem, "linear", mask[None], charge)
        charge = self._not_linear + (_SEARCHED + _SEARCHED_WITH_ITS_MODEL) * reach
        candidates += scored(self.knn, "knn", knn_pick[None], charge)
        distinct = {mask.tobytes(): (mask, charge) for mask, charge in reversed(subsets)}
        pick = best_of(problem, candidates + self._flexible(list(distinct.values())))
        is_long = problem.folds.n_rows >= _ROWS_TO_PRUNE * problem.n_var
        return self._pruned(pick) if pick.recipe.name == "linear" and is_long else pick

    def _pruned(self, pick: Pick) -> Pick:
        """Drop the features of a linear model that are noise beside the others.

        They go one by one while chance could explain the rise of the loss. But weak features are
        worth having together, so a drop stands only if the next would cost far more, or it is free.
        """
        problem, weights = self.linear, self.linear.scorer.metric.row_weights
        (start,) = problem.scorer.compute(pick.mask[None], with_losses=True)[1]
        kept, risen, level = pick, 0.0, start @ weights
        while True:
            masks = pick.mask & (np.arange(problem.n_var) != np.flatnonzero(pick.mask)[:, None])
            if not len(masks := masks[problem.space.allows(masks)]):
                return pick if _CLIFF * risen <= _MOST_RISE * level else kept
            scores, losses = problem.scorer.compute(masks, with_losses=True)
            rises = losses[best := scores[:, 1].argmin()] - start
            rise = rises @ weights
            if risen <= 0 or rise - risen >= max(_CLIFF * risen, _LEAST_CLIFF * level / self._rows):
                kept = pick
            error = np.linalg.norm((rises - rise) * weights)
            if not rise <= min(_MOST_ERRORS * error, _MOST_RISE * level):
                return kept
            pick, risen = pick._replace(mask=masks[best], error=float(scores[best, 0])), rise

    def _flexible(self, subsets: list[tuple[np.ndarray, float]]) -> list[Candidate]:
        trials = [(name, *subset) for subset in subsets for name in ("kernel-ridge", "boosting")]
        with one_native_thread():
            return thread_map(
                lambda trial: self._tuned(*trial), trials, thread_count(self.linear.scorer.n_jobs)
            )

    def _tuned(self, name: str, mask: np.ndarray, charge: float) -> Candidate:
        problem, metric = self.linear, self.linear.scorer.metric
        model = named_model(name, problem.task).set_params(random_state=problem.seed)
        model, outputs = model.tuned(examples_of(problem, mask), problem.folds)
        predicted = Predictions(outputs.T)
        if problem.target.n_classes:
            proba = softmax(outputs, axis=1)[None]
            predicted = Predictions(proba.argmax(axis=2), proba, np.log(proba + 1e-300))
        if self._rule is not None:
            model = DecisionRule(model, problem.estimator.power)
            predicted = self._rule(predicted) if "predict" in metric.methods else predicted
        loss = predicted.losses(problem.target.values[problem.folds.rows])[0] @ metric.row_weights
        recipe = Recipe.of(problem, name)._replace(estimator=model)
        pick = Pick(mask, metric.error(predicted), recipe)
        return Candidate(pick, float(loss), charge + self._not_linear)
