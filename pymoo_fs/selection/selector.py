"""The scikit-learn feature selector."""

import time
import warnings
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pymoo.core.algorithm import Algorithm
from pymoo.core.termination import TerminateIfAny
from pymoo.termination import get_termination
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted, validate_data

from pymoo_fs.algorithms import Exhaustive, Guided, Search, get_algorithm
from pymoo_fs.algorithms.adapter import as_search
from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.problems.inputs import as_seed
from pymoo_fs.scoring import Target
from pymoo_fs.selection.cautious import Consensus
from pymoo_fs.selection.checkpoint import Checkpoint
from pymoo_fs.selection.fingerprint import fingerprint
from pymoo_fs.selection.model import Recipe
from pymoo_fs.selection.picking import Choices, check_pick
from pymoo_fs.selection.progress import watching
from pymoo_fs.selection.sampling import Rows

N_EVALS = 2000
_SEARCH_TIME = 0.8  # of max_time; the pick may need the rest
_MAJORITY = 0.75  # above this share of one class, accuracy rewards predicting it alone
_PASSED_ON = (
    *("estimator", "scale", "must_include", "min_features", "max_features"),
    *("feature_groups", "costs", "n_jobs", "device"),
)


def default_scoring(target: Target) -> str:
    if target.classes is None:
        return "r2"
    is_imbalanced = np.bincount(target.values).max() > _MAJORITY * len(target.values)
    return "balanced_accuracy" if is_imbalanced else "accuracy"


class ParetoFeatureSelector(SelectorMixin, BaseEstimator):
    """Searches for the front of error against size, and picks a subset meant for new data.

    Its errors are search scores. `assess` estimates the error on new rows.

    Args:
        estimator, task, cv, scale, must_include, min_features, max_features, feature_groups,
            costs, n_jobs, device, random_state: As in `FeatureSelectionProblem`.
        scoring: None is accuracy; balanced accuracy if one class has over 75% of the rows; or R2.
        algorithm: A registered name, or an instance of this package's or pymoo's algorithms.
        n_evals: The subsets to score. None is 2,000, or all of them for "exhaustive".
        max_time: The seconds that searching and picking may take.
        patience: Stop after this many generations in which the front did not change.
        pick: "auto", "min_error", "one_se", "weighted", or a number of features.
        initial: A subset for "guided" to start from: names, positions or a mask.
        max_rows: A longer table is searched on a stratified sample of whole groups of this size.
        checkpoint: A file for the scores. The same fit resumes from it after a crash.
        callback: Called with the running algorithm after each generation.
        verbose: Whether to show a progress bar.

    Attributes:
        front_: The front: size, search_error and features, smallest first.
        selected_features_: The names of the picked features; a feature group has one name.
        search_error_: The search score of the pick.
        estimator_: A pipeline fitted on all rows: select, impute, encode, scale, model.
        task_, scoring_: What was used.
        n_evals_, n_rows_searched_: How many subsets the search scored, and on how many rows.
        interrupted_: Whether Ctrl-C ended the search.

    Example:
        >>> from sklearn.datasets import load_wine
        >>> selector = ParetoFeatureSelector(max_features=3).fit(*load_wine(return_X_y=True))
    """

    __metadata_request__fit: ClassVar = {"groups": True}
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "algorithm": [str, Algorithm],
        "n_evals": [Interval(Integral, 1, None, closed="left"), None],
        "max_time": [Interval(Real, 0, None, closed="neither"), None],
        "callback": [callable, None],
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        algorithm: str | Algorithm = "guided",
        n_evals: int | None = None,
        max_time: float | None = None,
        patience: int | None = None,
        pick: str | int = "auto",
        initial: Any = None,
        task: str = "auto",
        scoring: Any = None,
        cv: Any = 5,
        scale: str | None = "minmax",
        must_include: Any = None,
        min_features: int = 1,
        max_features: int | None = None,
        feature_groups: Any = None,
        costs: Any = None,
        max_rows: int | None = 5000,
        checkpoint: Any = None,
        callback: Any = None,
        verbose: bool = False,
        n_jobs: int | None = -1,
        device: str = "cpu",
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.algorithm = algorithm
        self.n_evals = n_evals
        self.max_time = max_time
        self.patience = patience
        self.pick = pick
        self.initial = initial
        self.task = task
        self.scoring = scoring
        self.cv = cv
        self.scale = scale
        self.must_include = must_include
        self.min_features = min_features
        self.max_features = max_features
        self.feature_groups = feature_groups
        self.costs = costs
        self.max_rows = max_rows
        self.checkpoint = checkpoint
        self.callback = callback
        self.verbose = verbose
        self.n_jobs = n_jobs
        self.device = device
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Search, pick and fit `estimator_`. Ctrl-C ends the search and keeps its best so far."""
        self._validate_params()
        deadline = time.time() + _SEARCH_TIME * (self.max_time or np.inf)
        check_pick(self.pick)
        rows = Rows.checked(X, y, groups, self.cv, self.task, self.estimator)
        validate_data(self, rows.X, skip_check_array=True)
        problem = self._problem(rows)
        result, self._choices = self._search(problem, deadline)

        self.task_, self.scoring_ = problem.task, problem.scoring
        self.n_evals_, self.n_rows_searched_ = result.algorithm.ledger.n_eval, problem.folds.n_rows
        self._space, self._recipe = problem.space, Recipe.of(problem)
        sizes = problem.space.sizes(result.X)
        features = [problem.feature_names[mask].tolist() for mask in result.X]
        self.front_ = pd.DataFrame(
            {"size": sizes, "search_error": result.F[:, 0], "features": features}
        )
        return self._adopt(rows)

    def repick(self, pick: str | int, X: Any, y: Any) -> Self:
        """Pick by another rule without searching again, and fit `estimator_` on the same data."""
        check_is_fitted(self)
        check_pick(pick)
        rows = Rows.checked(X, y, None, self.cv, self.task_, self.estimator)
        validate_data(self, rows.X, skip_check_array=True, reset=False)
        self._choices.choose(pick)  # refuse a size that is not there before anything changes
        self.pick = pick
        return self._adopt(rows)

    def _problem(self, rows: Rows) -> FeatureSelectionProblem:
        seed = as_seed(self.random_state)
        sample = rows.sample(self.max_rows, seed)
        if sample is not rows:
            warnings.warn(
                f"The search runs on a sample of about {self.max_rows:,} rows; set max_rows to "
                "change that. The final model is fitted on all rows.",
                stacklevel=3,
            )
        problem = FeatureSelectionProblem(
            sample.X,
            sample.target.labels,
            task=rows.target.task,
            scoring=self.scoring or default_scoring(rows.target),
            cv=sample.cv,
            groups=sample.groups,
            random_state=seed,
            **{name: getattr(self, name) for name in _PASSED_ON},
        )
        if self.checkpoint is not None:
            model = [type(problem.estimator).__name__, problem.estimator.get_params(deep=False)]
            settings = [self.scale, self.scoring, problem.scoring, model, seed]
            data = [sample.X, sample.target.labels, list(problem.folds), problem.space.feature_of]
            problem.watchers.append(
                Checkpoint(self.checkpoint, problem, fingerprint([settings, data]))
            )
        return problem

    def _algorithm(self, problem: FeatureSelectionProblem, deadline: float) -> Search:
        named = self.algorithm
        search = get_algorithm(named) if isinstance(named, str) else as_search(named)
        if self.initial is not None and not isinstance(search, Guided):
            raise ValueError("initial needs algorithm='guided'; the others make their own start")
        own = {"patience": self.patience, "initial": self.initial}
        options = {name: value for name, value in own.items() if value is not None}
        default = search.default_termination[1] if isinstance(search, Exhaustive) else N_EVALS
        limits = [get_termination("n_eval", self.n_evals or default)]
        if self.max_time is not None:
            limits.append(get_termination("time", max(deadline - time.time(), 1e-6)))

        termination = TerminateIfAny(*limits)
        return search.setup(problem, termination=termination, seed=problem.seed, **options)

    def _search(self, problem: FeatureSelectionProblem, deadline: float) -> tuple[Any, Choices]:
        search, consensus = self._algorithm(problem, deadline), Consensus(problem.n_var)
        problem.watchers.append(consensus)
        self.interrupted_ = False
        try:
            with watching(self.verbose, self.callback or search.callback) as search.callback:
                result = search.run()
            return result, Choices(result, consensus, cut_short=False)
        except KeyboardInterrupt:
            search.stop()
            if not len(search.ledger.F):
                raise
        self.interrupted_, result = True, search.result()
        warnings.warn("Interrupted: the selection is the best found so far.", stacklevel=3)
        return result, Choices(result, consensus, cut_short=True)

    def _adopt(self, rows: Rows) -> Self:
        self._mask, self.search_error_ = self._choices.choose(self.pick)
        self.selected_features_ = self._space.names[self._mask].tolist()
        self.support_ = self._mask[self._space.feature_of]
        self.estimator_ = self._recipe.fit(rows.X, rows.target.labels, self.support_)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimator_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        if tags.transformer_tags:
            tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
