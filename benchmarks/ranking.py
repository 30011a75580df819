"""Rank the algorithms at equal budgets, each at the better of two populations.

    PYMOO_FS_DATA=FOLDER python benchmarks/ranking.py [all] [rivals] [--jobs N] [--out DIR]

Targets among the rivals: `guided` is first in search hypervolume on 80% of the sets, and has the
best mean rank by held-out hypervolume. Runs are stored, so the script can be stopped and resumed.
"""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean
from stored import local_sets

from pymoo_fs.algorithms import algorithm_names, get_algorithm
from pymoo_fs.data import load_dataset
from pymoo_fs.study import read_suite, run_study
from pymoo_fs.study.statistics import friedman
from pymoo_fs.study.tables import to_markdown

RIVALS = [
    *("nsga2", "nsga2-textbook", "moead", "nsga3", "spea2", "sms-emoa", "daea", "sparse-ea"),
    *("prdh", "mffs", "fppfs", "sm-moea", "vgs-moea", "mskea", "dmbde", "moead-dyn"),
]
SMALL_POPULATION = 20
MOST_SEARCHED, MOST_ROWS = 300, 1000
METRICS = {
    "hv": "HV",
    "fitness": "Fitness",
    "test_hv": "Held-out HV",
    "test_error": "Held-out error",
}


def populations(name, evals):
    """The algorithm as it comes, and with a small population if that is another."""
    own = get_algorithm(name).pop_size or evals // 50
    is_fixed = name in ("guided", "random") or own == SMALL_POPULATION
    small = {"name": name, "label": f"{name} small", "pop_size": SMALL_POPULATION}
    return [{"name": name, "label": name}, *[small] * (not is_fixed)]


def tuned_runs(problem, names, **options):
    """The first seed's search hypervolume chooses each algorithm's population for this problem."""
    tried = [populations(name, problem["evals"]) for name in names]
    pilot = run_study([problem], [entry for pair in tried for entry in pair], runs=1, **options)
    hv = pilot.runs.set_index("algorithm").hv
    chosen = [max(pair, key=lambda entry: hv[entry["label"]]) for pair in tried]
    runs = run_study([problem], chosen, **options).runs
    is_small = runs.algorithm.str.endswith(" small")
    return runs.assign(algorithm=runs.algorithm.str.removesuffix(" small"), is_small=is_small)


def shortened(name):
    """A set of which a run searches at most 300 rows, and is tested on at most 700."""
    data = load_dataset(name)
    rows = np.sort(np.random.default_rng(0).permutation(len(data.y))[:MOST_ROWS])
    groups = None if data.groups is None else data.groups.iloc[rows]
    data = replace(data, X=data.X.iloc[rows], y=data.y.iloc[rows], groups=groups)
    return {"data": data, "holdout": max(0.3, 1 - MOST_SEARCHED / len(rows))}


def table(runs):
    rankings = {title: friedman(runs, metric) for metric, title in METRICS.items()}
    hv, each = runs.pivot_table("hv", "problem", "algorithm").round(9), runs.groupby("algorithm")
    columns = {title: ranking.ranks for title, ranking in rankings.items()} | {
        "First in HV": hv.eq(hv.max(axis=1), axis=0).sum(),
        "Search accuracy": (1 - each.error.mean()).map("{:.3f}".format),
        "Held-out accuracy": (1 - each.test_error.mean()).map("{:.3f}".format),
        "Features": each["size"].agg(gmean).map("{:.1f}".format),
        f"Sets at {SMALL_POPULATION}": runs[runs.is_small].groupby("algorithm").problem.nunique(),
        "Seconds": each.seconds.agg(gmean).map("{:.2f}".format),
    }
    ranked = pd.DataFrame(columns).fillna(0).convert_dtypes().sort_values("HV", kind="stable")
    tests = ", ".join(f"{title} {ranking.p_value:.2g}" for title, ranking in rankings.items())
    return (
        f"{to_markdown(ranked.rename_axis('Algorithm').reset_index())}\nFriedman's p: {tests}. "
        f"The critical difference is {rankings['HV'].critical_difference:.1f}. "
        f"All features: held-out accuracy {1 - runs.test_all_features_error.mean():.3f}.\n"
        f"{hv.idxmax(axis=1)[hv['guided'] < hv.max(axis=1)].to_string()}\n"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["all", "rivals"])
    parser.add_argument("--sets", nargs="+", help="for the rivals")
    parser.add_argument("--seeds", type=int, default=3, help="for the rivals")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("results/ranking"))
    given = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    for part in given.parts:
        if part == "all":
            names = [name for name in algorithm_names() if name != "exhaustive"]
            problems = read_suite(Path(__file__).parents[1] / "problems" / "ranking.toml")
        else:
            names, budget = ["guided", *RIVALS], {"evals": 5000, "runs": given.seeds}
            problems = (shortened(name) | budget for name in given.sets or local_sets(30))
        options = {"jobs": given.jobs, "out": given.out, "report": False}
        runs = pd.concat(tuned_runs(problem, names, **options) for problem in problems)
        runs.to_csv(given.out / f"{part}.csv", index=False)
        print(f"## {part}\n\n{table(runs)}", flush=True)


if __name__ == "__main__":
    main()
