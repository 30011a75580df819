"""A study from start to end: plan the runs, do those that the store lacks, gather the results."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import joblib

from pymoo_fs import __version__
from pymoo_fs.messages import FailedRunsNotice
from pymoo_fs.storage.fingerprint import describe, fingerprint
from pymoo_fs.storage.store import Record, Store
from pymoo_fs.study.cases import Case, blaming, load_cases
from pymoo_fs.study.folder import StudyFolder
from pymoo_fs.study.lineup import Entrant, load_entrants
from pymoo_fs.study.output import write_study
from pymoo_fs.study.protocol import is_count
from pymoo_fs.study.results import Run, Study
from pymoo_fs.study.trial import Failure, Trial, make_problem
from pymoo_fs.study.workers import Job, Outcomes, run_here, run_on_processes


class _Planned(NamedTuple):
    case: Case
    label: str
    trial: Trial
    settings: dict[str, Any]


def run_study(
    problems: Any,
    algorithms: Any,
    *,
    runs: int | None = None,
    evals: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    out: str | Path | None = None,
    report: bool = True,
    progress: Callable[[int, int], None] | None = None,
    **settings: Any,
) -> Study:
    """Run every algorithm on every problem, on the same splits and with the same budget.

    A run that fails is listed in the result's `failures`, with a warning; the others go on.

    Args:
        problems: One or a list of: a data set's name, a data file, a TOML suite, a `Dataset`, a
            tuple (X, y) or (X, y, groups), or a dict like a suite's entry. Or a dict of such
            items by label.
        algorithms: One or a list of: a registered name, a TOML line-up, an instance, or a dict
            like a line-up's entry. Or a dict of such items by label. The statistics compare the
            first with the others.
        runs: Runs of each algorithm on each problem; by default the suite's, else 10.
        evals: Evaluations in a run; by default the suite's budget, else 2,000.
        jobs: Local processes; -1 is one for each core.
        scheduler: The address of a Dask scheduler, whose workers then do the runs.
        out: The folder for the runs, tables and report. Runs already there are not repeated.
        report: Whether to write the tables, figures and report into `out`, or the runs alone.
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
    entrants = load_entrants(algorithms)
    counts = {name: n for name, n in (("runs", runs), ("evals", evals)) if n is not None}
    cases = load_cases(problems, counts | settings)
    plan = list(_plan(cases, entrants))
    folder = None if out is None else Path(out).expanduser()
    if folder is not None and report:
        StudyFolder(folder).check(case.file for case in cases)
    store = Store(folder and folder / "store")

    distinct = {planned.trial.key: planned for planned in plan}
    outcomes: dict[str, Record | Failure] = {
        key: record for key in distinct if (record := store.get(key)) is not None
    }
    missing = [planned for key, planned in distinct.items() if key not in outcomes]
    for case in dict.fromkeys(planned.case for planned in missing):
        with blaming(case.name), warnings.catch_warnings(action="ignore"):  # runs record them
            make_problem(case.rows, case.protocol, seed=1)

    progress = progress or (lambda done, total: None)
    progress(len(outcomes), len(distinct))
    with closing(_spread([(p.case, p.trial) for p in missing], jobs, scheduler)) as finished:
        for key, outcome in finished:
            if not isinstance(outcome, Failure):
                store.put(key, distinct[key].settings, outcome)
            outcomes[key] = outcome
            progress(len(outcomes), len(distinct))

    ended = [Run(p.case, p.label, p.trial.seed, outcomes[p.trial.key]) for p in plan]
    study = Study(ended, reused=len(distinct) - len(missing))
    if folder is not None and report:
        write_study(study, folder)
    if len(study.failures):
        first = study.failures.iloc[0]
        text = "{} of {} runs failed, first {} on {} with seed {}: {}"
        facts = first.algorithm, first.problem, first.seed, first.cause
        warnings.warn(FailedRunsNotice(text, len(study.failures), len(plan), *facts), stacklevel=2)
    return study


def _plan(cases: Sequence[Case], entrants: Sequence[Entrant]) -> Iterator[_Planned]:
    for case in cases:
        protocol = case.protocol
        rules = describe({name: value for name, value in vars(protocol).items() if name != "runs"})
        for entrant in entrants:
            algorithm = entrant.build(protocol.weight)
            shared = {
                "version": __version__,
                "data": case.digest,
                "protocol": rules,
                "algorithm": describe(algorithm),
            }
            for seed in range(1, protocol.runs + 1):
                settings = shared | {"seed": seed}
                trial = Trial(fingerprint(settings), protocol, algorithm, seed)
                yield _Planned(case, entrant.label, trial, settings)


def _spread(work: Sequence[Job], jobs: int, scheduler: str | None) -> Outcomes:
    if scheduler is not None and work:
        try:
            from pymoo_fs.study.cluster import run_on_cluster
        except ImportError as cause:
            raise ImportError("a scheduler needs Dask: pip install 'pymoo_fs[dask]'") from cause
        return run_on_cluster(work, scheduler)
    processes = joblib.cpu_count() if jobs == -1 else jobs
    return run_here(work) if processes == 1 else run_on_processes(work, processes)
