"""Running trials on a Dask cluster. Importing this module needs the `dask` extra."""

import pickle
import warnings
from collections.abc import Sequence
from contextlib import ExitStack

import cloudpickle
from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker
from pymoo.core.problem import Problem

from pymoo_fs import __version__
from pymoo_fs.problems.rows import Rows
from pymoo_fs.storage.store import Record
from pymoo_fs.study.trial import DIED, Failure, attempt
from pymoo_fs.study.workers import Job, Outcomes


class _Holder(WorkerPlugin):
    """Keeps a data set on every worker, also on those that join or restart later.

    Scattered data would not do: Dask drops spare copies, and loses the last with its worker.
    """

    def __init__(self, data: Rows | Problem) -> None:
        self.data = data


def _attempt(holder: str, trial: bytes, version: str) -> Record | Failure:
    if version != __version__:
        return Failure(f"the worker has pymoo_fs {__version__}, not {version}")
    return attempt(get_worker().plugins[holder].data, pickle.loads(trial))  # type: ignore[attr-defined]


def run_on_cluster(jobs: Sequence[Job], address: str) -> Outcomes:
    """Each trial's key and outcome, as it finishes.

    Dask repeats the runs of a lost worker, but in the end blames all that waited there. Those are
    then repeated one by one, so that only the guilty one fails.
    """
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as cause:
        raise ValueError(f"no Dask scheduler answers at {address!r}: {cause}") from cause
    with client, ExitStack() as cleanup:
        if not client.nthreads():
            warnings.warn(f"Waiting for a worker to join the scheduler at {address}.", stacklevel=2)
        for digest, data in {case.digest: case.subject for case, _ in jobs}.items():
            client.register_plugin(_Holder(data), name=client.id + digest)
            cleanup.callback(client.unregister_worker_plugin, client.id + digest)
        suspects: list[Job] = []
        yield from _submit(client, jobs, suspects)
        for job in suspects:
            lost: list[Job] = []
            yield from _submit(client, [job], lost)
            yield from ((trial.key, DIED) for _, trial in lost)


def _submit(client: Client, jobs: Sequence[Job], lost: list[Job]) -> Outcomes:
    """Run some jobs, and add to `lost` those whose workers died too often."""
    # As bytes, a trial passes through the scheduler without its needing the user's classes.
    futures = client.map(
        _attempt,
        [client.id + case.digest for case, _ in jobs],
        [cloudpickle.dumps(trial) for _, trial in jobs],
        version=__version__,
        pure=False,
    )
    by_key = {future.key: job for future, job in zip(futures, jobs, strict=True)}
    for future in as_completed(futures, loop=client.loop):
        job = by_key[future.key]
        try:
            yield job[1].key, future.result()
        except KilledWorker:
            lost.append(job)
        except Exception as error:
            yield job[1].key, Failure.of(error)
        future.release()
