"""Reproduce the five papers: the tables of docs/reproduction.md.

    PYMOO_FS_DATA=FOLDER python benchmarks/reproduce.py [PART ...] [--full] [--jobs N] [--out DIR]

Runs are stored, so the script can be stopped and resumed.
"""

import argparse
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from reproduction_plan import FAMILIES, FEWER_RUNS, NO_OTHER_RIVALS, STANDARDS
from sklearn.model_selection import RepeatedKFold

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.data import UnavailableError
from pymoo_fs.study import read_lineup, read_suite, run_study
from pymoo_fs.study.statistics import compare, friedman, tally
from pymoo_fs.study.tables import to_markdown

ROOT = Path(__file__).parents[1]
PUBLISHED = tomllib.loads((ROOT / "benchmarks" / "published.toml").read_text("utf-8"))
HELD_OUT = {"holdout": 0.3, "by_group": True}


def suite(name):
    return read_suite(ROOT / "problems" / f"{name}.toml")


def line_up(name):
    return read_lineup(ROOT / "algorithms" / f"{name}.toml")


def run_paper(paper, full, **options):
    """The line-up's runs under the paper's protocol, and its algorithm's with a hold-out added."""
    as_published, held_out = [], []
    for problem in suite(paper):
        name, algorithms = problem["name"], line_up(paper)
        if not full:
            problem["runs"] = FEWER_RUNS[paper].get(name, problem["runs"])
            if name in NO_OTHER_RIVALS:
                algorithms = [a for a in algorithms if a["name"] in FAMILIES[paper] + STANDARDS]
        try:
            study = run_study([problem], algorithms, **options)
        except UnavailableError as error:
            print(error, file=sys.stderr)
            continue
        errors = rescored(study) if paper == "ibbo" else study.runs.error
        as_published.append(study.runs.assign(error=errors))
        held_out.append(run_study([problem | HELD_OUT], algorithms[:1], **options).runs)
    return pd.concat(as_published), pd.concat(held_out)


def rescored(study):
    """Sindhu et al. score each run's subset again, by 10 x 10 folds of the same rows."""
    (case,) = study.cases.values()
    problem = FeatureSelectionProblem(
        case.rows.X,
        case.rows.target.labels,
        estimator=case.protocol.estimator,
        scale=case.protocol.scale,
        cv=RepeatedKFold(n_splits=10, n_repeats=10, random_state=0),
    )
    fronts = (study.front(case.name, run.algorithm, run.seed) for run in study.runs.itertuples())
    masks = [pd.Index(case.features).isin(f.features[f.chosen.idxmax()]) for f in fronts]
    return problem.evaluate(np.array(masks))[:, 0].tolist()


def figure(accuracy=np.nan, size=None):
    if np.isnan(accuracy):
        return "-"
    return f"{accuracy:.3f}" if size is None else f"{accuracy:.3f} ({size:.{int(size < 100)}f})"


def side_by_side(paper, ours, held_out):
    """Accuracy (size) on each set."""
    own, *rivals = FAMILIES[paper] + STANDARDS
    rows = {}
    for name, runs in ours.groupby("problem", sort=False):
        seen = runs.groupby("algorithm")[["error", "size"]].mean()
        unseen = held_out[held_out.problem == name].mean(numeric_only=True)
        published = PUBLISHED.get(paper, {}).get(own, {}).get(name, [np.nan])
        accuracy = 1 - seen.error
        gap = " †" * int(abs(accuracy[own] - published[0]) > 0.05)
        rows[name] = {
            "Runs": runs.seed.nunique(),
            "Published": figure(*published),
            "Ours": figure(accuracy[own], seen["size"][own]) + gap,
            "Held out": figure(1 - unseen.test_error),
            "All features": figure(1 - unseen.test_all_features_error),
        } | {rival: figure(accuracy[rival], seen["size"][rival]) for rival in rivals}
    table = pd.DataFrame(rows).T
    firsts = table.drop(columns="Runs").map(lambda text: text.split()[0]).replace("-", np.nan)
    table.loc["Mean"] = firsts.astype(float).mean().map(figure)
    return table.fillna("").rename_axis("Data set").reset_index()


def verdicts(runs, metrics):
    """Means and mean ranks over the sets that all ran on, and the first's wins/ties/losses."""
    names = runs.algorithm.unique()
    runs = runs[runs.groupby("problem").algorithm.transform("nunique") == len(names)]
    means = runs.groupby(["algorithm", "problem"]).mean(numeric_only=True).groupby("algorithm")
    means = means.mean().dropna(axis=1)
    table = {"Evaluations": means.n_evals.map("{:,.0f}".format)}
    if "error" in means:
        table["Accuracy"] = (1 - means.error).map(figure)
        table["Share kept"] = means.selection_ratio.map("{:.0%}".format)
    for metric, title in metrics.items():
        ranking, counts = friedman(runs, metric), tally(compare(runs, metric, names[0]))
        counts = counts.set_index("rival").filter(like="rank_sum")
        records = {rival: " ({}/{}/{})".format(*row) for rival, row in counts.iterrows()}
        heading = f"{title} (p = {ranking.p_value:.2g})"
        table[heading] = {n: f"{ranking.ranks[n]:.2f}{records.get(n, '')}" for n in names}
    heading = f"Over {runs.problem.nunique()} problems"
    return pd.DataFrame(table).loc[names].rename_axis(heading).reset_index()


def tables(part, full, **options):
    if part == "ibbo_functions":
        runs = run_study(suite(part), line_up(part), **options).runs
        medians = runs.pivot_table("value", "problem", "algorithm", "median", sort=False)
        return [medians.map("{:.2g}".format).reset_index(), verdicts(runs, {"value": "Value"})]
    if part == "gwo_srs_ablations":
        sets = [p for p in suite("gwo_srs") if full or p["name"] not in FEWER_RUNS["gwo_srs"]]
        runs = run_study(sets, line_up(part), **options).runs
        return [verdicts(runs, {"error": "Error", "size": "Size"})]
    ours, held_out = run_paper(part, full, **options)
    metrics = {"fitness": "Fitness", "hv": "Hypervolume"}
    return [side_by_side(part, ours, held_out), verdicts(ours, metrics)]


def main():
    parts = [*FAMILIES, "gwo_srs_ablations", "ibbo_functions"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--full", action="store_true", help="all runs and rivals on every set")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("results/reproduction"))
    given = parser.parse_args()
    if unknown := set(given.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()!r}; choose from {', '.join(parts)}")
    for part in given.parts:
        found = tables(part, given.full, jobs=given.jobs, out=given.out, report=False)
        print(f"## {part}\n", *map(to_markdown, found), sep="\n", flush=True)


if __name__ == "__main__":
    main()
