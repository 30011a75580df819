"""The selector's problems on prepared rows, and single searches of them."""

import copy
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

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
from pymoo_fs.problems.categories import MAX_LEVELS, columns_at
from pymoo_fs.problems.encoder import stays_sparse
from pymoo_fs.problems.inputs import Names
from pymoo_fs.problems.space import SubsetSpace
from pymoo_fs.problems.task import Model
from pymoo_fs.scoring.metric import takes_any_predictions
from pymoo_fs.selection.default_pick import Consensus, default_pick
from pymoo_fs.selection.dependence import Split
from pymoo_fs.selection.model import Recipe
from pymoo_fs.selection.picking import Pick, Picks
from pymoo_fs.selection.preparation import Prepared
from pymoo_fs.selection.progress import watching
from pymoo_fs.selection.screening import MOST_SEARCHED, weakest
from pymoo_fs.storage.checkpoint import Checkpoint
from pymoo_fs.storage.released import last_as_positive

if TYPE_CHECKING:
    from pymoo_fs.selection.selector import ParetoFeatureSelector

N_EVALS = 2000
_NEIGHBOURS = 5
_SHORT = 100  # features, in the searches of the default
_MOST_LEVEL_CELLS = 2**24  # in the 0/1 columns of categories
_MOST_CLASSES = 200  # for each of which the other models fit their own output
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
        chooses_model: Whether the final model is to be chosen too. `problem` is then k-NN's.
        space: The features before screening, if `problem` has only the best of them.
        model: The model of `problem`.
        n_evals: The subsets that its searches scored.
        budget: The `n_evals` that would repeat them, if a number does.
        inherited: The subsets of a checkpoint whose search cannot be replayed step by step.
        interrupted, timed_out: Whether Ctrl-C or the time limit ended one.
    """

    def __init__(
        self, settings: "ParetoFeatureSelector", prepared: Prepared, screens: bool = True
    ) -> None:
        self.settings, self.whole = settings, prepared
        positions = prepared.rows.sample(settings.max_rows, prepared.seed)
        rows, self.folds = prepared.rows.take_with_folds(positions, settings.cv, prepared.seed)
        self.sample = replace(prepared, rows=rows)
        self.is_left_out = prepared.is_left_out
        self.space: SubsetSpace | None = None
        if screens:
            self._screen()
        is_open = settings.estimator is None and not prepared.is_plain and self._has_fast_models
        self.chooses_model = is_open and self.folds.smallest_train >= _NEIGHBOURS
        self.model = "linear" if is_open and not self.chooses_model else settings.estimator
        self.problem = self.problem_for(self.model, is_short=self.chooses_model)
        self.n_evals = 0
        self.budget: int | None = None
        self.inherited: np.ndarray | None = None
        self.interrupted = self.timed_out = False

    def _screen(self) -> None:
        """Leave out the weakest of very many columns, unless the settings single any out."""
        settings = self.settings
        own = settings.costs, settings.feature_groups, settings.initial
        if self.sample.is_plain or any(given is not None for given in own):
            return
        if np.count_nonzero(~self.is_left_out) > MOST_SEARCHED > 2 * settings.min_features:
            limits = settings.must_include, settings.min_features, settings.max_features
            self.space = SubsetSpace(Names(self.sample.rows.X), *limits, exclude=self.is_left_out)
            free = self.space.offered[~self.space.required]
            self.is_left_out[weakest(self.sample.rows, free)] = True

    @property
    def _has_fast_models(self) -> bool:
        """The linear scorers need a dense matrix of some size, and a score of any predictions."""
        X, scoring = self.sample.rows.X, self.sample.scoring
        words = columns_at(
            X, {c for c, dtype in enumerate(getattr(X, "dtypes", ())) if dtype.kind == "O"}
        )
        levels = sum(
            min(v.nunique(), MAX_LEVELS) for c, v in words.items() if not self.is_left_out[c]
        )
        is_modest = not stays_sparse(X) and levels * X.shape[0] <= _MOST_LEVEL_CELLS
        is_modest &= self.sample.rows.target.n_classes <= _MOST_CLASSES
        return takes_any_predictions(scoring) and is_modest

    def on(self, prepared: Prepared, **changes: Any) -> "Searcher":
        """A searcher of the same features on other rows, or with other settings."""
        settings = copy.copy(self.settings).set_params(**changes)
        return Searcher(settings, replace(prepared, is_empty=self.is_left_out), screens=False)

    def problem_for(self, model: Model, is_short: bool = False) -> FeatureSelectionProblem:
        """The problem under a model. Its subsets may be kept short, if the user set no limit."""
        settings, sample, target = self.settings, self.sample, self.sample.rows.target
        estimator, scale = sample.fitting(model, settings.scale)
        options = {name: getattr(settings, name) for name in _PASSED_ON}
        if is_short and settings.max_features is None and settings.initial is None:
            least = np.asarray(settings.must_include).size, settings.min_features
            options["max_features"] = max(
                _SHORT, 2 * max(least), 0 if isinstance(settings.pick, str) else settings.pick
            )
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
            exclude=self.is_left_out,
            random_state=sample.seed,
            **options,
        )

    @property
    def checkpoint(self) -> Checkpoint:
        settings = self.settings
        assert settings.checkpoint is not None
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
        self.inherited = self.checkpoint.resume()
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

    def run(
        self, search: Search, name: str, pick: Callable[[Result], Pick] | None = None
    ) -> tuple[Result, Picks]:
        """Run a search that is set up, under the model of that name. `pick` makes the default."""
        consensus = self.explore(search)
        result, recipe = search.result(), Recipe.of(search.problem, name)
        try:
            if not self.interrupted:
                picks = Picks(result, name, cut_short=False)
                picks.adopt(
                    pick(result) if pick else Pick(*default_pick(result, consensus), recipe)
                )
                return result, picks
        except KeyboardInterrupt:
            self.note_interrupt()
        return result, Picks(result, name, cut_short=True)

    def explore(self, search: Search, sample: int | None = None) -> Consensus:
        """Run a search to its end or to Ctrl-C. It may be on a `sample` of so many of the rows."""
        problem, settings = search.problem, self.settings
        if search.limits.seconds < np.inf and problem.scorer.predictor.is_compiled:
            # A first run compiles the kernels, which must not use up the time of its search.
            problem.scorer.compute(np.arange(problem.n_var) < np.array([[1], [12]]), True)
        problem.watchers.append(consensus := Consensus(problem.n_var))
        callback = settings.callback or search.callback
        try:
            with watching(settings.verbose, callback, sample) as search.callback:
                seconds = search.run().exec_time
            self.timed_out |= seconds >= search.limits.seconds and search.remaining > 0
        except KeyboardInterrupt:
            search.stop()
            if not len(search.ledger.F):
                raise
            self.note_interrupt()
        self.n_evals += search.ledger.n_eval
        return consensus

    def note_interrupt(self) -> None:
        self.interrupted = True
        warnings.warn(
            InterruptedNotice("Interrupted: the selection is the best found so far."), stacklevel=2
        )

    def algorithm(
        self,
        problem: FeatureSelectionProblem,
        n_evals: int | None,
        seconds: float | None,
        n_searches: int = 1,
        **options: Any,
    ) -> Search:
        """The settings' algorithm, set up. The default budget is for `n_searches` together."""
        settings, given = self.settings, self.settings.algorithm
        search = get_algorithm(given) if isinstance(given, str) else as_search(given)
        if settings.initial is not None and not isinstance(search, Guided):
            raise ParameterError(
                "{initial} needs {algorithm}; the others make their own start", algorithm="guided"
            )
        own = {"patience": settings.patience, "initial": settings.initial}
        if self.inherited is not None and problem is self.problem and isinstance(search, Guided):
            own["initial"] = self.inherited
        options = {name: value for name, value in own.items() if value is not None} | options
        limits = _own_termination(getattr(given, "termination", None), isinstance(given, Search))
        if n_evals or not limits:
            is_exhaustive = isinstance(search, Exhaustive)
            default = search.default_termination[1] if is_exhaustive else N_EVALS // n_searches
            limits.append(get_termination("n_eval", n_evals or default))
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
