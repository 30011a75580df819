"""Feature selection as a pymoo problem."""

import copy
import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from pymoo.core.problem import Problem

from pymoo_fs.problems.encoder import encoder_for
from pymoo_fs.problems.inputs import (
    as_column,
    as_estimator,
    as_seed,
    as_table,
    as_target,
    column_names,
)
from pymoo_fs.problems.rankings import rank_features
from pymoo_fs.problems.space import SubsetSpace
from pymoo_fs.problems.splits import make_folds
from pymoo_fs.scoring import Scorer, Target
from pymoo_fs.scoring.knn import is_plain_knn


class FeatureSelectionProblem(Problem):
    """Minimise a subset's cross-validated error and its size. A solution is a boolean mask.

    The error is a search score: the search optimises it, so it is no estimate of accuracy on new
    rows. A subset that is empty, breaks a limit or fails to fit is worse than every valid one in
    both objectives.

    Args:
        X: An array, a DataFrame or a sparse matrix. Cells may be missing, and a DataFrame's
            columns may be text or categorical.
        y: Labels of any type, or numbers to predict.
        estimator: A scikit-learn estimator; None is 5-NN. It is cloned, never changed.
        task: "classification", "regression", or "auto" to follow the estimator or else `y`.
        scoring: A scikit-learn scorer or its name; None is accuracy, or R2 for regression.
        cv: A fold count, a splitter, or (train, test) index pairs. One pair is a hold-out.
        groups: Each row's subject. No subject is ever on both sides of a split.
        scale: "minmax", "standard" or None.
        must_include: Names or positions of the columns that every subset has.
        min_features, max_features: Bounds on the number of features.
        feature_groups: Lists of columns, or a dict of named lists. Each becomes one feature, with
            one bit in a mask.
        costs: A cost per column, or a dict by name. Total cost then replaces the count.
        n_jobs: Threads or processes to score with; -1 is all that this process may use.
        device: "cpu".
        random_state: Seeds the folds, the order of tied neighbours and the estimator.

    Example:
        >>> from sklearn.datasets import load_wine
        >>> problem = FeatureSelectionProblem(*load_wine(return_X_y=True))
        >>> error, size = problem.evaluate(np.arange(13) < 3)
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        estimator: Any = None,
        task: str = "auto",
        scoring: Any = None,
        cv: Any = 5,
        groups: Any = None,
        scale: str | None = "minmax",
        must_include: Any = None,
        min_features: int = 1,
        max_features: int | None = None,
        feature_groups: Any = None,
        costs: Any = None,
        n_jobs: int | None = -1,
        device: str = "cpu",
        random_state: Any = 0,
    ) -> None:
        if device != "cpu":
            raise ValueError(f"device={device!r} is not available in this version; use 'cpu'")
        if n_jobs is not None and (not isinstance(n_jobs, int | np.integer) or n_jobs == 0):
            raise ValueError(f"n_jobs must be a count of cores, or -1 for all, not {n_jobs!r}")
        X = as_table(X)
        self.seed = as_seed(random_state)
        self.target = as_target(y, X.shape[0], task, estimator)
        self.estimator = as_estimator(estimator, self.target, self.seed)
        self.groups = None if groups is None else as_column(groups, X.shape[0], "groups")
        self.folds = make_folds(cv, self.target, self.groups, self.seed)
        self.space = SubsetSpace(
            column_names(X), must_include, min_features, max_features, feature_groups, costs
        )
        model = None if is_plain_knn(self.estimator) else self.estimator
        self.encoder = encoder_for(model, X, self.target, scale).fit(X)
        self._matrix = self.encoder.transform(X)
        self._owners = self.space.feature_of[self.encoder.owners_]
        self.watchers: list[Callable[[np.ndarray, dict[str, Any]], None]] = []  # see each batch
        self._rankings: dict[str, np.ndarray] = {}
        self.scorer = Scorer(
            self._matrix,
            self._owners,
            self.target,
            self.folds,
            self.estimator,
            scoring,
            n_jobs,
            self.seed,
        )
        _note_single_rows(self.target)
        super().__init__(n_var=len(self.space), n_obj=2, xl=0, xu=1, vtype=bool)

    @property
    def task(self) -> str:
        """ "classification" or "regression"."""
        return self.target.task

    @property
    def scoring(self) -> str:
        """The name of the score behind the error."""
        return self.scorer.metric.name

    @property
    def feature_names(self) -> np.ndarray:
        """The name of each bit of a mask."""
        return self.space.names

    @property
    def objective_scale(self) -> np.ndarray:
        """What divides (error, size) in the indicators and the weighted fitness."""
        return np.array([self.scorer.metric.scale, self.space.total])

    def support(self, masks: np.ndarray) -> np.ndarray:
        """Masks over the columns of X. They differ from `masks` only under `feature_groups`."""
        return np.asarray(masks, bool)[..., self.space.feature_of]

    def rankings(self) -> dict[str, np.ndarray]:
        """The features, most promising first, by each of several filters. They cost no budget."""
        if not self._rankings:
            self._rankings.update(
                rank_features(self._matrix, self._owners, self.target, self.groups, self.seed)
            )
        return self._rankings

    def evaluate(self, X: Any, *args: Any, **kwargs: Any) -> Any:
        """(error, size) of one mask or of each in a batch.

        `return_values_of=["F", "loss"]` adds each subset's loss on every row of `folds.rows`:
        the Brier score where there are probabilities, else the 0/1 loss or the squared error.
        "mean_loss" is their mean, in which classes weigh equally under a per-class score.
        """
        return super().evaluate(self._as_masks(X), *args, **kwargs)

    def _as_masks(self, X: Any) -> np.ndarray:
        masks = np.asarray(X)
        if masks.ndim not in (1, 2) or masks.shape[-1] != self.n_var:
            raise ValueError(f"masks must have {self.n_var} bits each, not the shape {masks.shape}")
        if masks.dtype != bool and not ((masks == 0) | (masks == 1)).all():
            raise ValueError(
                "masks must be binary, but pymoo's default operators make real numbers; use "
                "get_algorithm('nsga2'), or pass sampling=BinaryRandomSampling(), "
                "crossover=TwoPointCrossover() and mutation=BitflipMutation()"
            )
        return masks.astype(bool, copy=False)

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        allowed = self.space.allows(X)
        scores = np.full((len(X), 2), [self.scorer.metric.worst, np.inf])
        if "loss" in out:
            out["loss"] = np.full((len(X), len(self.folds.rows)), np.inf)
        if "loss" in out and allowed.any():
            scores[allowed], out["loss"][allowed] = self.scorer.compute(X[allowed], True)
        else:
            scores[allowed] = self.scorer.scores(X[allowed], "mean_loss" in out)
        if "mean_loss" in out:
            out["mean_loss"] = scores[:, 1]
        F = np.column_stack([scores[:, 0], self.space.sizes(X)])
        F[~self.is_valid(F), 1] = self.space.total + 1
        out["F"] = F
        for watcher in self.watchers:
            watcher(X, out)

    def is_valid(self, F: np.ndarray) -> np.ndarray:
        """Which rows of objectives belong to subsets that were allowed and could be scored."""
        return F[:, 0] < self.scorer.metric.worst

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # pymoo copies the problem for every entry of a history. The data never change.
        return copy.copy(self)

    def __repr__(self) -> str:
        return (
            f"FeatureSelectionProblem({self.folds.n_rows} rows, {self.n_var} features, "
            f"{self.task}, {self.estimator!r}, {self.scoring}, {len(self.folds)} folds)"
        )

    __str__ = __repr__


def _note_single_rows(target: Target) -> None:
    if target.classes is not None and len(rare := target.classes[np.bincount(target.values) == 1]):
        warnings.warn(
            f"Classes with one row cannot be predicted in cross-validation: {rare[:10].tolist()}",
            stacklevel=3,
        )
