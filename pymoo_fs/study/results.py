"""The results of a study: a table of runs, and the summaries and tests that follow from it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from pymoo_fs.indicators import reference_front
from pymoo_fs.plots import Math
from pymoo_fs.study import statistics
from pymoo_fs.study.metrics import (
    AFTER_METRICS,
    BEFORE_METRICS,
    IDENTITY,
    METRICS,
    TESTED,
    Column,
    check_names,
    score_columns,
)
from pymoo_fs.study.outline import Variant
from pymoo_fs.study.runs import FEW_GENERATIONS, Run
from pymoo_fs.study.trial import Failure


class Study:
    """What `run_study` and `load_study` return.

    Attributes:
        runs: A row for each finished run. Columns that start with `test_` are held out; the other
            scores are the search's own.
        failures: The problem, algorithm, seed and cause of each run that failed.
        missing: For each named data set that could not be had, where to get it.
        reused: How many runs came from the store.
        cases: The problems by name.
        algorithms: The labels of the algorithms, in the order given.
        columns: The title and direction of each metric.
    """

    def __init__(
        self,
        ended: Sequence[Run],
        variants: Sequence[Variant],
        missing: Mapping[str, str],
        reused: int,
    ) -> None:
        self.ended, self.variants, self.missing, self.reused = ended, variants, missing, reused
        self.cases = {run.case.name: run.case for run in ended}
        self.algorithms = [variant.label for variant in variants]
        self.columns = METRICS | score_columns(n for c in self.cases.values() for n in c.scores)
        self.failed = [run for run in ended if isinstance(run.record, Failure)]
        causes = [(*run.identity, run.record.cause) for run in self.failed]
        self.failures = pd.DataFrame(causes, columns=[*IDENTITY, "cause"])
        finished = [run.judged() for run in ended if not isinstance(run.record, Failure)]
        self._finished = {run.identity: run for run in finished}
        self._by_problem: dict[str, dict[str, list[Run]]] = {name: {} for name in self.cases}
        by_split = defaultdict(list)
        for run in finished:
            self._by_problem[run.case.name].setdefault(run.algorithm, []).append(run)
            by_split[run.case.name, run.seed].append(run)
        self._references = {split: _references(runs) for split, runs in by_split.items()}
        rows = [run.row(self.references(run)) for run in finished]
        self.runs = pd.DataFrame(rows, columns=[*BEFORE_METRICS, *self.columns, *AFTER_METRICS])

    def __repr__(self) -> str:
        return (
            f"Study({len(self.cases)} problems, {len(self.algorithms)} algorithms, "
            f"{len(self.runs)} runs, {len(self.failures)} failures)"
        )

    @cached_property
    def metrics(self) -> list[str]:
        """The columns of `runs` that can be summarised and tested."""
        return [metric for metric in self.columns if self.runs[metric].notna().any()]

    @property
    def headline(self) -> str:
        """The held-out error if there is one, else the search fitness, else a function's value."""
        return next((m for m in ("test_error", "fitness") if m in self.metrics), "value")

    @cached_property
    def math(self) -> set[str]:
        """The labels that are mathematics."""
        return {label for label in (*self.cases, *self.algorithms) if isinstance(label, Math)}

    def with_metric(
        self, name: str, function: Callable[[pd.DataFrame], float], *, higher_is_better: bool
    ) -> "Study":
        """The study with one more metric: a function of each run's `front`. Nothing is run."""
        check_names([name], self.columns)
        study = Study(self.ended, self.variants, self.missing, self.reused)
        study.columns = self.columns | {name: Column(name, higher_is_better)}
        study.runs = self.runs.copy()
        study.runs[name] = [float(function(run.front())) for run in self._finished.values()]
        return study

    def runs_on(self, problem: str) -> dict[str, list[Run]]:
        """A problem's finished runs, by algorithm."""
        if problem not in self.cases:
            raise ValueError(f"problem must be one of {list(self.cases)}, not {problem!r}")
        return self._by_problem[problem]

    def references(self, run: Run) -> dict[bool, np.ndarray]:
        """The best front that all algorithms found on a run's split, by whether it is held out."""
        return self._references[run.case.name, run.seed]

    def front(self, problem: str, algorithm: str, seed: int) -> pd.DataFrame:
        """One run's subsets, smallest first, with their errors; or a function's best point."""
        self._check_label("algorithm", algorithm)
        if (run := self._finished.get((problem, algorithm, seed))) is None:
            raise ValueError(f"no run of {algorithm!r} on {problem!r} with seed {seed} finished")
        return run.front()

    def summary(self, metric: str | None = None) -> pd.DataFrame:
        """A metric's mean, sample deviation, best and worst: [(problem, statistic), algorithm]."""
        metric = self.checked(metric)
        best, worst = ("min", "max")[:: self.columns[metric].sign]
        cells = self.runs.dropna(subset=metric).groupby(["problem", "algorithm"], sort=False)
        table = cells[metric].agg(mean="mean", std="std", best=best, worst=worst)
        table.loc[table["std"] < 1e-13 * table["mean"].abs(), "std"] = 0  # rounding noise
        rows = pd.MultiIndex.from_product([table.index.unique("problem"), table.columns])
        wide = table.stack().unstack("algorithm").reindex(rows, columns=self.algorithms)
        return wide.rename_axis(index=["problem", "statistic"], columns=None)

    def compare(self, metric: str | None = None, control: str | None = None) -> pd.DataFrame:
        """Wilcoxon's tests of `control`, by default the first algorithm, against each other one.

        The p-values are two-sided and Holm-adjusted within each problem.
        """
        metric, control = self.checked(metric), self.algorithms[0] if control is None else control
        self._check_label("control", control)
        return statistics.compare(self.runs, metric, control, self.columns[metric])

    def wins(self, metric: str | None = None, control: str | None = None) -> pd.DataFrame:
        """On how many problems `control` wins, ties and loses against each other algorithm."""
        return statistics.tally(self.compare(metric, control))

    def ranking(self, metric: str | None = None) -> statistics.Ranking:
        """Friedman's mean ranks and test, and Nemenyi's critical difference."""
        metric = self.checked(metric)
        ranking = statistics.friedman(self.runs, metric, self.columns[metric])
        return replace(ranking, math=self.math)

    def _check_label(self, parameter: str, label: str) -> None:
        if label not in self.algorithms:
            raise ValueError(f"{parameter} must be one of {self.algorithms}, not {label!r}")

    def checked(self, metric: str | None) -> str:
        """A metric that the study has; by default its headline."""
        if not self.metrics:
            raise ValueError("no run of this study finished; see failures, and run the study again")
        metric = metric or self.headline
        if metric not in self.metrics:
            raise ValueError(f"this study has no {metric!r}; it has {', '.join(self.metrics)}")
        return metric

    @cached_property
    def rankings(self) -> dict[str, statistics.Ranking]:
        """The ranking by each of the main metrics, and of the user's, for which there is one."""
        found, own = {}, [metric for metric in self.columns if metric not in METRICS]
        for metric in (*TESTED, *own) if self.runs.algorithm.nunique() > 1 else ():
            with suppress(ValueError):
                found[metric] = self.ranking(metric)
        return found

    @cached_property
    def settings(self) -> pd.DataFrame:
        """Each algorithm's settings, and the range of its runs' members and budgets."""
        titles = {"pop_size": "Population", "n_evals": "Evaluations", "generations": "Generations"}

        def span(label: str, field: str) -> str:
            runs = (run for own in self._by_problem.values() for run in own.get(label, ()))
            values = [run.record[field] for run in runs if field in run.record]
            ends = sorted({min(values), max(values)}) if values else []
            return " to ".join(f"{end:,}" for end in ends)

        return pd.DataFrame(
            {"Algorithm": label, "Settings": settings}
            | {title: span(label, field) for field, title in titles.items()}
            for label, settings, *_ in self.variants
        )

    @cached_property
    def protocols(self) -> pd.DataFrame:
        """Each problem's shape and protocol, in words."""
        return pd.DataFrame({"Problem": c.name} | c.facts for c in self.cases.values()).fillna("")

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that the study writes, by the name of the file; `paper_table` has the rest."""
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
        return tables | {"algorithms": self.settings, "protocols": self.protocols}

    @cached_property
    def power_notices(self) -> dict[str, str]:
        """By test, a sentence if there are too few runs for it ever to be significant."""
        rivals, notices = self.runs.algorithm.nunique() - 1, {}
        fewest = self.runs.groupby(["problem", "algorithm"]).size().min()
        for test in statistics.TESTS if rivals > 0 else ():
            if fewest < (needed := statistics.runs_needed(test, rivals)):
                notices[test] = (
                    f"Too few runs for the {test.replace('_', '-')} test: reaching p < "
                    f"{statistics.ALPHA} over {rivals} comparison{'s' * (rivals > 1)} takes "
                    f"{needed}, and there are as few as {fewest}. A tie then means nothing."
                )
        return notices

    @cached_property
    def notices(self) -> list[str]:
        """Sentences to read before trusting the tables."""
        notices = [f"{name} is left out. {why}" for name, why in self.missing.items()]
        notices += self.power_notices.values()
        if short := self.runs.algorithm[self.runs.few_generations.astype(bool)].unique().tolist():
            notices.append(
                f"Runs of {', '.join(short)} completed fewer than {FEW_GENERATIONS} generations, "
                "so they say little about the method. Raise the budget or lower the population."
            )
        if seen := [name for name, c in self.cases.items() if c.features and not c.holds_out]:
            notices.append(
                f"No rows were held out of {', '.join(seen)}. The errors are those that the search "
                "optimised, and no estimate of the error on new rows."
            )
        for name, case in self.cases.items():
            runs = [run for runs in self.runs_on(name).values() for run in runs]
            notes = dict.fromkeys(note for run in runs for note in run.record["notes"])
            notices += [f"{name}: {note}" for note in [*case.notices, *list(notes)[:3]]]
        return notices


def _references(runs: list[Run]) -> dict[bool, np.ndarray]:
    case = runs[0].case
    kinds = dict.fromkeys([False, case.holds_out] if case.features else [])
    return {kind: reference_front([run.objectives(kind) for run in runs]) for kind in kinds}
