"""Held-out errors of other subsets than the picks: the fronts, and the picks less one feature."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from pymoo_fs.scoring.cache import mask_keys
from pymoo_fs.scoring.guesser import Guesser
from pymoo_fs.scoring.target import Predictions
from pymoo_fs.selection.assessment.held_out import HeldOut
from pymoo_fs.selection.selector import ParetoFeatureSelector

_CURVE_POINTS = 12
_FEW_POINTS, _MANY_ROWS = 4, 2000  # each point is a fit in every fold
_QUICK = ("knn", "linear")
_MOST_EFFECTS = 100  # features, those that most folds picked

Predicted = list[Predictions | None]
Share = Callable[[Sequence[Callable[[], Predicted]]], list[Predicted]]  # does tasks, on any cores


def errors_by_size_and_effects(
    judge: HeldOut, fits: Sequence[ParetoFeatureSelector], share: Share
) -> tuple[pd.DataFrame, pd.Series]:
    """The `by_size` and the `effects` of an assessment."""
    is_slow = len(judge.rows) > _MANY_ROWS and not all(f.model_name_ in _QUICK for f in fits)
    fronts = [fit.front_["size"].to_numpy() for fit in fits]
    sizes = _curve_sizes(fronts, _FEW_POINTS if is_slow else _CURVE_POINTS)
    places = [fit.front_["size"].searchsorted(sizes, side="right") - 1 for fit in fits]
    searched = [
        fit.front_["search_error"].to_numpy()[p] for fit, p in zip(fits, places, strict=True)
    ]

    picks = np.array([fit.pick_.mask for fit in fits])
    votes = picks.sum(axis=0)
    features = np.argsort(-votes, kind="stable")[: min(np.count_nonzero(votes), _MOST_EFFECTS)]
    spared = np.arange(len(votes)) == np.r_[-1, features][:, None]  # the first spares none
    masks = [
        np.vstack([fit.picks_.front[p], pick & ~spared])
        for fit, p, pick in zip(fits, places, picks, strict=True)
    ]
    pairs = enumerate(zip(fits, masks, strict=True))
    parts = share([partial(_predict, judge, fold, *pair) for fold, pair in pairs])
    errors = np.array([_error(judge, subset) for subset in zip(*parts, strict=True)])

    curve, (whole, *without) = errors[: len(sizes)], errors[len(sizes) :]
    by_size = pd.DataFrame(
        {"size": sizes, "search_error": np.mean(searched, axis=0), "held_out_error": curve}
    )
    effects = pd.Series(without - whole, fits[0].picks_.space.names[features])
    return by_size, effects.sort_values(ascending=False, kind="stable")


def _curve_sizes(fronts: list[np.ndarray], points: int) -> np.ndarray:
    sizes = np.unique(np.concatenate(fronts))
    sizes = sizes[sizes >= max(front[0] for front in fronts)]
    spread = np.geomspace(1, len(sizes), 2 * points).round().astype(int) - 1
    return sizes if len(sizes) <= points else sizes[np.unique(spread)]


def _predict(judge: HeldOut, fold: int, fit: ParetoFeatureSelector, masks: np.ndarray) -> Predicted:
    """Each mask's predictions by the fold's own model. No feature at all is the dummy."""
    _, first, inverse = np.unique(np.array(mask_keys(masks), object), True, True)
    distinct = masks[first]
    space, split = fit.picks_.space, judge.folds[fold]
    found = fit.pick_.recipe.try_out(judge.rows, split, space, distinct, judge.metric, fit.n_jobs)
    if not distinct[0].any():
        with suppress(AttributeError), warnings.catch_warnings(action="ignore"):
            found[0] = judge.respond(Guesser.of(judge.rows.target.take(split[0])), fold)
    return [found[row] for row in inverse]


def _error(judge: HeldOut, parts: Sequence[Predictions | None]) -> float:
    known = [part for part in parts if part is not None]
    if len(known) < len(parts):
        return np.nan
    return judge.metric.error(Predictions.joined(known))
