"""A study from start to end: plan the runs, do those that the store lacks, gather the results."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import joblib

from pymoo_fs.messages import FailedRunsNotice, visible
from pymoo_fs.storage.files import csv_bytes
from pymoo_fs.storage.store import Record, Store
from pymoo_fs.study.cases import load_cases
from pymoo_fs.study.folder import StudyFolder
from pymoo_fs.study.index import index_released, index_study
from pymoo_fs.study.lineup import load_entrants
from pymoo_fs.study.output import write_study
from pymoo_fs.study.plan import check_runs, plan_runs
from pymoo_fs.study.protocol import is_count
from pymoo_fs.study.results import Study
from pymoo_fs.study.runs import Run
from pymoo_fs.study.statistics import check_test
from pymoo_fs.study.trial import Failure
from pymoo_fs.study.workers import Job, Outcomes, run_here, run_on_processes


def run_study(
    problems: Any,
    algorithms: Any,
    *,
    runs: int | None = None,
    evals: int | None = None,
    grid: Mapping[str, Sequence[Any]] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    out: str | Path | None = None,
    report: bool = True,
    test: str = "signed_rank",
    progress: Callable[[int, int], None] | None = None,
    **settings: Any,
) -> Study:
    """Run every algorithm on every problem, on the same splits and with the same budget.

    A run that fails is listed in the result's `failures`, and a named data set that cannot be had
    in its `missing`, with a warning; the other runs go on.

    Args:
        problems: One or a list of: a data set's name, a data file, a TOML suite, a `Dataset`, a
            tuple (X, y) or (X, y, groups), a real pymoo problem, or a dict like a suite's entry.
            Or a dict of such items by label.
        algorithms: One or a list of: a registered name, FILE.py:CLASS, a TOML line-up, an
            instance, or a dict like a line-up's entry. Or a dict of such items by label. The
            statistics compare the first with the others.
        runs: Runs of each algorithm on each problem; by default the suite's, else 10.
        evals: Evaluations in a run; by default the suite's budget, else 2,000.
        grid: Values for some parameters of the first algorithm, which runs with each combination.
        jobs: Local processes; -1 is one for each core.
        scheduler: The address of a Dask scheduler, whose workers then do the runs.
        out: The folder for the runs, tables and report. Runs already there are not repeated.
        report: Whether to write the tables, figures and report into `out`, or the runs alone.
        test: The Wilcoxon test behind +, = and - in the paper tables: "signed_rank" or "rank_sum".
        progress: Called with the numbers of runs that are over and that there are in all.
        settings: Any field of `Protocol`, and `target`, `groups` and the other options of
            `read_table` for data files. They prevail over a suite's.

    Example:
        >>> study = run_study("wine", ["ibbo", "random"], runs=8, evals=200)
        >>> means = study.runs.groupby("algorithm").test_error.mean()
    """
    if jobs != -1 and not is_count(jobs):
        raise ValueError(f"jobs must be a number of processes, or -1 for all cores, not {jobs!r}")
    if scheduler is not None and jobs != 1:
        raise ValueError("give jobs or scheduler, not both: a cluster has its own workers")
    check_test(test)
    entrants, missing = load_entrants(algorithms, grid), dict[str, str]()
    counts = {name: n for name, n in (("runs", runs), ("evals", evals)) if n is not None}
    cases = load_cases(problems, counts | settings, missing)
    plan = plan_runs(cases, entrants)
    variants = [
        entrant.variant(dict.fromkeys(c.protocol.weight for c in cases)) for entrant in entrants
    ]
    folder = None if out is None else Path(out).expanduser()
    if folder is not None and report:
        StudyFolder(folder).check(cases)
    store = Store(folder and folder / "store")

    distinct = {planned.trial.key: planned for planned in plan}
    outcomes: dict[str, Record | Failure] = {
        key: record for key in distinct if (record := store.get(key)) is not None
    }
    to_do = [planned for key, planned in distinct.items() if key not in outcomes]
    check_runs(to_do)
    store.create()
    if folder is not None:
        index_released(folder)

    progress = progress or (lambda done, total: None)
    progress(len(outcomes), len(distinct))
    with closing(_spread([(p.case, p.trial) for p in to_do], jobs, scheduler)) as finished:
        for key, outcome in finished:
            if not isinstance(outcome, Failure):
                store.put(key, distinct[key].settings, outcome)
            outcomes[key] = outcome
            progress(len(outcomes), len(distinct))

    ended = [Run(p.case, p.label, p.trial.seed, p.trial.key, outcomes[p.trial.key]) for p in plan]
    study = Study(ended, variants, missing, reused=len(distinct) - len(to_do))
    if folder is not None and study.runs.empty and (folder / "runs.csv").exists():
        if report:  # the tables of the study before are worth more than none
            StudyFolder(folder).add({"failures.csv": csv_bytes(study.failures)}, cases)
    elif folder is not None:
        if report:
            write_study(study, folder, test)
        index_study(study, folder)
    _warn_of_gaps(study)
    return study


def _warn_of_gaps(study: Study) -> None:
    for name, why in study.missing.items():
        warnings.warn(FailedRunsNotice("{} is left out. {}", name, why), stacklevel=3)
    if len(study.failures):
        text = "{} of {} runs failed, first {} on {} with seed {}: {}"
        run = study.failed[0]
        first = map(visible, (run.algorithm, run.case.name, run.seed, run.record))
        notice = FailedRunsNotice(text, len(study.failures), len(study.ended), *first)
        warnings.warn(notice, stacklevel=3)


def _spread(work: Sequence[Job], jobs: int, scheduler: str | None) -> Outcomes:
    if scheduler is not None and work:
        try:
            from pymoo_fs.study.cluster import run_on_cluster
        except ImportError as cause:
            raise ImportError("a scheduler needs Dask: pip install 'pymoo_fs[dask]'") from cause
        return run_on_cluster(work, scheduler)
    processes = joblib.cpu_count() if jobs == -1 else jobs
    return run_here(work) if processes == 1 else run_on_processes(work, processes)
