"""Tasks shared between this process and helper processes, for work that holds the GIL.

A helper takes seconds to import the package. Until it has, it is given no task, so it never makes
a short job longer. This module imports no numerical stack, so that helpers can be called early.
"""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from importlib import import_module
from multiprocessing import current_process
from typing import Generic, TypeVar

from joblib.externals.loky import ProcessPoolExecutor

from pymoo_fs.threads import ONE_THREAD, thread_count

Outcome = TypeVar("Outcome")

_IDLE_SECONDS = 120

_helpers: list[ProcessPoolExecutor] = []  # each has one process


def _enlist(parent: int) -> None:
    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=leave_with_parent, daemon=True).start()
    import_module("pymoo_fs.selection.assessment")


def _started() -> ProcessPoolExecutor:
    options = {"initargs": [os.getpid()], "timeout": _IDLE_SECONDS, "env": ONE_THREAD}
    helper = ProcessPoolExecutor(1, initializer=_enlist, **options)
    with suppress(ValueError), ExitStack() as undo:  # only the main thread may set a handler
        # The process inherits this, which shields it from Ctrl-C until it is enlisted.
        undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        helper.submit(os.getpid)
    threading._register_atexit(dismiss)  # type: ignore[attr-defined]  # before loky's, which waits
    return helper


def call(n_jobs: int | None, most: int) -> list[ProcessPoolExecutor]:
    """Up to `most` helpers, which leave a core to this process. They may still be starting.

    A process that is itself someone's worker gets none.
    """
    count = min(thread_count(n_jobs) - 1, most) * (current_process().name == "MainProcess")
    _helpers.extend(_started() for _ in range(count - len(_helpers)))
    return _helpers[:count]


def dismiss() -> None:
    """End all helpers now."""
    while _helpers:
        _helpers.pop().shutdown(kill_workers=True)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.clear)


def _noting(task: Callable[[], Outcome]) -> tuple[Outcome, list[Warning | str]]:
    with warnings.catch_warnings(record=True, action="always") as caught:
        return task(), [warning.message for warning in caught or ()]


class Crew(Generic[Outcome]):
    """Helpers start on the tasks at once, and this process joins them in `outcomes`."""

    def __init__(
        self, tasks: Sequence[Callable[[], Outcome]], helpers: Sequence[ProcessPoolExecutor]
    ) -> None:
        self._tasks, self._waiting = tasks, iter(range(len(tasks)))
        self._away: dict[int, Future] = {}
        self._lock = threading.Lock()
        for helper in helpers:
            threading.Thread(target=self._employ, args=[helper], daemon=True).start()

    def _employ(self, helper: ProcessPoolExecutor) -> None:
        with suppress(Exception):  # `outcomes` does what is left
            helper.submit(os.getpid).result()
            while True:
                with self._lock:
                    index = next(self._waiting)
                    self._away[index] = helper.submit(_noting, self._tasks[index])
                self._away[index].result()

    def outcomes(self, on_progress: Callable[[float], None]) -> list[Outcome]:
        """A task that failed elsewhere is done here, where its error has a traceback."""
        done: dict[int, Outcome] = {}
        for index in self._waiting:
            done[index] = self._tasks[index]()
            away = sum(future.done() for future in list(self._away.values()))
            on_progress((len(done) + away) / len(self._tasks))
        with self._lock:
            away_tasks = dict(self._away)
        for index in (i for i in range(len(self._tasks)) if i not in done):
            if index in away_tasks and away_tasks[index].exception() is None:
                done[index], messages = away_tasks[index].result()
                for message in messages:
                    warnings.warn(message, stacklevel=2)
            else:
                dismiss()
                done[index] = self._tasks[index]()
        on_progress(1)
        return [done[index] for index in range(len(self._tasks))]

    def close(self) -> None:
        """Hand out no more tasks, and end any under way."""
        with self._lock:
            list(self._waiting)
        if not all(future.done() for future in self._away.values()):
            dismiss()
