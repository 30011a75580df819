"""The results of a study: a table of runs, and the summaries and tests that follow from it."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_fs.indicators import hypervolume, igd, reference_front, weighted_fitness
from pymoo_fs.study import statistics
from pymoo_fs.study.cases import Case
from pymoo_fs.study.metrics import METRICS, TESTED, sign_of
from pymoo_fs.study.trial import Failure

FEW_GENERATIONS = 5
_IDENTITY = ["problem", "algorithm", "seed"]
_COLUMNS = [
    *(*_IDENTITY, "n_evals", "generations", "few_generations", *METRICS),
    *("test_all_features_error", "test_dummy_error", "features"),
]


class Run(NamedTuple):
    """`record` is what the store holds, or a `Failure`."""

    case: Case
    algorithm: str
    seed: int
    record: Any

    @property
    def identity(self) -> tuple[str, str, int]:
        return self.case.name, self.algorithm, self.seed

    def features(self, row: int) -> list[str]:
        """The names of the features of one subset on the front."""
        bits = np.unpackbits(np.frombuffer(bytes.fromhex(self.record["masks"][row]), np.uint8))
        return self.case.features[np.flatnonzero(bits)].tolist()


class Study:
    """What `run_study` returns.

    Attributes:
        runs: A row for each finished run. Columns that start with `test_` are held out; the other
            scores are the search's own.
        failures: The problem, algorithm, seed and cause of each run that failed.
        reused: How many runs came from the store.
        cases: The problems by name.
        algorithms: The labels of the algorithms, in the order given.
    """

    def __init__(self, runs: Sequence[Run], reused: int = 0) -> None:
        self.reused = reused
        self.cases = {run.case.name: run.case for run in runs}
        self.algorithms = list(dict.fromkeys(run.algorithm for run in runs))
        failed = [(*run.identity, *run.record) for run in runs if isinstance(run.record, Failure)]
        self.failures = pd.DataFrame(failed, columns=[*_IDENTITY, "cause"])
        self._finished = {r.identity: r for r in runs if not isinstance(r.record, Failure)}
        self._by_problem: dict[str, dict[str, list[Run]]] = {name: {} for name in self.cases}
        fronts = defaultdict(list)
        for run in self._finished.values():
            self._by_problem[run.case.name].setdefault(run.algorithm, []).append(run)
            fronts[run.case, run.seed].append(np.array(run.record["front"]))
        references = {split: reference_front(pooled) for split, pooled in fronts.items()}
        rows = [_row(run, references[run.case, run.seed]) for run in self._finished.values()]
        self.runs = pd.DataFrame(rows, columns=_COLUMNS)

    def __repr__(self) -> str:
        return (
            f"Study({len(self.cases)} problems, {len(self.algorithms)} algorithms, "
            f"{len(self.runs)} runs, {len(self.failures)} failures)"
        )

    @cached_property
    def metrics(self) -> list[str]:
        """The columns of `runs` that can be summarised and tested."""
        return [metric for metric in METRICS if self.runs[metric].notna().any()]

    @property
    def headline(self) -> str:
        """The held-out error if there is one, else the search fitness."""
        return "test_error" if "test_error" in self.metrics else "fitness"

    def runs_on(self, problem: str) -> dict[str, list[Run]]:
        """A problem's finished runs, by algorithm."""
        if problem not in self.cases:
            raise ValueError(f"problem must be one of {', '.join(self.cases)}, not {problem!r}")
        return self._by_problem[problem]

    def front(self, problem: str, algorithm: str, seed: int) -> pd.DataFrame:
        """One run's subsets, smallest first, with their search and held-out errors."""
        if (run := self._finished.get((problem, algorithm, seed))) is None:
            raise ValueError(f"no run of {algorithm!r} on {problem!r} with seed {seed} finished")
        error, size = np.transpose(run.record["front"])
        return pd.DataFrame(
            {
                "size": size.astype(int),
                "error": error,
                "test_error": run.record["test_errors"] or np.nan,
                "chosen": np.arange(len(size)) == run.record["chosen"],
                "features": [run.features(row) for row in range(len(size))],
            }
        )

    def summary(self, metric: str | None = None) -> pd.DataFrame:
        """A metric's mean, sample deviation, best and worst: [(problem, statistic), algorithm]."""
        metric = self._checked(metric)
        best, worst = ("min", "max")[:: sign_of(metric)]
        cells = self.runs.dropna(subset=metric).groupby(["problem", "algorithm"], sort=False)
        table = cells[metric].agg(mean="mean", std="std", best=best, worst=worst)
        rows = pd.MultiIndex.from_product([table.index.unique("problem"), table.columns])
        wide = table.stack().unstack("algorithm").reindex(rows, columns=self.algorithms)
        return wide.rename_axis(index=["problem", "statistic"], columns=None)

    def compare(self, metric: str | None = None, control: str | None = None) -> pd.DataFrame:
        """Wilcoxon's tests of `control`, by default the first algorithm, against each other one.

        The p-values are two-sided and Holm-adjusted within each problem.
        """
        control = self.algorithms[0] if control is None else control
        if control not in self.algorithms:
            raise ValueError(f"control must be one of {self.algorithms}, not {control!r}")
        return statistics.compare(self.runs, self._checked(metric), control)

    def wins(self, metric: str | None = None, control: str | None = None) -> pd.DataFrame:
        """On how many problems `control` wins, ties and loses against each other algorithm."""
        return statistics.tally(self.compare(metric, control))

    def ranking(self, metric: str | None = None) -> statistics.Ranking:
        """Friedman's mean ranks and test, and Nemenyi's critical difference."""
        return statistics.friedman(self.runs, self._checked(metric))

    def _checked(self, metric: str | None) -> str:
        metric = metric or self.headline
        if metric not in self.metrics:
            raise ValueError(f"this study has no {metric!r}; it has {', '.join(self.metrics)}")
        return metric

    @cached_property
    def rankings(self) -> dict[str, statistics.Ranking]:
        """The ranking by each of the main metrics for which there is one."""
        found = {}
        for metric in TESTED if self.runs.algorithm.nunique() > 1 else ():
            with suppress(ValueError):
                found[metric] = self.ranking(metric)
        return found

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that the study writes, by the name of its file."""
        tables = {m: self.summary(m).reset_index(allow_duplicates=True) for m in self.metrics}
        for metric in self.rankings:
            tests = self.compare(metric)
            tables |= {f"{metric}_tests": tests, f"{metric}_wins": statistics.tally(tests)}
        if self.rankings:
            ranks = pd.DataFrame({metric: found.ranks for metric, found in self.rankings.items()})
            tables["ranks"] = ranks.sort_values(ranks.columns[0], kind="stable").reset_index()
            tables["friedman"] = pd.DataFrame(
                [(m, r.blocks, r.p_value, r.critical_difference) for m, r in self.rankings.items()],
                columns=["metric", "blocks", "friedman_p", "critical_difference"],
            )
        return tables

    @cached_property
    def power_notices(self) -> list[str]:
        """Says so if there are too few runs for a test to be significant, whatever the results."""
        rivals, notices = self.runs.algorithm.nunique() - 1, []
        fewest = self.runs.groupby(["problem", "algorithm"]).size().min()
        for test in statistics.TESTS if rivals > 0 else ():
            if fewest < (needed := statistics.runs_needed(test, rivals)):
                notices.append(
                    f"Too few runs for the {test.replace('_', '-')} test: reaching p < "
                    f"{statistics.ALPHA} over {rivals} comparison{'s' * (rivals > 1)} takes "
                    f"{needed}, and there are as few as {fewest}. A tie then means nothing."
                )
        return notices

    @cached_property
    def notices(self) -> list[str]:
        """Sentences to read before trusting the tables."""
        notices = list(self.power_notices)
        if short := self.runs.algorithm[self.runs.few_generations.astype(bool)].unique().tolist():
            notices.append(
                f"Runs of {', '.join(short)} completed fewer than {FEW_GENERATIONS} generations, "
                "so they say little about the method. Raise the budget or lower the population."
            )
        if seen := [name for name, case in self.cases.items() if not case.protocol.holdout]:
            notices.append(
                f"No rows were held out of {', '.join(seen)}. The errors are those that the search "
                "optimised, and no estimate of the error on new rows."
            )
        for name, case in self.cases.items():
            runs = [run for runs in self.runs_on(name).values() for run in runs]
            notes = dict.fromkeys(note for run in runs for note in run.record["notes"])
            notices += [f"{name}: {note}" for note in [*case.notices, *list(notes)[:3]]]
        return notices


def _row(run: Run, reference: np.ndarray) -> dict[str, Any]:
    record = run.record
    F, scale, chosen = np.array(record["front"]), np.array(record["scale"]), record["chosen"]
    row = dict(zip(_IDENTITY, run.identity, strict=True)) | {
        "n_evals": record["n_evals"],
        "generations": record["generations"],
        "few_generations": record["generations"] < FEW_GENERATIONS,
        "fitness": weighted_fitness(F, scale, run.case.protocol.fitness_weight)[chosen],
        "error": F[chosen, 0],
        "hv": hypervolume(F, scale),
        "igd": igd(F, reference, scale),
        "size": int(F[chosen, 1]),
        "selection_ratio": F[chosen, 1] / scale[1],
        "seconds": record["seconds"],
        "features": json.dumps(run.features(chosen), ensure_ascii=False),
    }
    if (errors := record["test_errors"]) is not None:
        row["test_error"] = errors[chosen]
        row["test_hv"] = hypervolume(np.column_stack([errors, F[:, 1]]), scale)
    return row | {f"test_{name}": value for name, value in record["test_metrics"].items()}
