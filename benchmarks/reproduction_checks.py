"""Tests of the explanations that docs/reproduction.md gives for gaps from published accuracies.

    PYMOO_FS_DATA=FOLDER python benchmarks/reproduction_checks.py [CHECK ...]

Each check changes one thing in a paper's protocol, and prints mean accuracies (sizes).
"""

import argparse
import warnings
from dataclasses import replace

import pandas as pd
from pymoo.core.problem import Problem
from reproduce import PUBLISHED, figure, line_up, rescored, suite
from reproduction_plan import FEWER_RUNS

from pymoo_fs.data import load_dataset
from pymoo_fs.study import run_study
from pymoo_fs.study.sources import build_function


def runs_of(paper, name, algorithm=None, **changes):
    """The runs of a paper's own algorithm on one of its sets, with some changes to either."""
    (problem,) = (entry for entry in suite(paper) if entry["name"] == name)
    problem["runs"] = FEWER_RUNS[paper].get(name, problem["runs"])
    if "data" in changes:
        del problem["name"]
    study = run_study([problem | changes], [algorithm or line_up(paper)[0]])
    return study.runs.assign(error=rescored(study)) if paper == "ibbo" else study.runs


def own(paper, **parameters):
    return line_up(paper)[0] | parameters


def mean(runs):
    return figure(1 - runs.error.mean(), runs["size"].mean())


def best_of_all_subsets():
    """What no search can beat, under NCOBL-MOFSA's protocol."""
    for name in ("breast_cancer_ljubljana", "liver_disorders", "primary_tumor", "lymphography"):
        yield name, mean(runs_of("ncobl_mofsa", name, "exhaustive", evals=2**18))
    yield "hepatitis", mean(runs_of("ncobl_mofsa", "hepatitis", "exhaustive", evals=2**19))


def semeion_with_labels():
    """Nine of the ten label columns become features, and the tenth the class."""
    data = load_dataset("semeion")
    labels = pd.get_dummies(data.y, prefix="digit", dtype=float)
    data = replace(data, X=data.X.join(labels.iloc[:, :9]), y=labels.iloc[:, 9].astype(int))
    yield "v-bmsgo", mean(runs_of("bmsgo", "semeion", data=data))


def without_repulsion():
    """GWO-SRS where it does better here than in its paper."""
    for name in ("waveform", "krvskp", "exactly"):
        yield name, mean(runs_of("gwo_srs", name, own("gwo_srs", repulsion="none")))


def untuned_classifier():
    """IBBO with the kernel ELM's defaults, in place of the settings chosen for the set."""
    for name in ("9_tumors", "meter_c"):
        yield name, mean(runs_of("ibbo", name, estimator="kernel-elm", scale="standard"))


class Shifted(Problem):
    """A function whose optimum lies halfway to the upper bounds, and not at the origin."""

    def __init__(self, function):
        super().__init__(n_var=function.n_var, xl=function.xl, xu=function.xu)
        self.function = function

    def _evaluate(self, X, out):
        out["F"] = self.function.evaluate(X - self.xu / 2)


def shifted_functions():
    """Median values in IBBO's first experiment, with the optimum off the origin."""
    for entry in suite("ibbo_functions")[:-1]:
        name, bounds = entry["function"], entry.pop("bounds", None)
        entry["function"] = Shifted(build_function(name, entry.pop("n_var"), bounds))
        runs = run_study([entry], line_up("ibbo_functions")).runs
        medians = runs.groupby("algorithm").value.median().sort_values()
        yield name, ", ".join(f"{label} {value:.2g}" for label, value in medians.items())


def bit_rules():
    """V-bmSGO under both readings of its transfer rule, on the sets that have all their runs."""
    published = pd.DataFrame(PUBLISHED["bmsgo"]["v-bmsgo"], ["accuracy", "size"]).T
    published = published.drop(list(FEWER_RUNS["bmsgo"]))
    yield f"published, on {len(published)} sets", figure(*published.mean())
    for rule in ("flip", "set"):
        runs = (runs_of("bmsgo", name, own("bmsgo", rule=rule)) for name in published.index)
        yield rule, mean(pd.concat(runs))


CHECKS = {
    check.__name__: check
    for check in (
        *(best_of_all_subsets, semeion_with_labels, without_repulsion),
        *(untuned_classifier, shifted_functions, bit_rules),
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checks", nargs="*", default=list(CHECKS), help=", ".join(CHECKS))
    warnings.simplefilter("ignore", UserWarning)
    for name in parser.parse_args().checks:
        print(f"\n{name}: {CHECKS[name].__doc__}")
        for case, result in CHECKS[name]():
            print(f"  {case}: {result}", flush=True)


if __name__ == "__main__":
    main()
