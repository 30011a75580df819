"""How the algorithms of a study are run and judged on one data set."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

from pymoo.termination import get_termination
from pymoo.termination.collection import TerminationCollection
from sklearn.base import BaseEstimator

from pymoo_fs.indicators import WEIGHT
from pymoo_fs.models.names import named_model
from pymoo_fs.models.needs import suited_scale

DEFAULT_EVALS = 2000


@dataclass(frozen=True)
class Protocol:
    """The settings that a suite, one of its problems or `run_study` may give.

    Attributes:
        runs: The number of runs. Run s uses the seed s for its splits and its search.
        evals, generations: The budget; with both, the first to be spent. With neither, 2,000
            evaluations. The first population does not count as a generation.
        holdout: The share of the rows, or of the groups, that the search never sees; 0 for none.
        cv: The search's number of folds, or the share that one validation split takes.
        by_group: Whether splits keep each group on one side, where there are groups.
        drop_duplicates: Whether to keep only the first of rows with equal features and target.
        weight: The error's share of the fitness. If given, it also steers the algorithms that
            come by name without a weight. If not, they keep theirs and the tables use 0.99.
        estimator: A scikit-learn estimator, a model's name, or a dict of such a "name"
            and parameters.
        task, scoring, scale, max_features: As for `FeatureSelectionProblem`.
    """

    runs: int = 10
    evals: int | None = None
    generations: int | None = None
    holdout: float = 0.3
    cv: float = 5
    by_group: bool = True
    drop_duplicates: bool = False
    weight: float | None = None
    estimator: Any = None
    task: str = "auto"
    scoring: Any = None
    scale: str | None = "auto"
    max_features: int | None = None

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
        return cls(**given)

    def __post_init__(self) -> None:
        def require(name: str, holds: bool, what: str) -> None:
            if not holds:
                raise ValueError(f"{name} must be {what}, not {getattr(self, name)!r}")

        require("runs", is_count(self.runs), "a whole number from 1")
        for name in ("evals", "generations"):
            budget = getattr(self, name)
            require(name, budget is None or is_count(budget), "a whole number from 1")
        require("holdout", self.holdout == 0 or _is_share(self.holdout), "at least 0 and below 1")
        is_cv = _is_share(self.cv) or (is_count(self.cv) and self.cv > 1)
        require("cv", is_cv, "a number of folds from 2, or a share between 0 and 1")
        require("weight", self.weight in (None, 0, 1) or _is_share(self.weight), "from 0 to 1")
        for name in ("by_group", "drop_duplicates"):
            require(name, isinstance(getattr(self, name), bool), "true or false")

    @property
    def instance(self) -> BaseEstimator | None:
        """The estimator, unless it is still a name, which serves either task."""
        return None if isinstance(self.estimator, str | Mapping) else self.estimator

    def for_task(self, task: str) -> Self:
        """With a named model built, and the scale that suits it."""
        estimator = self.estimator
        if isinstance(estimator, str | Mapping):
            parameters = {"name": estimator} if isinstance(estimator, str) else dict(estimator)
            estimator = named_model(str(parameters.pop("name", None)), task).set_params(
                **parameters
            )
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


def is_count(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1


def _is_share(value: Any) -> bool:
    return isinstance(value, Real) and 0 < float(value) < 1


def is_toml(item: Any) -> bool:
    return isinstance(item, str | Path) and str(item).lower().endswith(".toml")


def read_entries(path: str | Path, key: str) -> list[dict[str, Any]]:
    """The entries that a TOML file lists under `key`, each with the file's other keys as defaults.

    An entry is a table, or a string that stands for its "name".
    """
    try:
        shared = tomllib.loads(Path(path).expanduser().read_text("utf-8-sig"))
    except (OSError, ValueError) as cause:
        raise ValueError(f"cannot read {path}: {cause}") from cause
    entries = shared.pop(key, None)
    if not (isinstance(entries, list) and all(isinstance(e, str | dict) for e in entries)):
        raise ValueError(f"{path} needs a list named {key!r}, of names or tables")
    return [shared | ({"name": entry} if isinstance(entry, str) else entry) for entry in entries]


def labelled_items(given: Any) -> list[tuple[str | None, Any]]:
    """(label, item) pairs from a dict, a list, comma-separated text or a single item."""
    if isinstance(given, Mapping):
        return [(str(label), item) for label, item in given.items()]
    if isinstance(given, str) and not ("," in given and _is_file(given)):
        given = [part.strip() for part in given.split(",") if part.strip()]
    return [(None, item) for item in (given if isinstance(given, list | tuple) else [given])]


def _is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except OSError:  # a long list of names is too long for a file name
        return False


def check_labels(labels: list[str], kind: str) -> None:
    if not labels:
        raise ValueError(f"a study needs at least one {kind}")
    if repeats := [label for label in labels if labels.count(label) > 1]:
        raise ValueError(f"the {kind} {repeats[0]!r} is given twice; give each its own label")
