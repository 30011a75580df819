"""Feature selection as a pymoo problem."""

import copy
import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem

from pymoo_fs.kinds import ColumnGroups, Columns, Costs, Seed, Splitting, Table, TableLike
from pymoo_fs.messages import LoneClassNotice, ParameterError
from pymoo_fs.problems.encoder import Encoded, TableEncoder, empty_columns, encoder_for
from pymoo_fs.problems.inputs import Names, as_seed
from pymoo_fs.problems.rankings import rank_features
from pymoo_fs.problems.rows import Rows
from pymoo_fs.problems.space import SubsetSpace
from pymoo_fs.problems.task import Model, as_estimator
from pymoo_fs.scoring import Scorer, Target, take
from pymoo_fs.scoring.metric import Metric, Scoring, named_positive
from pymoo_fs.scoring.predictor import CrossValidation

_MOST_BITS = 2**21  # of a mask, beyond which a sparse matrix's empty columns get none


class FeatureSelectionProblem(Problem):
    """Minimise a subset's cross-validated error and its size. A solution is a boolean mask.

    The error is a search score: the search optimises it, so it is no estimate of accuracy on new
    rows. A subset that is empty, breaks a limit or fails to fit is worse than every valid one in
    both objectives.

    Args:
        X: An array, a DataFrame or a sparse matrix. Cells may be missing, and a DataFrame's
            columns may be text or categorical.
        y: Labels of any type, or numbers to predict.
        estimator: A scikit-learn estimator, which is cloned, or a model's name. None is 5-NN.
        task: "classification", "regression", or "auto" to follow the estimator or else `y`.
        scoring: A scikit-learn scorer or its name; None is accuracy, or R2 for regression.
        cv: A fold count, a splitter, or (train, test) index pairs. One pair is a hold-out.
        groups: Each row's subject. No subject is ever on both sides of a split.
        sample_weight: How much each row counts in the score, and in a model that takes weights.
        positive: The class that binary scores are about. None is 1 or True, else the rarer.
        scale: "minmax", "standard", None, or "auto" to suit the model. Under "robust-minmax" and
            "robust-standard", a few wild cells do not decide the scale.
        exclude: Names, positions or a mask of columns that are no features, and have no bit in a
            mask. None excludes the empty ones of a sparse matrix with over 2,097,152 columns.
        must_include: Names or positions of the columns that every subset has.
        min_features, max_features: Bounds on the number of features.
        feature_groups: Lists of columns, or a dict of named lists. Each becomes one feature, with
            one bit in a mask.
        costs: A cost per column, or a dict by name. Total cost then replaces the count.
        size: "count", or "ratio" for the share of all features, or of their cost.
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
        X: TableLike,
        y: ArrayLike,
        *,
        estimator: Model = None,
        task: str = "auto",
        scoring: Scoring = None,
        cv: Splitting = 5,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        positive: object = None,
        scale: str | None = "auto",
        exclude: Columns = None,
        must_include: Columns = None,
        min_features: int = 1,
        max_features: int | None = None,
        feature_groups: ColumnGroups = None,
        costs: Costs = None,
        size: str = "count",
        n_jobs: int | None = -1,
        device: str = "cpu",
        random_state: Seed = 0,
    ) -> None:
        if device != "cpu":
            raise ParameterError("{device} is not available; use 'cpu'", device=device)
        if size not in ("count", "ratio"):
            raise ParameterError("{size} must be 'count' or 'ratio', not {!r}", size)
        if n_jobs is not None and (not isinstance(n_jobs, int | np.integer) or n_jobs == 0):
            raise ParameterError(
                "{n_jobs} must be a count of cores, or -1 for all, not {!r}", n_jobs
            )
        rows = Rows.checked(
            X,
            y,
            groups,
            sample_weight=sample_weight,
            task=task,
            estimator=estimator,
            positive=named_positive(scoring, positive),
        )
        self.seed, self.target, self.groups = as_seed(random_state), rows.target, rows.groups
        self.estimator = as_estimator(estimator, self.target, self.seed)
        self.folds = rows.folds(cv, self.seed)
        limits = must_include, min_features, max_features
        is_vast = exclude is None and rows.X.shape[1] > _MOST_BITS
        empty = empty_columns(rows.X) if is_vast else None
        self.space = SubsetSpace(Names(rows.X), *limits, feature_groups, costs, exclude, empty)
        self.size_unit = self.space.total if size == "ratio" else 1
        offered = self.space.offered
        X = rows.X if len(offered) == rows.X.shape[1] else take(rows.X, columns=offered)
        metric = Metric(scoring, self.estimator, self.target, self.folds)
        self.encoder = encoder_for(self.estimator, X, self.target, scale).fit(X)
        self.matrix, owners, self._n_coded = self.encoder.encoded(
            X, None if metric.function else self.estimator
        )
        self.owners = self.space.owners[owners]
        self.watchers: list[Callable[[np.ndarray, dict[str, Any]], None]] = []  # see each batch
        self.known_rankings: dict[str, np.ndarray] = {}
        setting = self.target, self.folds, self.seed, metric.function, self._n_coded
        trial = CrossValidation(self.estimator, self.matrix, *setting)
        self.scorer = Scorer(trial, self.owners, metric, n_jobs)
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
        return np.array([self.scorer.metric.scale, self.space.total / self.size_unit])

    def support(self, masks: np.ndarray) -> np.ndarray:
        """Masks over the columns of X. They differ only under `feature_groups` and `exclude`."""
        return self.space.support(masks)

    def numbers(self, rows: np.ndarray | slice = slice(None)) -> tuple[Table, np.ndarray]:
        """Rows of the matrix for filters, with no gaps or codes, and the feature of each column."""
        X, owners, _ = Encoded(take(self.matrix, rows), self.owners, self._n_coded).without_codes()
        if isinstance(X, pd.DataFrame) or (isinstance(X, np.ndarray) and np.isnan(X).any()):
            encoder = TableEncoder().fit(X)
            return encoder.transform(X), owners[encoder.owners_]
        return X, owners

    def rankings(self) -> dict[str, np.ndarray]:
        """The features, most promising first, by each of several filters. They cost no budget."""
        if not self.known_rankings:
            X, owners = self.numbers()
            self.known_rankings.update(
                rank_features(X, owners, self.target, self.groups, self.seed)
            )
        return self.known_rankings

    def evaluate(self, X: ArrayLike, *args: Any, **kwargs: Any) -> Any:
        """(error, size) of one mask or of each in a batch.

        `return_values_of=["F", "loss"]` adds each subset's loss on every row of `folds.rows`:
        the Brier score where there are probabilities, else the 0/1 loss or the squared error.
        "mean_loss" is their mean, in which classes weigh equally under a per-class score.
        """
        return super().evaluate(self._as_masks(X), *args, **kwargs)

    def _as_masks(self, X: ArrayLike) -> np.ndarray:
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
        out["F"] = F / (1, self.size_unit)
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
        text = "Classes with one row cannot be predicted in cross-validation: {}"
        warnings.warn(LoneClassNotice(text, rare[:10].tolist()), stacklevel=3)
