"""Nested cross-validation of the whole selection."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone

from pymoo_fs.problems.inputs import as_seed
from pymoo_fs.problems.splits import make_folds
from pymoo_fs.scoring import take
from pymoo_fs.selection.held_out import HeldOut
from pymoo_fs.selection.sampling import Rows
from pymoo_fs.selection.selector import ParetoFeatureSelector, default_scoring

_CURVE_POINTS = 12


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """What to expect of a selection on new rows. Every error but `search_error` is held out.

    Attributes:
        error, interval: The error of the selection's model, and its 95% interval.
        all_features_error: That of the same model with every feature, on the same folds.
        dummy_error: That of predicting the majority class, or the mean.
        search_error: The mean search score of the picks, which flatters them.
        scoring: The score that all these errors come from.
        by_size: size, search_error and held_out_error of the fronts' best subsets up to each size.
        subsets, sizes: The features that each fold picked, and their count or cost.
        frequencies: The share of folds that picked each feature.
        stability: Nogueira's index: 1 if all folds agree, about 0 if they agree only by chance.
        metrics, confusion: For classifiers, metrics by name and counts [true, predicted].
        n_rows: The rows that were used.
    """

    error: float
    interval: tuple[float, float]
    all_features_error: float
    dummy_error: float
    search_error: float
    scoring: str
    by_size: pd.DataFrame
    subsets: list[list[str]]
    sizes: np.ndarray
    size_label: str
    frequencies: pd.Series
    stability: float
    metrics: dict[str, float]
    confusion: pd.DataFrame | None
    n_rows: int

    @property
    def beats_dummy(self) -> bool:
        """Whether the whole interval lies below the dummy's error."""
        return self.interval[1] < self.dummy_error

    def __repr__(self) -> str:
        low, high = self.interval
        lines = [
            f"Score           {self.scoring}",
            f"Held-out error  {self.error:.3g} (95% interval {low:.3g} to {high:.3g})",
            f"All features    {self.all_features_error:.3g}",
            f"Dummy           {self.dummy_error:.3g}",
            f"Search error    {self.search_error:.3g} (optimistic)",
            f"Stability       {self.stability:.2f}, at a mean size of {self.sizes.mean():.3g}",
        ]
        verdict = (
            [] if self.beats_dummy else ["The selection is not clearly better than the dummy."]
        )
        return "\n".join(lines + verdict)


def assess(
    selector: ParetoFeatureSelector,
    X: Any,
    y: Any,
    groups: Any = None,
    cv: Any = 5,
    *,
    max_rows: int | None = 20_000,
) -> Assessment:
    """Repeat the selection on each training fold and test its `estimator_` on the rest.

    Imputing, scaling, ranking, searching and picking all happen inside the fold. The selector's
    `random_state` seeds the folds, and its `max_time` holds for each of them.

    Args:
        selector: Its settings are used; it is not changed.
        X, y, groups: As for `fit`.
        cv: The outer folds, as a count, a splitter or index pairs; at least two.
        max_rows: A longer table is assessed on a stratified sample of whole groups of this size.
    """
    if not isinstance(selector, ParetoFeatureSelector):
        raise ValueError(f"selector must be a ParetoFeatureSelector, not {selector!r}")
    if np.iterable(selector.cv):
        raise ValueError("the selector's cv must be a count or a splitter; indices do not nest")
    seed = as_seed(selector.random_state)
    everything = Rows.checked(X, y, groups, cv, selector.task, selector.estimator)
    X, target, groups, cv = rows = everything.sample(max_rows, seed, class_floor=10)
    if rows is not everything:
        warnings.warn(
            f"The assessment uses a sample of {X.shape[0]:,} rows; its max_rows changes that.",
            stacklevel=2,
        )
    folds = make_folds(cv, target, groups, seed)
    if len(folds) < 2:
        raise ValueError("cv must give at least two folds, for an interval and a stability index")
    scoring = selector.scoring or default_scoring(everything.target)
    fixed = {"task": target.task, "scoring": scoring, "random_state": seed, "checkpoint": None}

    template = clone(selector).set_params(**fixed)
    with warnings.catch_warnings(record=True) as caught:
        fits = [_Fold(clone(template), rows, train) for train, _ in folds]
    for notice in {str(w.message).partition(":")[0]: w.message for w in caught}.values():
        warnings.warn(notice, stacklevel=2)  # once, and not for every fold
    picks = [fit.selector for fit in fits]
    judge = HeldOut(X, target, folds, scoring, picks[0].estimator_[-1])
    models, masks = [pick.estimator_ for pick in picks], np.array([pick._mask for pick in picks])
    error, space = judge.error(models), picks[0]._space
    metrics: dict[str, float] = {}
    confusion = None
    if target.classes is not None:
        metrics, counts = judge.classification(models)
        confusion = pd.DataFrame(counts, target.classes, target.classes)
    return Assessment(
        error=error,
        interval=_interval(error, judge, models),
        all_features_error=judge.error([fit.model(np.ones(len(space), bool)) for fit in fits]),
        dummy_error=judge.dummy_error(),
        search_error=float(np.mean([pick.search_error_ for pick in picks])),
        scoring=judge.metric.name,
        by_size=_by_size(fits, judge.error),
        subsets=[pick.selected_features_ for pick in picks],
        sizes=space.sizes(masks),
        size_label="Features" if space.costs is None else "Cost",
        frequencies=pd.Series(masks.mean(axis=0), space.names).sort_values(
            ascending=False, kind="stable"
        ),
        stability=stability(masks),
        metrics=metrics,
        confusion=confusion,
        n_rows=X.shape[0],
    )


class _Fold:
    """A selection made on one outer training set."""

    def __init__(self, selector: ParetoFeatureSelector, rows: Rows, train: np.ndarray) -> None:
        self._rows, self._train = rows, train
        groups = None if rows.groups is None else rows.groups[train]
        self.selector = selector.fit(*self._data(), groups=groups)
        if selector.interrupted_:
            raise KeyboardInterrupt

    def _data(self) -> tuple[Any, np.ndarray]:
        return take(self._rows.X, self._train), self._rows.target.labels[self._train]

    def model(self, mask: np.ndarray) -> Any:
        return self.selector._recipe.fit(*self._data(), mask[self.selector._space.feature_of])


def _by_size(fits: list[_Fold], held_out_error: Callable[[list[Any]], float]) -> pd.DataFrame:
    fronts = [fit.selector.front_ for fit in fits]
    sizes = np.unique(np.concatenate([front["size"] for front in fronts]))
    sizes = sizes[sizes >= max(front["size"].iloc[0] for front in fronts)]
    spread = np.geomspace(1, len(sizes), 2 * _CURVE_POINTS).round().astype(int) - 1
    points = []
    for size in sizes if len(sizes) <= _CURVE_POINTS else sizes[np.unique(spread)]:
        rows = [front["size"].searchsorted(size, side="right") - 1 for front in fronts]
        pairs = list(zip(fits, rows, strict=True))
        searched = np.mean([fit.selector.front_["search_error"].iloc[row] for fit, row in pairs])
        models = [fit.model(fit.selector._choices.masks[row]) for fit, row in pairs]
        points.append((size, searched, held_out_error(models)))
    return pd.DataFrame(points, columns=["size", "search_error", "held_out_error"])


def _interval(error: float, judge: HeldOut, models: Sequence[Any]) -> tuple[float, float]:
    """Student's interval over the folds, widened for a rate to Wilson's over the rows.

    The first sees groups and the variety of selections. The second holds when the folds agree.
    """
    k, without = len(models), judge.errors_without_each_fold(models)
    margin = stats.t.ppf(0.975, k - 1) * np.sqrt((k - 1) * np.nanvar(without))  # the jackknife
    low, high = error - margin, error + margin
    if judge.metric.is_rate:
        n, z = judge.metric.effective_rows, stats.norm.ppf(0.975)
        centre = (error + z * z / (2 * n)) / (1 + z * z / n)
        margin = z * np.sqrt(error * (1 - error) / n + (z / (2 * n)) ** 2) / (1 + z * z / n)
        low, high = min(low, centre - margin), min(max(high, centre + margin), 1)
    return float(max(low, min(error, 0))), float(high)


def stability(masks: np.ndarray) -> float:
    """The index of Nogueira, Sechidis and Brown (JMLR 18, 2018) for some selections."""
    shares, share = masks.mean(axis=0), masks.mean()
    variance = np.mean(shares * (1 - shares)) * len(masks) / (len(masks) - 1)
    return float(1 - variance / (share * (1 - share))) if variance else 1.0
