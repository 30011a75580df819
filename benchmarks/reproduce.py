"""Reproduce the five papers and rank all algorithms: the tables of docs/reproduction.md.

    PYMOO_FS_DATA=FOLDER python benchmarks/reproduce.py [PART ...] [--full] [--jobs N] [--out DIR]

A part is a paper's name or "ranking". Runs are stored, so the script can be stopped and resumed.
"""

import argparse
import sys
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from reproduction_plan import EVALS, FEWEST_RUNS, LINE_UPS, MEMBERS, RUNS
from sklearn.model_selection import RepeatedKFold

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import algorithm_names
from pymoo_fs.data import UnavailableError
from pymoo_fs.study import Study, read_lineup, read_suite, run_study
from pymoo_fs.study.statistics import compare, friedman, tally
from pymoo_fs.study.tables import to_markdown

ROOT = Path(__file__).parents[1]
PUBLISHED = tomllib.loads((ROOT / "benchmarks" / "published.toml").read_text("utf-8"))
HELD_OUT = {"holdout": 0.3, "by_group": True}


def run_paper(paper: str, full: bool, **options: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The runs under the paper's protocol, and those with a hold-out added to it."""
    line_up = read_lineup(ROOT / "algorithms" / f"{paper}.toml")
    line_up = [entry for entry in line_up if entry["name"] in LINE_UPS[paper]]
    as_published, held_out = [], []
    for problem in read_suite(ROOT / "problems" / f"{paper}.toml"):
        name, algorithms = problem["name"], line_up
        if not full:
            problem["runs"] = RUNS[paper].get(name, FEWEST_RUNS)
            if name in EVALS[paper]:
                problem["evals"] = EVALS[paper][name]
            if name in MEMBERS:
                algorithms = [entry | {"pop_size": MEMBERS[name]} for entry in line_up]
        try:
            study = run_study([problem], algorithms, **options)
        except UnavailableError as error:
            print(error, file=sys.stderr)
            continue
        errors = rescored(study) if paper == "ibbo" else study.runs.error
        as_published.append(study.runs.assign(error=errors))
        held_out.append(run_study([problem | HELD_OUT], algorithms, **options).runs)
    return pd.concat(as_published), pd.concat(held_out)


def rescored(study: Study) -> list[float]:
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


def figure(accuracy: float = np.nan, size: float | None = None) -> str:
    if np.isnan(accuracy):
        return "-"
    return f"{accuracy:.3f}" if size is None else f"{accuracy:.3f} ({size:.{int(size < 100)}f})"


def side_by_side(
    paper: str, ours: pd.DataFrame, held_out: pd.DataFrame, full: bool
) -> pd.DataFrame:
    """Accuracy (size) of the paper's algorithm, then its rivals' accuracies: ours / held out."""
    own, *rivals = LINE_UPS[paper]
    rows = []
    for name, runs in ours.groupby("problem", sort=False):
        seen = runs.groupby("algorithm")[["error", "size"]].mean()
        unseen = held_out[held_out.problem == name].groupby("algorithm").mean(numeric_only=True)
        published = PUBLISHED.get(paper, {}).get(own, {}).get(name, [np.nan])
        cut = None if full else EVALS[paper].get(name)
        accuracy = 1 - seen.error[own]
        row = {
            "Data set": name + (f" (cut to {cut})" if cut else ""),
            "Runs": runs.seed.nunique(),
            "Published": figure(*published),
            "Ours": figure(accuracy, seen["size"][own])
            + (" †" if abs(accuracy - published[0]) > 0.05 else ""),
            "Held out": figure(1 - unseen.test_error[own], unseen["size"][own]),
            "All features": figure(1 - unseen.test_all_features_error[own]),
        }
        for rival in rivals:
            row[rival] = f"{1 - seen.error[rival]:.3f} / {1 - unseen.test_error[rival]:.3f}"
        rows.append(row)
    return pd.DataFrame(rows)


def verdicts(paper: str, ours: pd.DataFrame, held_out: pd.DataFrame) -> pd.DataFrame:
    """Means and mean ranks over the sets, and the first algorithm's wins/ties/losses."""
    names = LINE_UPS[paper]
    sets = ours.groupby(["algorithm", "problem"]).mean(numeric_only=True).groupby("algorithm")
    unseen = held_out.groupby(["algorithm", "problem"]).test_error.mean().groupby("algorithm")
    published = PUBLISHED.get(paper, {})
    table = {
        "Published": {
            name: figure(np.mean([pair[0] for pair in published.get(name, {0: [np.nan]}).values()]))
            for name in names
        },
        "Ours": (1 - sets.error.mean()).map(figure),
        "Held out": (1 - unseen.mean()).map(figure),
        "Share kept": sets.selection_ratio.mean().map("{:.0%}".format),
    }
    for title, runs, metric in (
        ("Fitness", ours, "fitness"),
        ("Hypervolume", ours, "hv"),
        ("Held-out error", held_out, "test_error"),
    ):
        ranking, counts = friedman(runs, metric), tally(compare(runs, metric, names[0]))
        counts = counts.set_index("rival").filter(like="rank_sum")
        records = {rival: " ({}/{}/{})".format(*row) for rival, row in counts.iterrows()}
        heading = f"{title} (p = {ranking.p_value:.2g})"
        table[heading] = {n: f"{ranking.ranks[n]:.2f}{records.get(n, '')}" for n in names}
    return pd.DataFrame(table).loc[names].rename_axis("Algorithm").reset_index()


def rank_all(**options: Any) -> str:
    names = [name for name in algorithm_names() if name != "exhaustive"]
    study = run_study(ROOT / "problems" / "ranking.toml", names, **options)
    runs, rankings = study.runs.groupby("algorithm"), study.rankings
    titles = {
        "hv": "HV",
        "fitness": "Fitness",
        "test_hv": "Held-out HV",
        "test_error": "Held-out error",
    }
    table = pd.DataFrame({title: rankings[metric].ranks for metric, title in titles.items()})
    table["Search accuracy"] = (1 - runs.error.mean()).map(figure)
    table["Held-out accuracy"] = (1 - runs.test_error.mean()).map(figure)
    table["Features"] = np.exp(np.log(study.runs["size"]).groupby(study.runs.algorithm).mean())
    table = table.sort_values("Held-out HV", kind="stable").rename_axis("Algorithm").reset_index()
    tests = ", ".join(f"{title} {rankings[m].p_value:.2g}" for m, title in titles.items())
    return (
        f"{to_markdown(table)}\nFriedman's p: {tests}. "
        f"The critical difference is {rankings['hv'].critical_difference:.1f}. "
        f"All features: held-out accuracy {1 - study.runs.test_all_features_error.mean():.3f}.\n"
    )


def main() -> None:
    parts = [*LINE_UPS, "ranking"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--full", action="store_true", help="every paper's own runs and budget")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("results/reproduction"))
    given = parser.parse_args()
    if unknown := set(given.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()!r}; choose from {', '.join(parts)}")

    options = {"jobs": given.jobs, "out": given.out, "report": False}
    for part in given.parts:
        print(f"## {part}\n", flush=True)
        if part == "ranking":
            print(rank_all(**options))
        else:
            runs = run_paper(part, given.full, **options)
            print(to_markdown(side_by_side(part, *runs, given.full)))
            print(to_markdown(verdicts(part, *runs)))


if __name__ == "__main__":
    main()
