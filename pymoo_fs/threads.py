"""How many cores to use, and a shared thread pool for kernels that release the GIL."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import joblib
from threadpoolctl import LibController, ThreadpoolController

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# The environment of a worker process.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@cache
def _cores() -> int:
    # joblib and Dask tell a worker process its share of the cores through this variable.
    share = os.environ.get("OMP_NUM_THREADS", "")
    return min(joblib.cpu_count(), max(int(share), 1)) if share.isdigit() else joblib.cpu_count()


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(joblib.cpu_count(), thread_name_prefix="pymoo_fs")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def thread_count(n_jobs: int | None) -> int:
    """Resolve `n_jobs` as joblib does, within the cores that this process may use."""
    if n_jobs is None or n_jobs > 0:
        return n_jobs or 1
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not on_main_thread and joblib.parallel.get_active_backend()[0].nesting_level:
        return 1
    return max(_cores() + 1 + n_jobs, 1)


def thread_map(
    function: Callable[[Task], Outcome], tasks: Sequence[Task], threads: int
) -> list[Outcome]:
    """`function` of each task, in order. The calling thread works too, so it never waits idle."""
    if threads == 1 or len(tasks) == 1:
        return [function(task) for task in tasks]
    outcomes: list[Any] = [None] * len(tasks)
    waiting = iter(range(len(tasks)))

    def work() -> None:
        try:
            for index in waiting:
                outcomes[index] = function(tasks[index])
        finally:
            list(waiting)  # after an error or Ctrl-C, the others take no further task

    helpers = [_pool().submit(work) for _ in range(min(threads, len(tasks)) - 1)]
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return outcomes


@cache
def _libraries() -> list[LibController]:
    return ThreadpoolController().lib_controllers


@contextmanager
def one_native_thread() -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread: their results can depend on how they split a job."""
    busy = [(library, n) for library in _libraries() if (n := library.num_threads or 1) > 1]
    for library, _ in busy:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, n in busy:
            library.set_num_threads(n)
