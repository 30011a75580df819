"""The work of `pymoo-fs select`: a search on all rows, then the assessment, in the time given."""

import math
import time
import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from pymoo_fs.cli import console
from pymoo_fs.cli.select_brake import Brake
from pymoo_fs.cli.select_models import choose_model
from pymoo_fs.cli.select_options import Model, SelectOptions, in_command_terms
from pymoo_fs.data import Dataset
from pymoo_fs.selection.assessment import Assessment, assess
from pymoo_fs.selection.progress import share_done
from pymoo_fs.selection.sampling import Rows
from pymoo_fs.selection.selector import ParetoFeatureSelector, default_scoring

_LEAST_TO_SEARCH, _LEAST_TO_ASSESS = 10, 20  # rows
_ASSESSED_PER_SEARCHED = 4  # rows
_REPORT_SECONDS = 1.5
_SHORTEST_SEARCH = 0.05  # seconds


class Run:
    """Selects from a table as the options say.

    Attributes:
        selector: Fitted, after `carry_out`.
        assessment: None if it was not asked for or did not finish.
        partial: A sentence on what is unfinished, if anything is.
        notices: The reader's and the search's.
    """

    def __init__(self, data: Dataset, options: SelectOptions, started: float) -> None:
        self.data, self.options, self.started = data, options, started
        self.notices = list(data.notices)
        self.assessment: Assessment | None = None
        self.partial: str | None = None
        self.brake = Brake()
        self._is_timed_out = False
        self._bar = console.progress_bar()

    def carry_out(self) -> None:
        try:
            with self.brake.listening(), warnings.catch_warnings():
                warnings.showwarning = lambda text, *_, **__: self._note(in_command_terms(text))
                warnings.filterwarnings("ignore", "Interrupted")  # `partial` says it
                self._search()
                if self.options.assess:
                    self._assess()
        except ValueError as cause:
            raise ValueError(in_command_terms(cause)) from cause
        except KeyboardInterrupt:
            console.err.print("Interrupted before there was a result.")
            raise
        finally:
            if self._bar.live.is_started:
                self._bar.stop()

    def _note(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)
            console.note(notice)

    def _seconds_left(self) -> float | None:
        if self.options.max_time is None:
            return None
        reserve = _REPORT_SECONDS if self.options.out else 0
        return self.started + self.options.max_time - reserve - time.monotonic()

    def _search(self) -> None:
        data, options = self.data, self.options
        rows = Rows.checked(data.X, data.y, data.groups, options.folds, options.task, None)
        _check_size(rows, options)
        self.target, self.model = rows.target, choose_model(options.model, rows.target.task)
        self.selector = ParetoFeatureSelector(
            self.model.estimator,
            algorithm=options.algorithm,
            n_evals=options.evals,
            task=rows.target.task,
            scoring=options.scoring or default_scoring(rows.target),
            cv=options.folds,
            scale=self.model.scale,
            must_include=data.required or None,
            max_features=options.max_features,
            max_rows=None,
            n_jobs=options.jobs or -1,
            random_state=options.seed,
        )
        if options.model == Model.FOREST and not (options.evals or options.max_time):
            console.note("A forest is fitted anew for every subset. --max-time bounds the wait.")
        if (left := self._seconds_left()) is not None:
            # The assessment repeats the search in each fold, and then tests its models.
            shares = options.folds + 3 if options.assess else 1.25
            self.selector.max_time = max(left / shares, _SHORTEST_SEARCH)

        # Given all rows, the selector would end by fitting a model on them that nobody uses.
        self._searched = sample = rows.sample(options.max_rows, options.seed)
        if sample is not rows:
            self._note(
                f"The search uses a sample of {len(sample.X):,} rows. --max-rows changes that."
            )
        task = self._bar.add_task("Searching", total=1)

        def watch(search: Any) -> None:
            self._bar.start()  # not before the options have been checked
            self.brake.is_armed = search.has_next()  # a finished search is worth its last steps
            self._is_timed_out = time.time() - search.start_time >= search.limits.seconds
            self._bar.update(task, completed=share_done(search) if search.has_next() else 1)

        self.selector.set_params(callback=watch)
        self.selector.fit(sample.X, sample.target.labels, sample.groups)
        self.brake.is_armed = False
        scored = f"{self.selector.n_evals_:,} subset(s)"
        if self.selector.interrupted_:
            self.brake.is_pressed = True
            self.partial = f"The search was interrupted after {scored}; this is the best so far."
        elif self._is_timed_out:
            self._note(f"--max-time ended the search after {scored}, so a rerun may differ.")

    def _assess(self) -> None:
        options, left = self.options, self._seconds_left()
        if not self.brake.is_pressed and (left is None or left > 0):
            try:
                with self.brake.armed(left), warnings.catch_warnings(action="ignore"):
                    self.assessment = assess(
                        self._fold_selector(),
                        self.data.X,
                        self.target.labels,
                        self.data.groups,
                        options.folds,
                        max_rows=_ASSESSED_PER_SEARCHED * options.max_rows,
                    )
            except KeyboardInterrupt:
                pass
            except ValueError as cause:
                self.partial = f"The assessment failed: {in_command_terms(cause)}."
        if self.assessment is None and self.partial is None:
            stopper = "Ctrl-C" if self.brake.is_pressed else "--max-time"
            self.partial = f"{stopper} stopped the assessment before it finished."

    def _fold_selector(self) -> ParetoFeatureSelector:
        folds, done = self.options.folds, 0
        task = self._bar.add_task("Assessing", total=folds)

        def watch(search: Any) -> None:
            nonlocal done
            done += not search.has_next()
            self._bar.update(task, completed=done + search.has_next() * share_done(search))

        selector = clone(self.selector).set_params(callback=watch, max_rows=self.options.max_rows)
        if (left := self._seconds_left()) is not None:
            share = (0.8 * left - self._testing_seconds()) / folds
            selector.max_time = max(min(share, selector.max_time), _SHORTEST_SEARCH)
        return selector

    def _testing_seconds(self) -> float:
        """About what the assessment needs beside its searches: in each fold, a model per size."""
        start, (X, target, *_) = time.monotonic(), self._searched
        clone(self.selector.estimator_).fit(X, target.labels).predict(X)
        growth = min(len(self.data.X) / len(X), _ASSESSED_PER_SEARCHED)
        models = self.options.folds * (min(2 * len(self.selector.front_), 20) + 3)
        return (time.monotonic() - start) * growth * models


def _check_size(rows: Rows, options: SelectOptions) -> None:
    """Refuse a table whose folds would be too small to search in."""
    count, folds = len(rows.X), options.folds
    unit_of = np.arange(count) if rows.groups is None else pd.factorize(rows.groups)[0]
    units = int(unit_of.max()) + 1
    found = f"{count:,} rows" + ("" if rows.groups is None else f" in {units:,} group(s)")
    if count < _LEAST_TO_SEARCH:
        raise ValueError(f"The table has only {found}; a search needs {_LEAST_TO_SEARCH} rows.")
    if units < folds:
        raise ValueError(f"The table has only {found}, too few for {folds} folds. Lower --folds.")
    if not options.assess:
        return
    if count < _LEAST_TO_ASSESS:
        cause = f"it has {found}, and needs {_LEAST_TO_ASSESS} rows"
    elif units - math.ceil(units / folds) < folds:
        cause = f"it has {found}, too few for --folds {folds} inside each of {folds} folds"
    elif rows.target.classes is not None and _is_nearly_one_class(rows.target.values, unit_of):
        unit = "row" if rows.groups is None else "group"
        cause = f"without one {unit}, only one class is left"
    else:
        return
    raise ValueError(
        f"The table is too small to hold rows out from the search: {cause}. "
        "--no-assess selects without estimating the error."
    )


def _is_nearly_one_class(classes: np.ndarray, unit_of: np.ndarray) -> bool:
    spread = pd.Series(unit_of).groupby(classes).agg(["min", "max"])
    confined = spread["min"][spread["min"] == spread["max"]]
    return bool((len(spread) - confined.value_counts() < 2).any())
