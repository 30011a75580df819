"""From a table to a `Selection`: a search on all rows, then the assessment, in the time given."""

import math
import signal
import time
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse
from sklearn.base import clone

from pymoo_fs.algorithms import Search
from pymoo_fs.data import DataError, Dataset, Schema, read_rows, read_table
from pymoo_fs.data.schema import Column
from pymoo_fs.messages import InterruptedNotice, Notice, ParameterError, counted, first_of
from pymoo_fs.selection.assessment import Assessment
from pymoo_fs.selection.assessment.nested import Nested, travels
from pymoo_fs.selection.assessment.validation import Cohort, as_cohort, validate
from pymoo_fs.selection.final_model import FinalModel
from pymoo_fs.selection.interrupts import Interrupts
from pymoo_fs.selection.least_rows import check_enough_rows
from pymoo_fs.selection.model import check_rows
from pymoo_fs.selection.outputs import Outputs
from pymoo_fs.selection.preparation import Prepared, prepare
from pymoo_fs.selection.progress import share_done
from pymoo_fs.selection.selection import OWN_ESTIMATOR, FilePath, Selection
from pymoo_fs.selection.selector import ParetoFeatureSelector
from pymoo_fs.selection.settings import Settings, as_option
from pymoo_fs.selection.summary import describe_file, summarise
from pymoo_fs.threads import thread_count

_ASSESSED_PER_SEARCHED = 4  # rows
_REPORT_SECONDS = 1.5
_SHORTEST_SEARCH = 0.05  # seconds
_STOPPERS: dict[int | None, str] = {
    signal.SIGINT: "Ctrl-C",
    signal.SIGTERM: "SIGTERM",
    None: "--max-time",
}


def select_features(
    data: FilePath | pd.DataFrame,
    *,
    out: FilePath | None = None,
    save: FilePath | None = None,
    predictions: FilePath | None = None,
    **options: Any,
) -> Selection:
    """Find a short list of columns that predict a target, and test it on unseen rows.

    It does all that `pymoo-fs select` does, and its messages spell options as that command does.
    After Ctrl-C it returns what is finished.

    Args:
        data: A file or a DataFrame.
        out, save, predictions: Where to write the report, the model and the held-out predictions.
        options: The command's options, such as `target`, `groups`, `drop`, `model` and `evals`.
            `model`, `scoring` and `algorithm` may also be objects, as for the selector.

    Example:
        >>> selection = select_features("examples/patients.csv", target="diagnosis")
        >>> predictions = selection.predict("examples/patients.csv")
    """
    outputs = Outputs(out, save, predictions)
    selection = (job := Job(data, Settings(**options), outputs)).run()
    if (reason := selection.result.partial_reason) is not None:
        warnings.warn(Notice("{}", reason), stacklevel=2)
    outputs.write(selection)
    if job.interrupts.received == signal.SIGTERM:  # it was meant for the whole program
        signal.raise_signal(signal.SIGTERM)
    return selection


class _OutOfTime(Exception):
    """`max_time` ran out in the assessment."""


class Job:
    """One selection from a table. The `outputs` are only checked here, before any long work.

    `on_notice` gets each notice as it comes, and `on_progress` a stage's name and the share done.
    """

    # From `_prepare` on:
    data: Dataset
    file: dict[str, str | None]
    selector: ParetoFeatureSelector
    prepared: Prepared
    cohort: Cohort | None

    def __init__(
        self,
        source: FilePath | pd.DataFrame,
        settings: Settings,
        outputs: Outputs,
        on_notice: Callable[[str], None] = lambda notice: None,
        on_progress: Callable[[str, float], None] = lambda stage, share: None,
        started: float | None = None,
    ) -> None:
        self.source = source.to_pandas() if hasattr(source, "to_pandas") else source
        self.settings, self.outputs = settings, outputs
        self.on_notice, self.on_progress = on_notice, on_progress
        self.started = started or time.monotonic()
        self.interrupts = Interrupts()
        self.notices: list[str] = []
        self.partial: str | None = None
        self._searches = 0  # in one fit
        given = (source, settings.labels, settings.validation)
        self.inputs = tuple(
            Path(p).expanduser().absolute() for p in given if isinstance(p, str | Path)
        )

    def run(self) -> Selection:
        try:
            with self.interrupts.handled(), warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: self._note(message)
                warnings.simplefilter("always", Notice)
                warnings.simplefilter("ignore", InterruptedNotice)  # `partial` says it
                self._check_settings()
                self._prepare()
                with self._folds_under_way() as nested:
                    self._search()
                    held = self._assess(nested) if self.settings.assess else None
                return self._selection(held)
        except ParameterError as error:
            error.spelling = as_option
            raise

    def _note(self, message: Warning | str) -> None:
        text = message.spelled(as_option) if isinstance(message, Notice) else str(message)
        if (text := " ".join(text.splitlines())) not in self.notices:
            self.notices.append(text)
            self.on_notice(text)

    def _seconds_left(self) -> float:
        reserve = _REPORT_SECONDS if self.outputs.out else 0
        return self.started + (self.settings.max_time or math.inf) - reserve - time.monotonic()

    def _check_settings(self) -> None:
        settings, outputs = self.settings, self.outputs
        if settings.max_time is not None and not 0 < settings.max_time < 1e9:
            raise ParameterError("{max_time} must be a number of seconds above 0")
        for name, given in (
            ("validation", settings.validation),
            ("predictions", outputs.predictions),
        ):
            if given is not None and not settings.assess:
                raise ParameterError(f"{{{name}}} needs the assessment; leave out {{no_assess}}")
        if outputs.save is not None and not isinstance(settings.model, str | None):
            raise ParameterError(OWN_ESTIMATOR)
        outputs.check(self.inputs)

    def _prepare(self) -> None:
        settings = self.settings
        self.data = data = read_table(self.source, **settings.for_reader)
        self.file = describe_file(self.source)
        for notice in data.notices:
            self._note(notice)
        clues = [] if data.aside is None else data.aside.columns.tolist()
        self.selector = ParetoFeatureSelector(
            settings.model,
            algorithm=settings.algorithm,
            n_evals=settings.evals,
            pick=settings.pick,
            task=settings.task,
            scoring=settings.scoring,
            positive=settings.positive,
            cv=settings.folds,
            split=settings.split,
            exclude=clues,
            must_include=data.required or None,
            max_features=settings.max_features,
            max_rows=settings.max_rows,
            n_jobs=settings.jobs or -1,
            random_state=settings.seed,
        )
        X = pd.concat([data.X, data.aside], axis=1) if clues else data.X
        self.prepared = prepare(self.selector, X, data.y, data.groups, data.weights, data.time)
        check_enough_rows(self.prepared.rows, settings)
        reasons = {
            X.columns[c]: why for c, why in self.prepared.excluded.items() if c < data.X.shape[1]
        }
        if twins := [
            f"{name!r} ({why})" for name, why in reasons.items() if why.startswith("copy")
        ]:
            self._note(f"Of equal columns only the first can be selected: {first_of(twins, 4)}.")
        if self.outputs.save is not None or settings.validation is not None:
            check_rows(self.prepared.fitting(settings.model, None)[0], len(X))
        self.cohort = None if settings.validation is None else self._read_cohort()

    def _read_cohort(self) -> Cohort:
        data, settings = self.data, self.settings
        assert data.schema is not None
        offered = [name for c, name in enumerate(data.X) if c not in self.prepared.excluded]
        options = {name: getattr(settings, name) for name in ("decimal", "encoding")}
        try:
            new = read_rows(
                settings.validation, data.schema.only([*offered, str(data.y.name)]), **options
            )
        except DataError as error:
            raise DataError(f"In --validation: {error}") from error
        table = new.X[(labelled := new.X[data.y.name].notna())]
        unlabelled = [f"Left out {counted((~labelled).sum(), 'row')} with no label."] * (
            not labelled.all()
        )
        for notice in (*new.notices, *unlabelled):
            self._note(f"In --validation: {notice}")
        subjects = None
        if (name := self.prepared.split.subject) is not None:
            with suppress(DataError):  # without that column, every row counts as a subject
                column = Schema((Column(name, "text"),))
                names = read_rows(settings.validation, column, **options).X[name][labelled]
                subjects = [f"row {i}" if pd.isna(n) else str(n) for i, n in enumerate(names)]
        return as_cohort((table[offered], table[data.y.name], subjects), self.prepared)

    def _nested(self, selector: ParetoFeatureSelector) -> Nested:
        most = _ASSESSED_PER_SEARCHED * self.settings.max_rows
        with warnings.catch_warnings(action="ignore"):
            return Nested(selector, self.prepared, self.settings.folds, most)

    def _folds_under_way(self) -> AbstractContextManager[Nested | None]:
        """The assessment may start beside the search, unless its budget depends on that."""
        settings, selector = self.settings, self.selector
        is_shared = thread_count(selector.n_jobs) > 1 and travels(selector, self.prepared.rows)
        if settings.assess and settings.max_time is None and is_shared:
            with suppress(ValueError):  # `_assess` meets it again, and keeps the selection
                selector.n_jobs = (nested := self._nested(selector)).n_jobs
                return closing(nested)
        return nullcontext()

    def _search(self) -> None:
        settings, selector = self.settings, self.selector
        if settings.max_time is not None:
            # The assessment repeats the search in each fold, and then tests its models.
            shares = settings.folds + 3 if settings.assess else 1.25
            selector.max_time = max(self._seconds_left() / shares, _SHORTEST_SEARCH)

        def watch(search: Search) -> None:
            # A finished search is worth its last steps.
            self.interrupts.are_allowed = search.has_next()
            self._searches += not search.has_next()
            self.on_progress("Searching", share_done(search) if search.has_next() else 1)

        selector.set_params(callback=watch).fit_prepared(
            self.prepared, on_all_rows=self.cohort is not None
        )
        self.interrupts.are_allowed, selector.callback = False, None
        scored = f"{selector.n_evals_:,} subset(s)"
        if selector.interrupted_:
            self.interrupts.received = self.interrupts.received or signal.SIGINT
            self.partial = f"The search was interrupted after {scored}; this is the best so far."
        elif selector.timed_out_:
            self._note(f"--max-time ended the search after {scored}, so a rerun may differ.")

    def _assess(self, nested: Nested | None) -> Assessment | None:
        settings, done = self.settings, 0

        def watch(search: Search) -> None:
            nonlocal done
            if self._seconds_left() <= 0:
                raise _OutOfTime
            done += not search.has_next()
            share = done + search.has_next() * share_done(search)
            self.on_progress("Assessing", share / settings.folds / self._searches)

        # An estimate is of the list only if its searches have the budget that the list had.
        selector = clone(self.selector).set_params(callback=watch, max_time=None)
        if self.selector.timed_out_:
            selector.n_evals = self.selector.budget_
        try:
            if not self.interrupts.received and self._seconds_left() > 0:
                with self.interrupts.allowed(), warnings.catch_warnings(action="ignore"):
                    held = (nested or self._nested(selector)).assessment(
                        partial(self.on_progress, "Assessing")
                    )
                    return (
                        held
                        if self.cohort is None
                        else validate(self.selector, self.prepared, self.cohort, held)
                    )
        except (KeyboardInterrupt, _OutOfTime):
            pass
        except (ValueError, MemoryError) as cause:
            text = cause.spelled(as_option) if isinstance(cause, ParameterError) else str(cause)
            self.partial = f"The assessment failed: {text or 'memory ran out'}."
        stopper = _STOPPERS[self.interrupts.received]
        self.partial = self.partial or f"{stopper} stopped the assessment before it finished."
        return None

    def _selection(self, held: Assessment | None) -> Selection:
        selector, schema = self.selector, self.data.schema
        assert schema is not None
        rows = self.prepared.rows.with_columns(selector.get_support(indices=True))
        if sparse.issparse(rows.X):
            rows = replace(rows, X=pd.DataFrame(rows.X.toarray(), columns=rows.X.labels))
        result = summarise(
            self.data,
            selector,
            rows,
            held,
            self.settings,
            notices=self.notices,
            partial_reason=self.partial,
            file=self.file,
            command=self.settings.command(self.source),
            seconds=round(time.monotonic() - self.started, 2),
        )
        is_named = isinstance(self.settings.model, str | None)
        fit = partial(FinalModel.fit, selector.pick_.recipe, rows, is_named)
        return Selection(result, schema.only(selector.selected_features_), fit, self.inputs)
