"""How the algorithms of a study are run and judged on one problem."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, Self

from pymoo.termination import get_termination
from pymoo.termination.collection import TerminationCollection
from sklearn import model_selection
from sklearn.base import BaseEstimator

from pymoo_fs.indicators import WEIGHT
from pymoo_fs.kinds import Costs
from pymoo_fs.models.names import named_model
from pymoo_fs.models.needs import suited_scale
from pymoo_fs.scoring.metric import Scoring
from pymoo_fs.study.metrics import check_names

DEFAULT_EVALS = 2000
_SEEDS = 2**32


@dataclass(frozen=True)
class Protocol:
    """The settings that a suite, one of its problems or `run_study` may give.

    Attributes:
        runs: The number of runs; 10, or one for each fold of `outer_cv`.
        seed: The seed of the first run's splits and search. The others count on from it.
        evals, generations: The budget; with both, the first to be spent. With neither, 2,000
            evaluations. The first population does not count as a generation.
        holdout: The share of the rows, or of the groups, that the search never sees; 0 for none.
        outer_cv: In its place, folds that the runs hold out in turn: a number, a splitter or
            (train, test) pairs. After the last fold the rows are split anew.
        cv: The search's number of folds, the share that one validation split takes, or a splitter.
            A splitter may also be the name of scikit-learn's, or a dict of a "name" and parameters.
        by_group: Whether splits keep each group on one side, where there are groups.
        drop_duplicates: Whether to keep only the first of rows with equal features and target.
        weight: The error's share of the fitness. If given, it also steers the algorithms that
            come by name without a weight. If not, they keep theirs and the tables use 0.99.
        estimator: A scikit-learn estimator, a model's name, or a dict of such a "name"
            and parameters.
        front: Whether a run is judged by the front of all that it "evaluated", or by that of its
            final "population". Every run stores both.
        metrics: Further scorers for each run's subset: their names, or a dict of scorers by name.
        task, scoring, positive, scale, max_features, costs: As for `FeatureSelectionProblem`.
    """

    runs: int = 10
    evals: int | None = None
    generations: int | None = None
    holdout: float = 0.3
    cv: Any = 5
    by_group: bool = True
    drop_duplicates: bool = False
    weight: float | None = None
    estimator: BaseEstimator | str | Mapping[str, object] | None = None
    task: str = "auto"
    scoring: Scoring = None
    positive: object = None
    scale: str | None = "auto"
    max_features: int | None = None
    seed: int = 1
    outer_cv: Any = None
    costs: Costs = None
    front: str = "evaluated"
    metrics: Mapping[str, Scoring] = field(default_factory=dict)

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """From settings as a file or a caller spells them."""
        names = [field.name for field in fields(cls)]
        if unknown := [name for name in settings if name not in names]:
            raise ValueError(f"there is no setting {unknown[0]!r}; they are {', '.join(names)}")
        given = dict(settings)
        if given.get("scale") == "none":
            given["scale"] = None
        if given.get("evals") is None and given.get("generations") is None:
            given["evals"] = DEFAULT_EVALS
        given |= {name: _splits(name, given[name]) for name in given.keys() & {"cv", "outer_cv"}}
        if not isinstance(listed := given.get("metrics", {}), Mapping):
            listed = listed if isinstance(listed, list | tuple) else [listed]
            if not all(isinstance(name, str) for name in listed):
                raise ValueError("metrics must be the names of scorers, or a dict of them by name")
            given["metrics"] = dict(zip(listed, listed, strict=True))
        return cls(**given)

    def __post_init__(self) -> None:
        def require(name: str, holds: bool, what: str) -> None:
            if not holds:
                raise ValueError(f"{name} must be {what}, not {getattr(self, name)!r}")

        require("runs", is_count(self.runs), "a whole number from 1")
        is_seed = is_count(self.seed, 0) and self.seed + self.runs <= _SEEDS
        require("seed", is_seed, "a whole number from 0 that leaves every run one below 2**32")
        for name in ("evals", "generations"):
            budget = getattr(self, name)
            require(name, budget is None or is_count(budget), "a whole number from 1")
        require("holdout", self.holdout == 0 or is_share(self.holdout), "at least 0 and below 1")
        folds = "a number of folds from 2, a splitter"
        require("cv", _are_folds(self.cv) or is_share(self.cv), f"{folds} or a share below 1")
        require("outer_cv", self.outer_cv is None or _are_folds(self.outer_cv), f"{folds} or pairs")
        if isinstance(self.cv, list) and self.holds_out:
            raise ValueError("pairs of rows in cv need holdout=0; or give them as outer_cv")
        require("weight", self.weight in (None, 0, 1) or is_share(self.weight), "from 0 to 1")
        for name in ("by_group", "drop_duplicates"):
            require(name, isinstance(getattr(self, name), bool), "true or false")
        require("front", self.front in ("evaluated", "population"), "'evaluated' or 'population'")
        check_names(self.metrics)

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.runs)

    @property
    def holds_out(self) -> bool:
        return self.outer_cv is not None or self.holdout > 0

    @property
    def rules(self) -> dict[str, Any]:
        """The settings that a run's record depends on, beside its own seed."""
        free = ("runs", "front", "seed" if self.outer_cv is None else "holdout")
        return {name: value for name, value in vars(self).items() if name not in free}

    @property
    def instance(self) -> BaseEstimator | None:
        """The estimator, unless it is still a name, which serves either task."""
        return None if isinstance(self.estimator, str | Mapping) else self.estimator

    def for_task(self, task: str) -> Self:
        """With a named model built, and the scale that suits it."""
        estimator = self.estimator
        if isinstance(estimator, str | Mapping):
            name, parameters = _named(estimator)
            estimator = named_model(name, task).set_params(**parameters)
        suited = "minmax" if estimator is None else suited_scale(estimator)
        return replace(
            self, estimator=estimator, scale=suited if self.scale == "auto" else self.scale
        )

    @property
    def fitness_weight(self) -> float:
        """The weight that picks each run's subset and defines the fitness in tables."""
        return WEIGHT if self.weight is None else self.weight

    def termination(self) -> TerminationCollection:
        """The budget as pymoo states it: there, the first population is generation 1."""
        limits = {"n_eval": self.evals, "n_gen": self.generations and self.generations + 1}
        return TerminationCollection(
            *(get_termination(*pair) for pair in limits.items() if pair[1])
        )

    def facts(self, unit: str | None) -> dict[str, str]:
        """The settings in words. `unit` is what a split deals out; None for a test function."""

        def spelled(splits: object) -> str:
            if is_share(splits):
                return f"{splits:.0%} of {unit}"
            if isinstance(splits, list):
                return "given splits"
            return f"{splits} folds" if is_count(splits) else repr(splits)

        budget = {"evaluations": self.evals, "generations": self.generations}
        of_any = {
            "Budget": " or ".join(f"{n:,} {what}" for what, n in budget.items() if n),
            "Seeds": f"{self.seeds[0]} to {self.seeds[-1]}",
        }
        of_data = {
            "Model": "5-NN" if self.estimator is None else str(self.estimator),
            "Scale": self.scale or "none",
            "Search scored on": spelled(self.cv),
            "Held out": spelled(self.outer_cv or self.holdout) if self.holds_out else "nothing",
            "Front": self.front,
            "Weight": f"{self.fitness_weight:g}",
        }
        return of_any if unit is None else of_data | of_any


def is_count(value: Any, least: int = 1) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least


def is_share(value: Any) -> bool:
    return isinstance(value, Real) and 0 < float(value) < 1


def _are_folds(value: object) -> bool:
    return is_count(value, 2) or hasattr(value, "split") or isinstance(value, list)


def _named(given: str | Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    parameters = {"name": given} if isinstance(given, str) else dict(given)
    return str(parameters.pop("name", None)), parameters


def _splits(setting: str, given: Any) -> Any:
    """With a named splitter built, and pairs in a list that every run can read."""
    if not isinstance(given, str | Mapping):
        return list(given) if isinstance(given, Iterable) else given
    name, parameters = _named(given)
    if not hasattr(kind := getattr(model_selection, name, None), "split") or kind is None:
        raise ValueError(f"{setting} must name a splitter of scikit-learn, not {name!r}")
    return kind(**parameters)
