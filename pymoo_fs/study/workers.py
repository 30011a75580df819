"""Running trials in this process or in local ones."""

from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from pymoo_fs.storage.store import Record
from pymoo_fs.study.cases import Case
from pymoo_fs.study.trial import DIED, Failure, Trial, attempt
from pymoo_fs.threads import ONE_THREAD

Job = tuple[Case, Trial]
Outcomes = Generator[tuple[str, Record | Failure], None, None]

_IDLE_SECONDS = 30  # after which the workers of a killed study end by themselves


def run_here(jobs: Sequence[Job]) -> Outcomes:
    """Each trial's key and outcome."""
    for case, trial in jobs:
        yield trial.key, attempt(case.subject, trial)


def run_on_processes(jobs: Sequence[Job], processes: int) -> Outcomes:
    """Each trial's key and outcome, as it finishes.

    A process that dies takes the whole pool with it. The trials then under way are repeated one
    by one, so that only the one to blame fails.
    """
    waiting = deque(jobs)
    while waiting:
        lost: list[Job] = []
        yield from _until_broken(waiting, lost, min(processes, len(waiting)))
        suspects = deque(lost)
        while suspects:
            lost.clear()
            yield from _until_broken(suspects, lost, 1)
            for _, trial in lost:
                yield trial.key, DIED


def _until_broken(waiting: deque[Job], lost: list[Job], processes: int) -> Outcomes:
    """Work through `waiting`. If the pool breaks, stop and add the unfinished jobs to `lost`."""
    pool = ProcessPoolExecutor(processes, timeout=_IDLE_SECONDS, env=ONE_THREAD)
    running: dict[Future, Job] = {}
    try:
        while running or (waiting and not lost):
            # A queue keeps workers busy between runs. A lone suspect must have no company.
            while waiting and not lost and len(running) < 2 * processes - 1:
                job = waiting.popleft()
                try:
                    running[pool.submit(attempt, job[0].subject, job[1])] = job
                except BrokenProcessPool:
                    lost.append(job)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, error = running.pop(future), future.exception()
                if isinstance(error, BrokenProcessPool):
                    lost.append(job)
                else:
                    yield job[1].key, Failure.of(error) if error else future.result()
    finally:
        pool.shutdown(kill_workers=bool(running))
