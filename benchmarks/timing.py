"""Clocks for the speed benchmarks."""

import json
import subprocess
import sys
import time

import numpy as np


def seconds(work, patience=0.4, most=7):
    """The shortest of some runs: up to `most`, and one if that takes over `patience` seconds."""
    times = []
    while not times or (sum(times) < patience and len(times) < most):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def random_masks(count, n_features, selected):
    """Up to `count` distinct masks of one size."""
    rng = np.random.default_rng(0)
    return np.unique([rng.permutation(n_features) < selected for _ in range(count)], axis=0)


def per_subset(problem, masks):
    """Milliseconds a subset through `problem.evaluate`, with a cold cache and compiled kernels."""

    def work():
        problem.scorer.cache.clear()
        problem.evaluate(masks)

    problem.evaluate(masks[:1])
    return 1000 * seconds(work) / len(masks)


def in_new_process(setup, work):
    """The seconds that some code takes, and the peak megabytes of its whole process."""
    code = (
        f"import time, warnings\nwarnings.simplefilter('ignore')\n{setup}\n"
        f"start = time.perf_counter()\n{work}\nelapsed = time.perf_counter() - start\n"
        "peak = open('/proc/self/status').read().split('VmHWM:')[1].split()[0]\n"
        "print([elapsed, int(peak) / 1024])"
    )
    return json.loads(subprocess.check_output([sys.executable, "-c", code]).splitlines()[-1])
