"""The problems of a study: data sets and test functions, each with its protocol."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pymoo.core.problem import Problem
from scipy import sparse

from pymoo_fs.data import Dataset, UnavailableError
from pymoo_fs.kinds import Table
from pymoo_fs.problems.inputs import Names, as_table, column_names
from pymoo_fs.problems.rows import Rows
from pymoo_fs.problems.space import SubsetSpace
from pymoo_fs.scoring.metric import named_positive, plain_score, score_name
from pymoo_fs.selection.dependence import plan_split
from pymoo_fs.storage.fingerprint import fingerprint
from pymoo_fs.study.entries import (
    beside,
    blaming,
    check_labels,
    extended,
    is_toml,
    labelled_items,
    pop_label,
    read_entries,
)
from pymoo_fs.study.outline import Outline
from pymoo_fs.study.protocol import Protocol
from pymoo_fs.study.sources import FILE_OPTIONS, build_function, options_by_file, read_dataset
from pymoo_fs.study.splitting import outer_folds

_ABOUT_ONE_CLASS = ("precision", "recall", "f1", "jaccard", "average_precision")
_SOURCES = ("name", "file", "data", "function")


@dataclass(frozen=True, eq=False, kw_only=True)
class Case(Outline):
    """A problem that can be run: `rows` or a `function`. `inputs` are the files that it read."""

    protocol: Protocol
    rows: Rows | None = None
    function: Problem | None = None
    inputs: tuple[object, ...] = ()

    @property
    def subject(self) -> Rows | Problem:
        return self.function if self.rows is None else self.rows

    @cached_property
    def digest(self) -> str:
        rows = self.rows
        return fingerprint(
            self.function if rows is None else [rows.X, vars(rows.target), rows.groups]
        )


def read_suite(path: str | Path) -> list[dict[str, Any]]:
    """A suite's problems, each as a dict of its source and settings, which `run_study` takes."""
    return [
        entry | {key: beside(path, entry[key]) for key in ("file", "labels") if key in entry}
        for entry in read_entries(path, "problems")
    ]


def load_cases(
    problems: Any, overrides: Mapping[str, Any], missing: dict[str, str] | None = None
) -> list[Case]:
    """Read and check every problem. `overrides` prevail over the settings of a suite.

    A named set that cannot be had is left out, and `missing` is told where to get it.
    """
    if isinstance(problems, tuple) and problems and hasattr(problems[0], "shape"):
        problems = [problems]
    entries = [e | label for label, item in labelled_items(problems) for e in _entries(item)]
    for_files = {name: overrides[name] for name in FILE_OPTIONS if name in overrides}
    settings = {name: value for name, value in overrides.items() if name not in for_files}
    if settings.keys() & {"evals", "generations"}:
        settings = {"evals": None, "generations": None} | settings
    if "holdout" in settings and settings.setdefault("outer_cv", None) is not None:
        raise ValueError("give holdout or outer_cv, not both")
    files = [entry for entry in entries if "file" in entry]
    readings = options_by_file([entry["file"] for entry in files], for_files)
    for entry, options in zip(files, readings, strict=True):
        entry |= options

    missing = {} if missing is None else missing
    cases = [case for entry in entries if (case := _available(entry | settings, missing))]
    if missing and not cases:
        raise UnavailableError("\n".join(missing.values()))
    check_labels([case.name for case in cases], "problem")
    return cases


def _entries(item: Any) -> list[dict[str, Any]]:
    if is_toml(item):
        return read_suite(item)
    if isinstance(item, Mapping):
        return [dict(item)]
    if isinstance(item, str | os.PathLike):
        is_name = isinstance(item, str) and Path(item).name == item and not Path(item).suffix
        return [{"name" if is_name and not Path(item).is_file() else "file": item}]
    return [{"function" if isinstance(item, Problem) else "data": item}]


def _available(entry: dict[str, Any], missing: dict[str, str]) -> Case | None:
    """An entry's case, else that of its alternative, which is marked as a stand-in."""
    alternative = entry.pop("alternative", None)
    try:
        return _case(dict(entry))
    except UnavailableError as error:
        stand_in = alternative and _available(entry | {"name": alternative}, {})
        if not stand_in:
            missing[str(entry["name"])] = str(error)
            return None
        notices = [f"It stands in for {entry['name']}. {error}", *stand_in.notices]
        return replace(stand_in, name=extended(stand_in.name, " (stand-in)"), notices=notices)


def _case(entry: dict[str, Any]) -> Case:
    label, sources = pop_label(entry), [key for key in _SOURCES if key in entry]
    if len(sources) != 1:
        raise ValueError("a problem needs exactly one of 'name', 'file', 'data' and 'function'")
    source, given = sources[0], entry.pop(sources[0])
    own_name = given if isinstance(given, str | os.PathLike) else type(given).__name__
    options = {key: entry.pop(key) for key in (*FILE_OPTIONS, "lacks") if key in entry}
    with blaming(label or ("data" if source == "data" else own_name)):
        if source == "function":
            function = build_function(given, entry.pop("n_var", None), entry.pop("bounds", None))
            protocol = Protocol.of(entry)
            facts = {"Variables": str(function.n_var)} | protocol.facts(None)
            name = label or str(own_name)
            return Case(name=name, facts=facts, protocol=protocol, function=function)
        protocol = Protocol.of(entry)
        case = _of_dataset(read_dataset(source, given, options), protocol, "runs" in entry)
    inputs = (given if source == "file" else None, options.get("labels"))
    return replace(case, name=label or case.name, inputs=inputs)


def _of_dataset(dataset: Dataset, protocol: Protocol, are_runs_given: bool) -> Case:
    X = as_table(dataset.X)
    rows, features = _rows(X, dataset, protocol), column_names(X)
    protocol, notices = protocol.for_task(rows.target.task), _notices(X, dataset, rows, protocol)
    if protocol.costs is not None:
        protocol = replace(protocol, costs=SubsetSpace(Names(X), costs=protocol.costs).costs)
    if protocol.outer_cv is not None:
        folds = len(outer_folds(rows, protocol, protocol.seed))
        protocol = protocol if are_runs_given else replace(protocol, runs=folds)
        if protocol.runs % folds:
            notices.append(f"{protocol.runs} runs do not hold out all {folds} folds equally often.")
    return Case(
        name=dataset.name,
        facts=_facts(rows, protocol),
        features=features.tolist(),
        notices=notices,
        weight=float(protocol.fitness_weight),
        front=protocol.front,
        scores=list(protocol.metrics),
        holds_out=bool(protocol.holds_out),
        has_costs=protocol.costs is not None,
        protocol=protocol,
        rows=rows,
    )


def _facts(rows: Rows, protocol: Protocol) -> dict[str, str]:
    target, (n_rows, n_features) = rows.target, rows.X.shape
    score = score_name(protocol.scoring or plain_score(target))
    if isinstance(protocol.scoring, str | None):
        score = score.removeprefix("neg_") if score.startswith("neg_") else f"1 - {score}"
    facts = {"Rows": f"{n_rows:,}", "Features": f"{n_features:,}", "Error": score}
    if target.n_classes == 2:
        facts["Positive class"] = str(target.positive_label)
    return facts | protocol.facts("rows" if rows.groups is None else "groups")


def _notices(X: Table, dataset: Dataset, rows: Rows, protocol: Protocol) -> list[str]:
    notices = list(dataset.notices)
    if dataset.dropped:
        left_out = ", ".join(f"{name} ({why})" for name, why in list(dataset.dropped.items())[:8])
        notices.append(f"Columns left out: {left_out}{', ...' * (len(dataset.dropped) > 8)}.")
    if dataset.groups is not None and rows.groups is None:
        notices.append("The rows come in groups but are split one by one, so errors look too low.")
    elif dependence := _dependence(X, dataset, rows):
        notices.append(
            f"{dependence}, but a study splits only as told, so errors may look too low."
        )
    if protocol.scoring in _ABOUT_ONE_CLASS:
        notices.append(f"The positive class is {rows.target.positive_label!r}.")
    return notices


def _dependence(X: Table, dataset: Dataset, rows: Rows) -> str | None:
    """What the selector would find that the study's splits ignore."""
    if len(rows) == X.shape[0]:
        has_clues = dataset.aside is not None and dataset.aside.shape[1]
        rows = replace(rows, X=pd.concat([X, dataset.aside], axis=1) if has_clues else X)
    split = plan_split(rows, np.arange(rows.X.shape[1]) < X.shape[1], seed=0).split
    if split.time:
        return f"Rows that are close in {split.time!r} resemble each other"
    if split.subject:
        return f"Rows with the same {split.subject!r} look like those of one subject"
    return "Some rows are copies of others" if split.kind == "copies" else None


def _rows(X: Table, dataset: Dataset, protocol: Protocol) -> Rows:
    rows = Rows.checked(
        X,
        dataset.y,
        dataset.groups if protocol.by_group else None,
        sample_weight=dataset.weights,
        task=protocol.task,
        estimator=protocol.instance,
        positive=named_positive(protocol.scoring, protocol.positive),
    )
    if isinstance(X, pd.DataFrame) and all(dtype.kind in "biuf" for dtype in X.dtypes):
        rows = replace(rows, X=X.to_numpy(float, na_value=np.nan))  # a wide frame is slow to slice
    if not protocol.drop_duplicates:
        return rows
    if sparse.issparse(X):
        raise ValueError("drop_duplicates does not take a sparse matrix")
    table = pd.DataFrame(rows.X).set_axis(range(X.shape[1]), axis=1).copy()
    rows = rows.take(np.flatnonzero(~table.assign(target=rows.target.values).duplicated()))
    return (
        rows
        if rows.groups is None
        else replace(rows, groups=np.unique(rows.groups, return_inverse=True)[1])
    )
