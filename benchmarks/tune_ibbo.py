"""Choose the classifier of each set in problems/ibbo.toml, as its authors did by trial.

Each setting gets one run of IBBO, under a seed that the reproduction does not use.
"""

from itertools import product

import pandas as pd
from reproduce import line_up, rescored, suite
from stored import local_sets

from pymoo_fs.study import run_study

GRID = list(product(("standard", "minmax"), (10, 100, 1000, 10_000)))


def accuracy(problem, scale, C):
    settings = {"scale": scale, "estimator": {"name": "kernel-elm", "C": C}}
    study = run_study([problem], line_up("ibbo")[:1], runs=1, seed=1000, **settings)
    return 1 - rescored(study)[0]


def main():
    for problem in suite("ibbo"):
        if problem["name"] in local_sets():
            found = pd.Series({point: accuracy(problem, *point) for point in GRID})
            print(problem["name"], *found.idxmax(), found.round(3).tolist(), flush=True)


if __name__ == "__main__":
    main()
