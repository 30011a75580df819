"""The selector's search: from prepared rows to a front and its picks."""

import copy
import warnings
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from pymoo.core.result import Result
from pymoo.core.termination import TerminateIfAny, Termination
from pymoo.termination import get_termination
from pymoo.termination.default import DefaultTermination
from pymoo.util.misc import termination_from_tuple

from pymoo_fs.algorithms import Exhaustive, Guided, Search, get_algorithm
from pymoo_fs.algorithms.core.adapter import as_search
from pymoo_fs.algorithms.core.budget import Limits, limits_of
from pymoo_fs.messages import InterruptedNotice, Notice, ParameterError
from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.problems.task import Model
from pymoo_fs.selection.default_pick import Consensus, default_pick
from pymoo_fs.selection.dependence import Split
from pymoo_fs.selection.model import Recipe
from pymoo_fs.selection.picking import Pick, Picks, stable_subset
from pymoo_fs.selection.preparation import Prepared
from pymoo_fs.selection.progress import watching
from pymoo_fs.storage.checkpoint import Checkpoint
from pymoo_fs.storage.released import last_as_positive

if TYPE_CHECKING:
    from pymoo_fs.selection.selector import ParetoFeatureSelector

N_EVALS = 2000
RESAMPLES, _LEFT_OUT = 11, 0.3  # for the stable pick
_SEARCH_TIME = 0.8  # of max_time; the pick may need the rest
_PASSED_ON = (
    "must_include",
    "min_features",
    "max_features",
    "feature_groups",
    "costs",
    "n_jobs",
    "device",
)


class Searcher:
    """Searches a sample of prepared rows by a selector's settings.

    Attributes:
        n_evals, budget: The subsets that all its searches scored, and the first one.
        interrupted, timed_out: Whether Ctrl-C or the time limit ended one.
    """

    def __init__(self, settings: "ParetoFeatureSelector", prepared: Prepared) -> None:
        self.settings, self.whole = settings, prepared
        positions = prepared.rows.sample(settings.max_rows, prepared.seed)
        rows, self.folds = prepared.rows.take_with_folds(positions, settings.cv, prepared.seed)
        self.sample = replace(prepared, rows=rows)
        self.problem = self.problem_for(settings.estimator)
        self.n_evals = self.budget = 0
        self.interrupted = self.timed_out = False

    def problem_for(self, model: Model) -> FeatureSelectionProblem:
        settings, sample, target = self.settings, self.sample, self.sample.rows.target
        estimator, scale = sample.fitting(model, settings.scale)
        return FeatureSelectionProblem(
            sample.rows.X,
            target.labels,
            estimator=estimator,
            task=target.task,
            scoring=sample.scoring,
            cv=self.folds,
            groups=sample.rows.groups,
            sample_weight=target.weights,
            positive=target.positive_label,
            scale=scale,
            exclude=list(sample.excluded),
            random_state=sample.seed,
            **{name: getattr(settings, name) for name in _PASSED_ON},
        )

    @property
    def checkpoint(self) -> Checkpoint:
        settings = self.settings
        return Checkpoint(settings.checkpoint, self.problem, self.sample.rows.X, settings.scoring)

    def resumed(self) -> "Searcher":
        """The searcher that goes on from the checkpoint.

        A checkpoint of the first release holds scores without decision rules, robust scaling or a
        detected split. It is replayed under those settings.
        """
        if self.checkpoint.is_of_another_problem and (earlier := self._as_first_release()):
            text = "{checkpoint} is from an earlier release, so the fit has that one's defaults."
            warnings.warn(Notice(text), stacklevel=4)
            return earlier.resumed()
        self.checkpoint.resume()
        return self

    def _as_first_release(self) -> "Searcher | None":
        whole, rows = self.whole, self.whole.rows
        if whole.is_plain or "dates" in whole.excluded.values():
            return None
        target = replace(rows.target, positive=last_as_positive(rows.target))
        rows = replace(rows, target=target, groups=whole.given_groups, time=None)
        split = (
            whole.split if whole.split.is_given else Split("rows", "Split as in the checkpoint.")
        )
        earlier = Searcher(
            self.settings, replace(whole, rows=rows, split=split, excluded={}, is_plain=True)
        )
        return None if earlier.checkpoint.is_of_another_problem else earlier

    def search(self) -> tuple[Result, Picks]:
        """Search and pick. Ctrl-C keeps the best so far."""
        is_stable, seconds = self.settings.pick == "stable", self.settings.max_time
        if seconds is not None:
            self._compile()
            seconds *= _SEARCH_TIME / (1 + RESAMPLES * is_stable)
        result, picks = self._search(self.problem, seconds)
        self.budget = self.n_evals
        if is_stable:
            picks.by_rule["stable"] = self._stable_pick(seconds) or picks.by_rule["auto"]
        return result, picks

    def _stable_pick(self, seconds: float | None) -> Pick | None:
        masks: list[np.ndarray] = []
        while len(masks) < RESAMPLES and not self.interrupted:
            kept, _ = self.sample.rows.set_aside(_LEFT_OUT, [self.sample.seed, len(masks)])
            problem = Searcher(self.settings, self.sample.take(kept)).problem
            masks.append(self._search(problem, seconds)[1].by_rule["auto"].mask)
        if self.interrupted:
            return None
        mask = stable_subset(self.problem, masks)
        return Pick(mask, float(self.problem.evaluate(mask)[0]), Recipe.of(self.problem))

    def _compile(self) -> None:
        """A first run compiles the kernels, which must not use up the time of its search."""
        if self.problem.scorer.predictor.is_compiled:
            self.problem.scorer.compute(np.arange(self.problem.n_var) < np.array([[1], [12]]), True)

    def _search(
        self, problem: FeatureSelectionProblem, seconds: float | None
    ) -> tuple[Result, Picks]:
        search, consensus = self._algorithm(problem, seconds), Consensus(problem.n_var)
        problem.watchers.append(consensus)
        callback = self.settings.callback or search.callback
        try:
            with watching(self.settings.verbose, callback) as search.callback:
                result = search.run()
            self.timed_out |= result.exec_time >= search.limits.seconds and search.remaining > 0
            picks = Picks(result, cut_short=False)
            picks.by_rule["auto"] = Pick(*default_pick(result, consensus), Recipe.of(problem))
        except KeyboardInterrupt:
            search.stop()
            if not len(search.ledger.F):
                raise
            self.interrupted, result = True, search.result()
            picks = Picks(result, cut_short=True)
            warnings.warn(
                InterruptedNotice("Interrupted: the selection is the best found so far."),
                stacklevel=4,
            )
        self.n_evals += search.ledger.n_eval
        return result, picks

    def _algorithm(self, problem: FeatureSelectionProblem, seconds: float | None) -> Search:
        settings, given = self.settings, self.settings.algorithm
        search = get_algorithm(given) if isinstance(given, str) else as_search(given)
        if settings.initial is not None and not isinstance(search, Guided):
            raise ParameterError(
                "{initial} needs {algorithm}; the others make their own start", algorithm="guided"
            )
        own = {"patience": settings.patience, "initial": settings.initial}
        options = {name: value for name, value in own.items() if value is not None}
        limits = _own_termination(getattr(given, "termination", None), isinstance(given, Search))
        if settings.n_evals or not limits:
            default = search.default_termination[1] if isinstance(search, Exhaustive) else N_EVALS
            limits.append(get_termination("n_eval", settings.n_evals or default))
        if seconds is not None:
            limits.append(get_termination("time", max(seconds, 1e-6)))
        return search.setup(
            problem, termination=TerminateIfAny(*limits), seed=problem.seed, **options
        )


def _own_termination(given: object, is_ours: bool) -> list[Termination]:
    """The termination that an instance was given; pymoo's algorithms have a default one too."""
    if given is None or isinstance(given, DefaultTermination):
        return []
    termination = copy.deepcopy(termination_from_tuple(given))
    return [termination] if is_ours or limits_of(termination) != Limits() else []
