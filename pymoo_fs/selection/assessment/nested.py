"""Nested cross-validation of the whole selection."""

import copy
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from inspect import isroutine
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import model_selection as splitters
from sklearn.base import BaseEstimator, clone

from pymoo_fs.kinds import Splitting, TableLike
from pymoo_fs.messages import Notice, ParameterError, SampleNotice, UnseenValueNotice
from pymoo_fs.problems.rows import Rows
from pymoo_fs.problems.splits import DEFAULT_FOLDS, is_count
from pymoo_fs.scoring import Folds
from pymoo_fs.selection import crew
from pymoo_fs.selection.assessment.findings import Fitted, held_out_findings, leaks_among
from pymoo_fs.selection.assessment.held_out import HeldOut
from pymoo_fs.selection.assessment.result import Assessment
from pymoo_fs.selection.assessment.subsets import Predicted, Share, errors_by_size_and_effects
from pymoo_fs.selection.assessment.validation import as_cohort, validate
from pymoo_fs.selection.preparation import Prepared, prepare
from pymoo_fs.selection.selector import ParetoFeatureSelector
from pymoo_fs.threads import one_native_thread, thread_count

MAX_ROWS = 20_000
_MOST_CELLS_TO_SEND = 2**24
_KNOWN_HOMES = {"builtins", "numpy", "sklearn", "pymoo_fs"}

# These take rows or groups at random, as a number of folds does.
_AT_RANDOM = (
    *(
        splitters.LeaveOneOut,
        splitters.LeavePOut,
        splitters.LeaveOneGroupOut,
        splitters.LeavePGroupsOut,
    ),
    *(splitters.ShuffleSplit, splitters.StratifiedShuffleSplit, splitters.GroupShuffleSplit),
    *(splitters.RepeatedKFold, splitters.RepeatedStratifiedKFold),
)


def assess(
    selector: ParetoFeatureSelector,
    X: TableLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    cv: Splitting = DEFAULT_FOLDS,
    *,
    sample_weight: ArrayLike | None = None,
    time: ArrayLike | None = None,
    validation: tuple[Any, ...] | None = None,
    max_rows: int | None = MAX_ROWS,
) -> Assessment:
    """Repeat the selection on each training fold and test its `estimator_` on the rest.

    Imputing, scaling, ranking, searching and picking all happen inside the fold. The selector's
    `random_state` seeds the folds, and its `max_time` holds for each of them.

    Args:
        selector: Its settings are used; it is not changed.
        X, y, groups, sample_weight, time: As for `fit`.
        cv: The outer folds: a count, which splits as the selector does; or a splitter or index
            pairs. At least two.
        validation: A cohort (X, y) or (X, y, groups). The held-out figures are then those of the
            selection from all rows on that cohort, and `internal` has the cross-validated ones.
        max_rows: A longer table is assessed on a stratified sample of whole groups of this size.
    """
    if not isinstance(selector, ParetoFeatureSelector):
        raise ParameterError("{selector} must be a ParetoFeatureSelector, not {!r}", selector)
    if np.iterable(selector.cv):
        raise ParameterError(
            "the selector's {cv} must be a count or a splitter; indices do not nest"
        )
    prepared = prepare(selector, X, y, groups, sample_weight, time, splitter=cv)
    cohort = None if validation is None else as_cohort(validation, prepared)
    with closing(Nested(selector, prepared, cv, max_rows)) as nested:
        internal = nested.assessment()
    if cohort is None:
        return internal
    with each_notice_once():
        fitted = clone(selector).set_params(checkpoint=None).fit_prepared(prepared)
        return validate(fitted, prepared, cohort, internal)


class Nested:
    """`assess` for prepared rows. Helper processes, where they suit, start on the folds at once.

    Attributes:
        n_jobs: The threads that are left for this process meanwhile.
    """

    def __init__(
        self,
        selector: ParetoFeatureSelector,
        prepared: Prepared,
        cv: Splitting,
        max_rows: int | None,
    ) -> None:
        self._positions = positions = prepared.rows.sample(max_rows, prepared.seed, class_floor=10)
        if len(positions) < len(prepared.rows):
            text = "The assessment uses a sample of {:,} rows; {max_rows} changes that."
            warnings.warn(SampleNotice(text, len(positions)), stacklevel=3)
        rows, folds = prepared.rows.take_with_folds(
            positions, _outer(selector.cv, cv), prepared.seed
        )
        if len(folds) < 2:
            raise ParameterError(
                "{cv} must give at least two folds, for an interval and a stability index"
            )
        self._prepared, self._folds = replace(prepared, rows=rows), folds
        helpers = crew.call(selector.n_jobs, len(folds)) if travels(selector, rows) else []
        self.n_jobs = thread_count(selector.n_jobs) // (1 + len(helpers))
        template = clone(selector).set_params(checkpoint=None, n_jobs=self.n_jobs)
        tasks = [partial(_fit, template, self._prepared, train) for train, _ in folds]
        self._crew, self._helpers = crew.Crew(tasks, helpers), helpers

    def close(self) -> None:
        self._crew.close()

    def assessment(self, on_progress: Callable[[float], None] = lambda share: None) -> Assessment:
        with each_notice_once(), one_native_thread() if self.n_jobs == 1 else nullcontext():
            fitted = self._crew.outcomes(on_progress)
            return _assessment(self._prepared, self._folds, self._positions, fitted, self._share)

    def _share(self, tasks: Sequence[Callable[[], Predicted]]) -> list[Predicted]:
        with closing(crew.Crew(tasks, self._helpers)) as working:
            return working.outcomes(lambda share: None)


def travels(selector: ParetoFeatureSelector, rows: Rows) -> bool:
    """Whether a fit is the same in another process: none of the user's code or clocks is in it."""
    model = selector.estimator
    parts = [model, *(model.get_params().values() if isinstance(model, BaseEstimator) else ())]
    homes = {
        (part if isroutine(part) else type(part)).__module__.partition(".")[0]
        for part in (*parts, selector.scoring, selector.cv)
    }
    is_quiet = selector.callback is selector.max_time is None and not selector.verbose
    is_known = selector.algorithm == "guided" and homes <= _KNOWN_HOMES
    return is_quiet and is_known and rows.X.size <= _MOST_CELLS_TO_SEND


def _assessment(
    prepared: Prepared, folds: Folds, positions: np.ndarray, fitted: list[Fitted], share: Share
) -> Assessment:
    rows, fits = prepared.rows, [fold.selector for fold in fitted]
    if rows.time is None and _is_forward(folds):
        rows = replace(rows, time=np.arange(len(rows)))
    # A fold of a few subjects or dates has too little variance of its own for an R².
    folds.are_pooled |= rows.target.classes is None and not (
        rows.groups is None and rows.time is None
    )
    judge = HeldOut(rows, folds, prepared.scoring, fits[0].estimator_[-1])
    found = held_out_findings(judge, fitted, prepared.split, positions)
    by_size, effects = errors_by_size_and_effects(judge, fits, share)
    space, masks = fits[0].picks_.space, np.array([fit.pick_.mask for fit in fits])
    return Assessment(
        **found,
        split=prepared.split,
        search_error=float(np.mean([fit.search_error_ for fit in fits])),
        leaks=leaks_among(rows, space.support(masks.any(axis=0))),
        by_size=by_size,
        models=[fit.model_name_ for fit in fits],
        subsets=[fit.selected_features_ for fit in fits],
        sizes=space.sizes(masks),
        size_label="Features" if space.costs is None else "Cost",
        frequencies=pd.Series(masks.mean(axis=0), space.names).sort_values(
            ascending=False, kind="stable"
        ),
        effects=effects,
        stability=stability(masks),
    )


def _outer(inner: Splitting, cv: Splitting) -> Splitting:
    """A number of outer folds follows the selector's kind of split."""
    if not is_count(cv) or is_count(inner) or isinstance(inner, _AT_RANDOM):
        return cv
    outer: Any = copy.copy(inner)
    if hasattr(outer, "n_splits"):
        outer.n_splits = cv or DEFAULT_FOLDS
    return outer


def _is_forward(folds: Folds) -> bool:
    return all(train.max() < test.min() for train, test in folds)


def _fit(template: ParetoFeatureSelector, prepared: Prepared, train: np.ndarray) -> Fitted:
    selector, training = clone(template), prepared.take(train)
    if selector.fit_prepared(training).interrupted_:
        raise KeyboardInterrupt
    return Fitted.of(selector, training)


@contextmanager
def each_notice_once() -> Iterator[None]:
    """Give a block's warnings once, and not for every fold. A fold is bound to lack levels."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore", UnseenValueNotice)
        yield
    kinds = {
        (w.category, w.message.args[0] if isinstance(w.message, Notice) else w.lineno): w
        for w in caught
    }
    for warning in kinds.values():
        warnings.warn(warning.message, stacklevel=4)


def stability(masks: np.ndarray) -> float:
    """The index of Nogueira, Sechidis and Brown (JMLR 18, 2018) for some selections."""
    shares, share = masks.mean(axis=0), masks.mean()
    variance = np.mean(shares * (1 - shares)) * len(masks) / (len(masks) - 1)
    return float(1 - variance / (share * (1 - share))) if variance else 1.0
