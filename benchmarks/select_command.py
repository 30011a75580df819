"""`pymoo-fs select`, assessment included, against one plain pymoo and scikit-learn search.

    python benchmarks/select_command.py data.csv --target diagnosis [--repeats N]

Both are timed as whole processes with warm caches. The plain search is stock NSGA-II over
`cross_val_score` of 5-NN on the numeric columns that `select` considers, scaled once, with 5,000
evaluations and no assessment. Run it on an idle machine. The target is a ratio of 5.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time


def plain_search(file: str, target: str, features: list[str], evals: int) -> float:
    """What a user of the two libraries would write. Returns the lowest search error."""
    import pandas as pd
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.core.problem import ElementwiseProblem
    from pymoo.operators.crossover.pntx import TwoPointCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation
    from pymoo.operators.sampling.rnd import BinaryRandomSampling
    from pymoo.optimize import minimize
    from sklearn.model_selection import StratifiedKFold, cross_val_score
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.preprocessing import minmax_scale

    table = pd.read_csv(file)
    X, y = minmax_scale(table[features].fillna(table[features].median())), table[target]
    y, folds = pd.factorize(y)[0], StratifiedKFold(5, shuffle=True, random_state=0)

    class Subsets(ElementwiseProblem):
        def _evaluate(self, x, out, *args, **kwargs):
            scores = (
                cross_val_score(KNeighborsClassifier(), X[:, x], y, cv=folds) if x.any() else [0]
            )
            out["F"] = [1 - statistics.fmean(scores), x.sum()]

    algorithm = NSGA2(
        pop_size=min(100, evals),
        sampling=BinaryRandomSampling(),
        crossover=TwoPointCrossover(),
        mutation=BitflipMutation(),
    )
    problem = Subsets(n_var=X.shape[1], n_obj=2, xl=0, xu=1, vtype=bool)
    return minimize(problem, algorithm, ("n_eval", evals), seed=0).F[:, 0].min()


def timed(words: list[str], given: str = "") -> tuple[float, float, str]:
    """A Python process's wall time, its CPU time and its output."""
    start, cpu = time.perf_counter(), sum(os.times()[2:4])
    run = subprocess.run([sys.executable, *words], input=given, capture_output=True, text=True)
    if run.returncode:
        sys.exit(run.stderr)
    return time.perf_counter() - start, sum(os.times()[2:4]) - cpu, run.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", help="a CSV file with a header and a class column")
    parser.add_argument("--target", default="diagnosis")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--plain-evals", type=int, default=5000)
    parser.add_argument("--select-evals", help="by default, the command's own budget")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(plain_search(options.file, **json.load(sys.stdin)))
        return

    select = [
        "-m",
        "pymoo_fs",
        "select",
        options.file,
        "--target",
        options.target,
        "--model",
        "knn",
        "--json",
    ]
    select += ["--evals", options.select_evals] if options.select_evals else []
    result = json.loads(timed(select)[2])  # also leaves the compiled kernels on disk
    numeric = [name for name in result["features"] if name not in result["categorical"]]
    job = {"target": result["target"], "features": numeric, "evals": options.plain_evals}
    ratios = []
    for _ in range(options.repeats):
        wall, cpu, _ = timed(select)
        plain_wall, plain_cpu, error = timed([__file__, options.file, "--child"], json.dumps(job))
        ratios.append(plain_wall / wall)
        print(
            f"select: {wall:.1f} s ({cpu:.1f} s of CPU); "
            f"plain search: {plain_wall:.1f} s ({plain_cpu:.1f} s of CPU)"
        )
    lowest = result["front"][-1]["search_error"]
    print(f"Lowest search error: select {lowest:.4f}, plain search {float(error):.4f}")
    print(f"Ratio of wall times: {statistics.median(ratios):.1f}")


if __name__ == "__main__":
    main()
