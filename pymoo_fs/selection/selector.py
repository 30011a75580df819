"""The scikit-learn feature selector."""

import os
import warnings
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from time import monotonic
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pymoo.core.algorithm import Algorithm
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted, validate_data

from pymoo_fs.algorithms import Search
from pymoo_fs.kinds import ColumnGroups, Columns, Costs, Seed, Splitting, Table, TableLike
from pymoo_fs.messages import ParameterError, SampleNotice, WildCellNotice, counted, first_of
from pymoo_fs.problems.inputs import Names, as_table, column_names
from pymoo_fs.problems.rows import Rows
from pymoo_fs.problems.task import Model
from pymoo_fs.scoring import take
from pymoo_fs.scoring.metric import Scoring
from pymoo_fs.selection.model import check_rows
from pymoo_fs.selection.model_choice import ModelChoice
from pymoo_fs.selection.picking import check_pick
from pymoo_fs.selection.preparation import Prepared, prepare
from pymoo_fs.selection.searching import Searcher
from pymoo_fs.selection.strategies import search


class ParetoFeatureSelector(SelectorMixin, BaseEstimator):
    """Searches for the front of error against size, and picks a subset meant for new data.

    Its errors are search scores. `assess` estimates the error on new rows.

    Args:
        estimator: A scikit-learn estimator or a model's name. None chooses the model too.
        task, positive, cv, scale, must_include, min_features, max_features,
            feature_groups, costs, n_jobs, device, random_state: As in `FeatureSelectionProblem`.
        split: "auto" keeps subjects and copies together and tests forward in time, where the
            table calls for it and `cv` is a count. "rows" says that the rows are independent.
        exclude: Columns that are never selected. They may still show subjects or dates.
        scoring: None is accuracy; balanced accuracy if one class has over 75% of the rows; or R2.
        algorithm: A registered name, or an instance of this package's or pymoo's algorithms.
        n_evals: The subsets to score, in all searches together. None is 2,000, all of them for
            "exhaustive", and a few promising ones for a model without a compiled scorer.
        max_time: The seconds that a fit may take, before its final model.
        patience: Stop after this many generations in which the front did not change.
        pick: "auto", "min_error", "one_se", "weighted", "stable", or a number of features.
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
        task_, scoring_, positive_, model_name_: What was used.
        split_: How rows were held out, and why.
        excluded_: Why a column was no candidate, by name.
        pick_, picks_: The picked mask with its model's recipe, and what other rules would pick.
        n_evals_, n_rows_searched_: How many subsets the search scored, and on how many rows.
        interrupted_, timed_out_: Whether Ctrl-C or `max_time` ended the search.
        budget_: The `n_evals` that would repeat it.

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
        estimator: Model = None,
        *,
        algorithm: str | Algorithm = "guided",
        n_evals: int | None = None,
        max_time: float | None = None,
        patience: int | None = None,
        pick: str | int = "auto",
        initial: Columns = None,
        task: str = "auto",
        scoring: Scoring = None,
        positive: object = None,
        cv: Splitting = 5,
        split: str = "auto",
        scale: str | None = "auto",
        exclude: Columns = None,
        must_include: Columns = None,
        min_features: int = 1,
        max_features: int | None = None,
        feature_groups: ColumnGroups = None,
        costs: Costs = None,
        max_rows: int | None = 5000,
        checkpoint: str | os.PathLike[str] | None = None,
        callback: Callable[[Search], object] | None = None,
        verbose: bool = False,
        n_jobs: int | None = -1,
        device: str = "cpu",
        random_state: Seed = 0,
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
        self.positive = positive
        self.cv = cv
        self.split = split
        self.scale = scale
        self.exclude = exclude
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

    def fit(
        self,
        X: TableLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        time: ArrayLike | None = None,
    ) -> Self:
        """Search, pick and fit `estimator_`. Ctrl-C ends the search and keeps its best so far.

        Args:
            groups: Each row's subject.
            sample_weight: How much each row counts.
            time: Each row's date or order, to test forward in time.
        """
        self._validate_params()
        started = monotonic()
        return self.fit_prepared(prepare(self, X, y, groups, sample_weight, time), started=started)

    def fit_prepared(
        self, prepared: Prepared, on_all_rows: bool = True, started: float | None = None
    ) -> Self:
        """`fit` for prepared rows. `estimator_` may keep to the search's sample."""
        started = started or monotonic()
        self._validate_params()
        check_pick(self.pick)
        self._check_columns(prepared.rows.X, reset=True)
        searcher = Searcher(self, prepared)
        if on_all_rows:
            check_rows(searcher.problem.estimator, len(prepared.rows))
        if len(searcher.sample.rows) < len(prepared.rows):
            text = "The search runs on a sample of about {:,} rows; {max_rows} changes that."
            warnings.warn(SampleNotice(text, self.max_rows), stacklevel=3)
        if self.checkpoint is not None:
            searcher = searcher.resumed()
        prepared, problem = searcher.whole, searcher.problem
        _note_wild_cells(searcher)
        result, self.picks_ = search(searcher, started)
        self.n_evals_, self.budget_ = searcher.n_evals, searcher.budget
        self.interrupted_, self.timed_out_ = searcher.interrupted, searcher.timed_out

        self.task_, self.scoring_ = problem.task, problem.scoring
        self.positive_, self.split_ = problem.target.positive_label, prepared.split
        self.excluded_ = {self._names.at(c): why for c, why in sorted(prepared.excluded.items())}
        self.n_rows_searched_ = problem.folds.n_rows
        self._chooses_model = searcher.chooses_model
        self._is_weighted = problem.target.weights is not None
        sizes = problem.space.sizes(result.X)
        features = [problem.feature_names[mask].tolist() for mask in result.X]
        self.front_ = pd.DataFrame(
            {"size": sizes, "search_error": result.F[:, 0], "features": features}
        )
        return self._adopt(prepared.rows if on_all_rows else searcher.sample.rows)

    def repick(
        self, pick: str | int, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Pick by another rule without searching again, and fit `estimator_` on the same data."""
        check_is_fitted(self)
        check_pick(pick)
        if self._is_weighted and sample_weight is None:
            raise ParameterError("{sample_weight} was given to fit, so give it here too")
        rows = Rows.checked(X, y, sample_weight=sample_weight, task=self.task_)
        self._check_columns(rows.X, reset=False)
        self.picks_.choose(pick)  # refuse a size that is not there before anything changes
        self.pick = pick
        return self._adopt(rows)

    def model_for(self, mask: np.ndarray, prepared: Prepared) -> Pipeline:
        """The model that it would give for another subset, on the rows that it was fitted on."""
        recipe = self.pick_.recipe
        if self._chooses_model and (mask != self.pick_.mask).any():
            searcher = Searcher(self, prepared, screens=False)
            recipe = (
                ModelChoice(searcher.problem_for("linear"), searcher.problem)
                .for_subset(mask)
                .recipe
            )
        return recipe.fit(prepared.rows, self.picks_.space.support(mask))

    def _adopt(self, rows: Rows) -> Self:
        self.pick_, space = self.picks_.choose(self.pick), self.picks_.space
        self.search_error_ = self.pick_.error
        self.selected_features_ = space.names[self.pick_.mask].tolist()
        self.support_ = space.support(self.pick_.mask)
        self.model_name_ = self.pick_.recipe.name
        self.estimator_ = self.pick_.recipe.fit(rows, self.support_)
        return self

    def _check_columns(self, X: Table, reset: bool) -> None:
        """scikit-learn refuses labels of mixed types, and so is shown their names."""
        if isinstance(X, pd.DataFrame) and X.columns.inferred_type.startswith("mixed"):
            X = X.set_axis(column_names(X), axis=1)
        validate_data(self, X, skip_check_array=True, reset=reset)
        if reset:
            self._names = Names(X)

    def transform(self, X: Table) -> Table:
        """The selected columns as they are, unscaled."""
        check_is_fitted(self)
        if not hasattr(X, "columns"):
            return super().transform(X)
        table, columns = as_table(X), self.get_support(indices=True)
        self._check_columns(table, reset=False)
        output = getattr(self, "_sklearn_output_config", {}).get(
            "transform", get_config()["transform_output"]
        )
        if output == "default":
            return take(table, columns=columns).to_numpy()
        if output == "polars" and type(X).__module__.startswith("polars"):
            return X[:, columns.tolist()]
        return take(table, columns=columns).set_axis(self._names[columns], axis=1)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """The names of the selected columns."""
        check_is_fitted(self)
        if input_features is None:
            return self._names[self.support_]
        return super().get_feature_names_out(input_features)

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


def _note_wild_cells(searcher: Searcher) -> None:
    offered = searcher.problem.space.offered
    if wild := searcher.problem.encoder.wild_cells(take(searcher.sample.rows.X, columns=offered)):
        found = [
            f"{counted(len(v), 'cell')} such as {v[0]:g} in {name!r}" for name, v in wild.items()
        ]
        text = "Some cells lie far from the rest, and do not decide their column's scale: {}."
        warnings.warn(WildCellNotice(text, first_of(found, 4)), stacklevel=4)
