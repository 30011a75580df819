"""What is settled once for a table, before any search: the split, the candidates, the score."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator

from pymoo_fs.kinds import TableLike
from pymoo_fs.messages import ParameterError
from pymoo_fs.models.needs import suited_scale
from pymoo_fs.models.rule import with_rule
from pymoo_fs.problems.encoder import empty_columns
from pymoo_fs.problems.inputs import Names, as_seed, column_names, date_columns
from pymoo_fs.problems.rows import Rows
from pymoo_fs.problems.space import SubsetSpace
from pymoo_fs.problems.splits import is_count
from pymoo_fs.problems.task import Model, as_estimator
from pymoo_fs.scoring import Target, take
from pymoo_fs.scoring.metric import Scoring, named_positive
from pymoo_fs.selection.dependence import Split, plan_split
from pymoo_fs.selection.dependence.copies import as_numbers, find_twins

if TYPE_CHECKING:
    from pymoo_fs.selection.selector import ParetoFeatureSelector

_MAJORITY = 0.75  # above this share of one class, accuracy rewards predicting it alone
_TWIN_ROWS = 20_000
_PER_CLASS = ("balanced_accuracy", "recall_macro", "roc_auc", "average_precision")
_F_SCORES = ("f1", "fbeta", "jaccard", "matthews_corrcoef", "cohen_kappa")


@dataclass(frozen=True, eq=False)
class Prepared:
    """Rows that are ready to be searched. A fold of them keeps all that was settled.

    Attributes:
        excluded: Why a column is no candidate, by position.
        given_groups: The user's own groups, for all rows.
        subjects: The names of the subjects, given or found, for all rows.
        is_empty: Columns that are no candidates and go unlisted, as a sparse matrix's empty ones.
        is_plain: Whether models go without a decision rule and without robust scaling.
    """

    rows: Rows
    split: Split
    excluded: dict[int, str]
    scoring: Scoring
    seed: int
    given_groups: np.ndarray | None
    subjects: pd.Series | None
    is_empty: np.ndarray
    is_plain: bool = False

    @property
    def is_left_out(self) -> np.ndarray:
        """Which columns are no candidates. The first release had all."""
        return _with(self.is_empty & (not self.is_plain), self.excluded)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, rows=self.rows.take(rows))

    def fitting(self, model: Model, scale: str | None) -> tuple[BaseEstimator, str | None]:
        """A model with the decision rule that suits the score, and its scaling."""
        target = self.rows.target
        estimator = as_estimator(model, target, self.seed)
        if self.is_plain:
            return estimator, "minmax" if scale == "auto" else scale
        if scale == "auto":
            scale = (suited := suited_scale(estimator)) and f"robust-{suited}"
        return with_rule(estimator, rule_power(self.scoring, target)), scale


def prepare(
    selector: "ParetoFeatureSelector",
    X: TableLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    time: ArrayLike | None = None,
    splitter: object = None,
) -> Prepared:
    """Check a table and settle it by the selector's settings, or by an outer `splitter`."""
    if selector.split not in ("auto", "rows"):
        raise ParameterError("{split} must be 'auto' or 'rows', not {!r}", selector.split)
    if selector.split == "rows" and not (groups is None and time is None):
        raise ParameterError("{split} contradicts {groups} and {time}; give one", split="rows")
    rows = Rows.checked(
        X,
        y,
        groups,
        time=time,
        sample_weight=sample_weight,
        task=selector.task,
        estimator=selector.estimator,
        positive=named_positive(selector.scoring, selector.positive),
    )
    seed, names = as_seed(selector.random_state), Names(rows.X)
    wishes = {name: getattr(selector, name) for name in ("must_include", "feature_groups")}
    space = SubsetSpace(names, **wishes, empty=empty_columns(rows.X))
    is_wanted = space.support(space.required) | space.is_grouped
    given = np.flatnonzero(space.marked(selector.exclude, "exclude"))
    excluded = dict.fromkeys(given.tolist(), "excluded")
    is_empty = ~space.support(np.ones(len(space), bool))
    excluded |= {c: "dates" for c in date_columns(rows.X) if c not in excluded}
    excluded |= {c: "subject" for c in _subject_columns(rows, _name(groups)) if not is_wanted[c]}

    splitter = next((cv for cv in (splitter, selector.cv) if not is_count(cv)), None)
    planned, split, withheld, subjects = plan_split(
        rows,
        ~_with(is_empty, excluded),
        seed,
        look=splitter is None and selector.split == "auto",
        subject=_name(groups),
        time=_name(time),
    )
    if splitter is not None:
        how = type(splitter).__name__ if hasattr(splitter, "split") else "index pairs"
        split = replace(split, kind="splitter", description=f"Split by {how}, as given.")
    if len(excluded | withheld) < len(space.offered):
        excluded |= {c: why for c, why in withheld.items() if not is_wanted[c]}
    if selector.costs is None and selector.initial is None:
        offered = np.flatnonzero(~_with(is_empty, excluded))
        offered = offered[np.argsort(~is_wanted[offered], kind="stable")]
        sample = rows.X if len(rows) <= _TWIN_ROWS else take(rows.X, rows.sample(_TWIN_ROWS, seed))
        is_all = np.array_equal(offered, np.arange(len(names)))
        sample = sample if is_all else take(sample, columns=offered)
        twins = {offered[c]: offered[first] for c, first in find_twins(sample).items()}
        spare = len(offered) - len(twins) >= selector.min_features
        excluded |= {
            c: f"copy of {names.at(t)}" for c, t in twins.items() if spare and not is_wanted[c]
        }
    scoring = selector.scoring or default_scoring(rows.target)
    subjects = subjects if groups is None else pd.Series(np.ravel(groups))
    return Prepared(planned, split, excluded, scoring, seed, rows.groups, subjects, is_empty)


def _with(mask: np.ndarray, columns: Collection[int]) -> np.ndarray:
    mask = mask.copy()
    mask[list(columns)] = True
    return mask


def _name(column: object) -> str | None:
    name = getattr(column, "name", None)
    return None if name is None else str(name)


def _subject_columns(rows: Rows, name: str | None) -> list[int]:
    """The columns of X that are the given groups once more."""
    if sparse.issparse(rows.X) or rows.groups is None:
        return []
    columns, head = np.delete(np.arange(rows.X.shape[1]), list(date_columns(rows.X))), slice(2000)
    numbers, codes = as_numbers(take(rows.X, head, columns)), pd.factorize(rows.groups[head])[0]
    by_subject = numbers[np.unique(codes, return_index=True)[1]]
    is_label = (numbers == by_subject[codes]).all(axis=0) & (by_subject == by_subject.round()).all(
        axis=0
    )
    is_label &= (np.diff(np.sort(by_subject, axis=0), axis=0) != 0).all(axis=0)
    # A few subjects may well all differ in a real feature, such as their age.
    is_sure = (column_names(rows.X)[columns] == name) | (30 <= len(by_subject) <= len(codes) / 2)
    return columns[is_label & is_sure].tolist()


def default_scoring(target: Target) -> str:
    if target.classes is None:
        return "r2"
    totals = np.bincount(target.values, target.weights)
    return "balanced_accuracy" if totals.max() > _MAJORITY * totals.sum() else "accuracy"


def rule_power(scoring: Scoring, target: Target) -> float:
    """How far a decision should favour rare classes under a score; see `DecisionRule`.

    The threshold that maximises an F-score is half of that score (Lipton et al.,
    doi:10.1007/978-3-662-44851-9_15), which lies between the class's share and 1 / 2.
    """
    name = getattr(getattr(scoring, "_score_func", None), "__name__", scoring)
    if target.classes is None or not isinstance(name, str):
        return 0.0
    counts = np.bincount(target.values)
    if counts.max() == counts.min():
        return 0.0
    if name.startswith(_PER_CLASS):
        return 1.0
    is_about_majority = (
        name.removesuffix("_score") in _F_SCORES[:3] and target.positive == counts.argmax()
    )
    is_averaged_by_size = name.endswith(("micro", "weighted"))
    return 0.5 * (name.startswith(_F_SCORES) and not (is_about_majority or is_averaged_by_size))
