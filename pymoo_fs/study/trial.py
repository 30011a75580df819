"""One run: split the rows, search on one part, and score the front on the other."""

import time
import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pymoo.optimize import minimize

from pymoo_fs.algorithms import Search
from pymoo_fs.indicators import weighted_fitness
from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.scoring import Folds, take
from pymoo_fs.scoring.threads import one_native_thread
from pymoo_fs.selection.held_out import HeldOut
from pymoo_fs.selection.model import fit_model
from pymoo_fs.study.cases import Data
from pymoo_fs.study.protocol import Protocol

Record = dict[str, Any]

_rehearsed: set[str] = set()


@dataclass(frozen=True, eq=False)
class Trial:
    """What a worker needs for one run, beside the data. `key` names the result in the store."""

    key: str
    protocol: Protocol
    algorithm: Search
    seed: int


class Failure(NamedTuple):
    """What a run gives instead of a record."""

    cause: str

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        return cls(f"{type(error).__name__}: {error}")


def split_rows(data: Data, share: float, seed: Any) -> tuple[np.ndarray, np.ndarray]:
    """The rows to keep and those set aside: `share` of the groups, or rows, of every class.

    Unlike scikit-learn's stratified splitters, it takes any share with groups, and classes of
    one row. A group's class is that of its first row.
    """
    rng, target = np.random.default_rng(seed), data.target
    units = np.arange(len(target.values)) if data.groups is None else data.groups
    units = pd.factorize(units)[0]
    first_rows = np.unique(units, return_index=True)[1]
    order = rng.permutation(len(first_rows))
    if target.classes is not None:
        order = order[target.values[first_rows[order]].argsort(kind="stable")]
    quotas = np.floor(share * np.arange(len(order) + 1) + rng.random())
    is_aside = np.isin(units, order[np.diff(quotas) > 0])
    if is_aside.all() or not is_aside.any():
        kind = "rows" if data.groups is None else "groups"
        raise ValueError(f"a share of {share} of {len(order)} {kind} leaves one side empty")
    return np.flatnonzero(~is_aside), np.flatnonzero(is_aside)


def _part(data: Data, rows: np.ndarray) -> Data:
    target = data.target.take(rows)
    return Data(take(data.X, rows), target, None if data.groups is None else data.groups[rows])


def pose(
    data: Data, protocol: Protocol, seed: int
) -> tuple[FeatureSelectionProblem, Any, HeldOut | None]:
    """The search problem of a seed, its table, and the judge on the rows that it lacks."""
    split = split_rows(data, protocol.holdout, [seed, 0]) if protocol.holdout else None
    seen = data if split is None else _part(data, split[0])
    problem = FeatureSelectionProblem(
        seen.X,
        seen.target.labels,
        estimator=protocol.estimator,
        task=seen.target.task,
        scoring=protocol.scoring,
        cv=protocol.cv if protocol.cv > 1 else [split_rows(seen, protocol.cv, [seed, 1])],
        groups=seen.groups,
        scale=protocol.scale,
        max_features=protocol.max_features,
        n_jobs=1,
        random_state=seed,
    )
    if split is None:
        return problem, seen.X, None
    folds = Folds(len(data.target.values), [split])
    return problem, seen.X, HeldOut(data.X, data.target, folds, protocol.scoring, problem.estimator)


def attempt(data: Data, trial: Trial) -> Record | Failure:
    """Run a trial on one thread, so that its time does not depend on how runs are spread."""
    try:
        with one_native_thread():
            _rehearse(trial.algorithm)
            with warnings.catch_warnings(record=True, action="always") as caught:
                record = _run(data, trial)
    except Exception as error:
        return Failure.of(error)
    return record | {"notes": list(dict.fromkeys(str(note.message) for note in caught or ()))[:10]}


def _rehearse(algorithm: Search) -> None:
    """Spend imports and compilation on a toy problem, once in each process."""
    if (name := repr(algorithm)) in _rehearsed:
        return
    X = np.random.default_rng(0).random((40, 12))
    with suppress(Exception), warnings.catch_warnings(action="ignore"):  # the run will report it
        toy = FeatureSelectionProblem(X, X[:, 0] > X[:, 1], n_jobs=1)
        minimize(toy, algorithm, ("n_eval", 250), seed=0, verbose=False)
    _rehearsed.add(name)


def _run(data: Data, trial: Trial) -> Record:
    problem, X, judge = pose(data, trial.protocol, trial.seed)
    problem.evaluate(np.arange(problem.n_var) == 0)  # compiles what this estimator needs
    problem.scorer.cache.clear()
    start = time.perf_counter()
    result = minimize(problem, trial.algorithm, trial.protocol.termination(), seed=trial.seed)
    seconds = time.perf_counter() - start

    chosen = int(weighted_fitness(result.F, problem, trial.protocol.fitness_weight).argmin())
    record = {
        "n_evals": result.algorithm.ledger.n_eval,
        "generations": result.algorithm.completed_generations,
        "seconds": seconds,
        "scale": problem.objective_scale.tolist(),
        "front": result.F.tolist(),
        "masks": [np.packbits(mask).tobytes().hex() for mask in result.X],
        "chosen": chosen,
        "trace": result.trace.tolist(),
        "test_errors": None,
        "test_metrics": {},
    }
    if judge is not None:
        metrics, errors = {"dummy_error": judge.dummy_error()}, []
        for row, mask in enumerate([*result.X, np.ones(problem.n_var, bool)]):
            models = [fit_model(problem, X, mask)]
            errors.append(judge.error(models))
            if row == chosen and problem.task == "classification":
                metrics |= judge.classification(models)[0]
        metrics["all_features_error"] = errors.pop()
        record |= {"test_errors": errors, "test_metrics": metrics}
    return record
