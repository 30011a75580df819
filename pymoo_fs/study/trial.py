"""One run: split the rows, search on one part, and score the front on the other."""

import time
import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from pymoo.optimize import minimize

from pymoo_fs.algorithms import Search
from pymoo_fs.indicators import weighted_fitness
from pymoo_fs.messages import UnseenValueNotice
from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.problems.rows import Rows
from pymoo_fs.scoring import Folds
from pymoo_fs.selection.assessment.held_out import HeldOut, classification_metrics
from pymoo_fs.selection.model import fit_model
from pymoo_fs.storage.store import Record
from pymoo_fs.study.protocol import Protocol
from pymoo_fs.threads import one_native_thread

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


def make_problem(
    rows: Rows, protocol: Protocol, seed: int
) -> tuple[FeatureSelectionProblem, Any, HeldOut | None]:
    """The search problem of a seed, its table, and the judge on the rows that it lacks."""
    split = rows.set_aside(protocol.holdout, [seed, 0]) if protocol.holdout else None
    seen = rows if split is None else rows.take(split[0])
    problem = FeatureSelectionProblem(
        seen.X,
        seen.target.labels,
        estimator=protocol.estimator,
        task=seen.target.task,
        scoring=protocol.scoring,
        cv=protocol.cv if protocol.cv > 1 else [seen.set_aside(protocol.cv, [seed, 1])],
        groups=seen.groups,
        sample_weight=seen.target.weights,
        positive=seen.target.positive_label,
        scale=protocol.scale,
        max_features=protocol.max_features,
        n_jobs=1,
        random_state=seed,
    )
    if split is None:
        return problem, seen.X, None
    folds = Folds(len(rows), [split])
    return problem, seen.X, HeldOut(rows, folds, protocol.scoring, problem.estimator)


def attempt(rows: Rows, trial: Trial) -> Record | Failure:
    """Run a trial on one thread, so that its time does not depend on how runs are spread."""
    try:
        with one_native_thread():
            _rehearse(trial.algorithm)
            with warnings.catch_warnings(record=True, action="always") as caught:
                warnings.simplefilter("ignore", UnseenValueNotice)
                record = _run(rows, trial)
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


def _run(rows: Rows, trial: Trial) -> Record:
    problem, X, judge = make_problem(rows, trial.protocol, trial.seed)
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
    if judge is None:
        return record
    tests = [
        judge.test([fit_model(problem, X, mask)], row == chosen)
        for row, mask in enumerate(result.X)
    ]
    metrics = {"dummy_error": judge.test(judge.guessers()).error}
    if problem.task == "classification":
        metrics |= classification_metrics(tests[chosen].predicted, judge.truth)
    with suppress(ValueError, ArithmeticError, MemoryError):  # then only this baseline is missing
        everything = fit_model(problem, X, np.ones(problem.n_var, bool))
        metrics["all_features_error"] = judge.test([everything]).error
    return record | {"test_errors": [test.error for test in tests], "test_metrics": metrics}
