"""The runs of a study, each under the hash of all that determines it."""

import copy
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pymoo_fs import __version__
from pymoo_fs.problems.rankings import rank_features
from pymoo_fs.problems.space import SubsetSpace
from pymoo_fs.storage.code import all_code
from pymoo_fs.storage.fingerprint import describe, digest
from pymoo_fs.study.cases import Case
from pymoo_fs.study.entries import blaming
from pymoo_fs.study.lineup import Entrant
from pymoo_fs.study.splitting import make_problem
from pymoo_fs.study.trial import Trial

MOST_RUNS = 200_000  # a study holds all of its records in memory
_SERVICES = (rank_features, SubsetSpace)  # what a search asks of the problem, beside scores


class Planned(NamedTuple):
    case: Case
    label: str
    trial: Trial
    settings: dict[str, Any]


def plan_runs(cases: Sequence[Case], entrants: Sequence[Entrant]) -> list[Planned]:
    if (total := sum(case.protocol.runs for case in cases) * len(entrants)) > MOST_RUNS:
        raise ValueError(
            f"a study takes at most {MOST_RUNS:,} runs, not {total:,}; lower runs, or split the "
            "study by problem or by seed"
        )
    built = {
        (entrant, weight): (algorithm := entrant.build(weight), all_code(algorithm))
        for weight in {case.protocol.weight for case in cases}
        for entrant in entrants
    }
    plan = []
    for case in cases:
        protocol = case.protocol
        rules = describe(protocol.rules)
        beneath = all_code([protocol.rules, case.function or _SERVICES])
        for entrant in entrants:
            algorithm, code = built[entrant, protocol.weight]
            shared = {
                "version": __version__,
                "data": case.digest,
                "protocol": rules,
                "algorithm": describe(algorithm),
                "code": digest([code, beneath]),
            }
            for seed in protocol.seeds:
                settings = shared | {"seed": seed}
                trial = Trial(digest(settings), protocol, algorithm, seed)
                plan.append(Planned(case, entrant.label, trial, settings))
    return plan


def check_runs(runs: Sequence[Planned]) -> None:
    """Refuse now what would make every run of a problem or of an algorithm fail."""
    with warnings.catch_warnings(action="ignore"):  # the runs record them
        for case in dict.fromkeys(run.case for run in runs):
            if case.rows is not None:
                protocol = case.protocol
                with blaming(case.name):
                    make_problem(case.rows, protocol, protocol.seed)
                for name, scoring in protocol.metrics.items():
                    with blaming(f"{case.name}: the metric {name}"):
                        make_problem(case.rows, replace(protocol, scoring=scoring), protocol.seed)
        for run in {run.label: run for run in runs if run.case.function is not None}.values():
            with blaming(f"{run.label} on {run.case.name}"):
                copy.deepcopy(run.trial.algorithm).setup(run.case.function)
