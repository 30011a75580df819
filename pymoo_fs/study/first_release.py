"""Studies in a folder of the first release, which kept no index and labels only in runs.csv."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from pymoo_fs.storage.files import unquoted
from pymoo_fs.storage.store import DAMAGE, Record, Store
from pymoo_fs.study.metrics import IDENTITY
from pymoo_fs.study.outline import Outline, Variant
from pymoo_fs.study.protocol import Protocol
from pymoo_fs.study.results import Study
from pymoo_fs.study.runs import Run, positions
from pymoo_fs.study.spelling import call
from pymoo_fs.study.trial import LOST, Failure

_NOTICE = "The first release stored no names of features. Those it did not print are x0, x1, ..."


class _Stored(NamedTuple):
    key: str
    seed: int
    settings: dict[str, Any]
    protocol: Protocol
    algorithm: str
    record: Record


def released_studies(folder: Path) -> list[Study]:
    """All such runs under made-up labels, unless runs.csv has them all; then its study, if any."""
    stored = list(filter(None, map(_as_released, Store(folder / "store"))))
    by_time = {(str(run.seed), str(run.record["seconds"])): run for run in stored}
    table = _table(folder / "runs.csv", "seconds")
    rows = [(row, by_time.get((row["seed"], row["seconds"]))) for row in table]
    printed = [(row, run) for row, run in rows if run]
    studies = []
    if {run.key for _, run in printed} != {run.key for run in stored}:
        studies.append(_study(_made_up_labels(stored), []))
    if printed:
        lost = [row | {"cause": LOST.cause} for row, run in rows if not run]
        studies.append(_study(printed, lost + _table(folder / "failures.csv", "cause")))
    return studies


def _as_released(stored: dict[str, Any]) -> _Stored | None:
    with suppress(*DAMAGE):
        if "code" not in (settings := stored["settings"]):
            rules, algorithm = settings["protocol"], settings["algorithm"]
            model = rules["estimator"] and _spelled(rules["estimator"])
            protocol = Protocol(**rules | {"estimator": model})
            seed = int(settings["seed"])
            return _Stored(
                stored["key"], seed, settings, protocol, _spelled(algorithm), stored["run"]
            )
    return None


def _unwrapped(described: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """A class's name and parameters. A wrapped pymoo algorithm is described by its pickle."""
    match described:
        case {"algorithm": [_, [name], parameters]} | {"class": name, **parameters}:
            return name.partition(":")[0].rpartition(".")[2], parameters
    raise KeyError("class")


def _spelled(described: dict[str, Any]) -> str:
    name, parameters = _unwrapped(described)
    return call(name, {k: v for k, v in parameters.items() if isinstance(v, str | int | float)})


def _table(path: Path, column: str) -> list[dict[str, str]]:
    """The rows of a study's file, if it is one."""
    with suppress(OSError, *DAMAGE):
        table = pd.read_csv(path, dtype=str, keep_default_na=False).map(unquoted)
        if {*IDENTITY, column} <= set(table):
            return table.to_dict("records")
    return []


def _numbered(names: list[str], identities: list[object]) -> list[str]:
    """The names, with a number where different things have the same."""
    pairs = list(zip(names, map(repr, identities), strict=True))
    namesakes = {name: sorted({i for n, i in pairs if n == name}) for name in set(names)}
    return [
        f"{name} {namesakes[name].index(identity) + 1}" if len(namesakes[name]) > 1 else name
        for name, identity in pairs
    ]


def _made_up_labels(stored: list[_Stored]) -> list[tuple[dict[str, str], _Stored]]:
    settings = [run.settings for run in stored]
    problems = _numbered(
        [f"data-{s['data']:.6}" for s in settings], [(s["data"], s["protocol"]) for s in settings]
    )
    algorithms = _numbered(
        [_unwrapped(s["algorithm"])[0] for s in settings], [s["algorithm"] for s in settings]
    )
    return [
        ({"problem": problem, "algorithm": algorithm}, run)
        for problem, algorithm, run in sorted(
            zip(problems, algorithms, stored, strict=True), key=lambda x: (*x[:2], x[2].seed)
        )
    ]


def _study(found: list[tuple[dict[str, str], _Stored]], failed: list[dict[str, str]]) -> Study:
    cases: dict[str, Outline] = {}
    variants: dict[str, Variant] = {}
    runs = []
    for row, run in found:
        name, label, record = row["problem"], row["algorithm"], run.record
        if name not in cases:
            cases[name] = _outline(name, run)
        variants.setdefault(label, Variant(label, run.algorithm, label, {}))
        features = cases[name].features
        chosen = positions(record["masks"][record["chosen"]], len(features))
        for position, feature in zip(chosen, json.loads(row.get("features", "[]")), strict=False):
            features[position] = feature
        runs.append(Run(cases[name], label, run.seed, run.key, record))
    for row in failed:
        name, label = row["problem"], row["algorithm"]
        case = cases.setdefault(name, Outline(name=name, facts={}))
        variants.setdefault(label, Variant(label, "", label, {}))
        runs.append(Run(case, label, int(row["seed"]), "", Failure(row["cause"])))
    return Study(runs, list(variants.values()), {}, len(found))


def _outline(name: str, run: _Stored) -> Outline:
    count, facts = int(run.record["scale"][1]), run.protocol.facts("rows or groups")
    del facts["Seeds"]
    return Outline(
        name=name,
        facts={"Features": f"{count:,}"} | facts,
        features=[f"x{j}" for j in range(count)],
        notices=[_NOTICE],
        weight=run.protocol.fitness_weight,
        holds_out=run.protocol.holds_out,
    )
