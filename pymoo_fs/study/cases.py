"""The problems of a study: data sets, each with its protocol."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pymoo_fs.data import Dataset, load_dataset, read_table
from pymoo_fs.problems.inputs import as_table, column_names
from pymoo_fs.problems.rows import Rows
from pymoo_fs.scoring.metric import own_positive
from pymoo_fs.selection.dependence import plan_split
from pymoo_fs.storage.fingerprint import fingerprint
from pymoo_fs.storage.released import as_hashed, last_as_positive, later_additions
from pymoo_fs.study.protocol import Protocol, check_labels, is_toml, labelled_items, read_entries

_ABOUT_ONE_CLASS = ("precision", "recall", "f1", "jaccard", "average_precision")
_SOURCES = ["name", "file", "data"]
_FILE_OPTIONS = [
    n for n in signature(read_table).parameters if n not in ("path", "require", "time")
]


@dataclass(frozen=True, eq=False)
class Case:
    """One problem of a study, and the file that it came from, if any."""

    name: str
    rows: Rows
    features: np.ndarray
    protocol: Protocol
    notices: list[str]
    file: object = None

    @cached_property
    def digest(self) -> str:
        rows, target = self.rows, as_hashed(self.rows.target)
        content = [rows.X, target.values, target.classes, rows.groups]
        return fingerprint(content + later_additions(rows.target))


def read_suite(path: str | Path) -> list[dict[str, Any]]:
    """A suite's problems, each as a dict of its source and settings, which `run_study` takes."""
    entries = read_entries(path, "problems")
    for entry in entries:
        if "file" in entry:
            entry["file"] = Path(path).parent / Path(str(entry["file"])).expanduser()
    return entries


def load_cases(problems: Any, overrides: Mapping[str, Any]) -> list[Case]:
    """Read and check every problem. `overrides` prevail over the settings of a suite."""
    if isinstance(problems, tuple) and problems and hasattr(problems[0], "shape"):
        problems = [problems]
    entries = [
        entry | ({} if label is None else {"label": label})
        for label, item in labelled_items(problems)
        for entry in _entries(item)
    ]
    for_files = {name: overrides[name] for name in _FILE_OPTIONS if name in overrides}
    if for_files and not any("file" in entry for entry in entries):
        raise ValueError(f"{next(iter(for_files))} applies to data files, and no problem is one")
    settings = {name: value for name, value in overrides.items() if name not in for_files}
    if settings.keys() & {"evals", "generations"}:
        settings = {"evals": None, "generations": None} | settings
    cases = [_case(entry | settings | (for_files if "file" in entry else {})) for entry in entries]
    check_labels([case.name for case in cases], "problem")
    return cases


@contextmanager
def blaming(name: object) -> Iterator[None]:
    """Say which problem or algorithm an error is about."""
    try:
        yield
    except (ValueError, TypeError) as cause:
        raise ValueError(f"{name}: {cause}") from cause


def _entries(item: Any) -> list[dict[str, Any]]:
    if is_toml(item):
        return read_suite(item)
    if isinstance(item, Mapping):
        return [dict(item)]
    if isinstance(item, str | os.PathLike):
        is_name = isinstance(item, str) and Path(item).name == item and not Path(item).suffix
        return [{"name" if is_name and not Path(item).is_file() else "file": item}]
    return [{"data": item}]


def _case(entry: dict[str, Any]) -> Case:
    label = entry.pop("label", None)
    with blaming(label or entry.get("name") or entry.get("file") or "data"):
        source = {key: entry.pop(key) for key in _SOURCES if key in entry}
        options = {key: entry.pop(key) for key in _FILE_OPTIONS if key in entry}
        protocol = Protocol.of(entry)
        dataset = _read(source, options)
        X = as_table(dataset.X)
        rows, notices = _rows(X, dataset, protocol), list(dataset.notices)
        protocol = protocol.for_task(rows.target.task)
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
    return Case(
        str(label or dataset.name), rows, column_names(X), protocol, notices, source.get("file")
    )


def _dependence(X: Any, dataset: Dataset, rows: Rows) -> str | None:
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


def _read(source: dict[str, Any], options: dict[str, Any]) -> Dataset:
    if len(source) != 1:
        raise ValueError("a problem needs exactly one of 'name', 'file' and 'data'")
    if "file" in source:
        return read_table(source["file"], **options)
    if "name" in source:
        return load_dataset(str(source["name"]))
    data = source["data"]
    if isinstance(data, tuple) and len(data) in (2, 3):
        return Dataset("data", *data)
    if not isinstance(data, Dataset):
        raise ValueError(
            "a problem is a name, a file, a suite, a Dataset, or a tuple (X, y) or (X, y, groups), "
            f"not {type(data).__name__}"
        )
    return data


def _rows(X: Any, dataset: Dataset, protocol: Protocol) -> Rows:
    rows = Rows.checked(
        X,
        dataset.y,
        dataset.groups if protocol.by_group else None,
        sample_weight=dataset.weights,
        task=protocol.task,
        estimator=protocol.instance,
        positive=(positive := own_positive(protocol.scoring)),
    )
    if isinstance(X, pd.DataFrame) and all(dtype.kind in "biuf" for dtype in X.dtypes):
        rows = replace(rows, X=X.to_numpy(float, na_value=np.nan))  # a wide frame is slow to slice
    if positive is None and protocol.scoring not in _ABOUT_ONE_CLASS:
        # It only names the class of some metrics, which must mean the same in all stored runs.
        rows = replace(rows, target=replace(rows.target, positive=last_as_positive(rows.target)))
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
