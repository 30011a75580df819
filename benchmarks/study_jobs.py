"""How much faster `pymoo-fs study` is with `--jobs 2` than with one process.

    python benchmarks/study_jobs.py [--runs N] [--repeats N]

It times the whole command, from start-up to the written report, on bundled data. Run it on an idle
machine with at least two cores. The target is a ratio of 1.7.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time

COMMAND = [sys.executable, "-c", "from pymoo_fs.cli import main; main()", "study"]
STUDY = "--problems breast_ew --algorithms v-bmsgo,gwo-srs,ibbo,mhgs,ncobl-mofsa,nsga2 --evals 6000"


def seconds(runs: int, jobs: int) -> float:
    with tempfile.TemporaryDirectory() as out:
        options = [*STUDY.split(), "--runs", str(runs), "--jobs", str(jobs), "--out", out]
        start = time.perf_counter()
        subprocess.run([*COMMAND, *options], check=True, capture_output=True)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=20, help="runs of each of six algorithms")
    parser.add_argument("--repeats", type=int, default=1)
    options = parser.parse_args()

    seconds(runs=1, jobs=1)  # leaves the compiled kernels on disk
    ratios = []
    for _ in range(options.repeats):
        one, two = seconds(options.runs, 1), seconds(options.runs, 2)
        ratios.append(one / two)
        print(f"{6 * options.runs} runs: {one:.1f} s with --jobs 1, {two:.1f} s with --jobs 2")
    print(f"Ratio: {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    main()
