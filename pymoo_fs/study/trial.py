"""One run: a search, timed and then judged."""

import time
import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from traceback import walk_tb
from typing import NamedTuple

import numpy as np
from pymoo.core.problem import Problem
from pymoo.core.result import Result
from pymoo.optimize import minimize

from pymoo_fs.algorithms import Search
from pymoo_fs.algorithms.core.adapter import SingleObjective
from pymoo_fs.messages import UnseenValueNotice
from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.problems.rows import Rows
from pymoo_fs.storage.fingerprint import is_installed
from pymoo_fs.storage.store import Record
from pymoo_fs.study.judging import Judging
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
    """What a run gives instead of a record. `place` is the last line of the user's that ran."""

    cause: str
    place: str = ""

    def __str__(self) -> str:
        return f"{self.cause} ({self.place})" if self.place else self.cause

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        places = [
            f"{Path(frame.f_code.co_filename).name}, line {line}"
            for frame, line in walk_tb(error.__traceback__)
            if not is_installed(frame.f_globals.get("__name__", ""))
        ]
        return cls(f"{type(error).__name__}: {error}", *places[-1:])


DIED = Failure("its process died, perhaps for lack of memory")
LOST = Failure("its file in the store is missing or damaged")


def attempt(subject: Rows | Problem, trial: Trial) -> Record | Failure:
    """Run a trial on one thread, so that its time does not depend on how runs are spread."""
    try:
        with one_native_thread():
            _rehearse(trial.algorithm)
            with warnings.catch_warnings(record=True, action="always") as caught:
                warnings.simplefilter("ignore", UnseenValueNotice)
                run = _on_rows if isinstance(subject, Rows) else _on_function
                record = run(subject, trial)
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


def _search(problem: Problem, trial: Trial) -> tuple[Result, Record]:
    start = time.perf_counter()
    result = minimize(problem, trial.algorithm, trial.protocol.termination(), seed=trial.seed)
    return result, {
        "n_evals": result.algorithm.ledger.n_eval,
        "generations": result.algorithm.completed_generations,
        "seconds": time.perf_counter() - start,
        "pop_size": _pop_size(result.algorithm),
        "trace": result.trace.tolist(),
    }


def _pop_size(search: Search) -> int:
    """As the run settled it. A wrapped pymoo algorithm has its own."""
    return len(search.pop) if isinstance(search, SingleObjective) else int(search.pop_size)


def _on_rows(rows: Rows, trial: Trial) -> Record:
    judging = Judging(rows, trial.protocol, trial.seed)
    problem = judging.arena.problem
    problem.evaluate(np.arange(problem.n_var) == 0)  # compiles what this estimator needs
    problem.scorer.cache.clear()
    result, record = _search(problem, trial)
    return record | {"scale": problem.objective_scale.tolist()} | judging.record(result)


def _on_function(function: Problem, trial: Trial) -> Record:
    result, record = _search(function, trial)
    if not len((best := result.algorithm.ledger).F):
        raise ValueError("the function had no value at any point")
    found = {"scale": [1], "front": best.F.tolist(), "chosen": 0, "point": best.X[0].tolist()}
    return record | found | {"masks": [], "test_errors": None, "test_metrics": {}}
