"""The problems of a study: data sets, each with its protocol."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pymoo_fs.data import Dataset, load_dataset, read_table
from pymoo_fs.problems.inputs import as_column, as_table, as_target, column_names
from pymoo_fs.scoring import Target, take
from pymoo_fs.selection.fingerprint import fingerprint
from pymoo_fs.study.protocol import Protocol, check_labels, is_toml, labelled_items, read_entries

_SOURCES = ["name", "file", "data"]
_FILE_OPTIONS = [n for n in signature(read_table).parameters if n not in ("path", "require")]


@dataclass(frozen=True, eq=False)
class Data:
    """The rows that runs work on. `groups` holds codes from 0, if splits go by group."""

    X: Any
    target: Target
    groups: np.ndarray | None

    @cached_property
    def digest(self) -> str:
        return fingerprint([self.X, self.target.values, self.target.classes, self.groups])


@dataclass(frozen=True, eq=False)
class Case:
    """One problem of a study."""

    name: str
    data: Data
    features: np.ndarray
    protocol: Protocol
    notices: list[str]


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
        data, notices = _prepare(X, dataset, protocol), list(dataset.notices)
    if dataset.dropped:
        left_out = ", ".join(f"{name} ({why})" for name, why in list(dataset.dropped.items())[:8])
        notices.append(f"Columns left out: {left_out}{', ...' * (len(dataset.dropped) > 8)}.")
    if dataset.groups is not None and data.groups is None:
        notices.append("The rows come in groups but are split one by one, so errors look too low.")
    return Case(str(label or dataset.name), data, column_names(X), protocol, notices)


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


def _prepare(X: Any, dataset: Dataset, protocol: Protocol) -> Data:
    if isinstance(X, pd.DataFrame) and all(dtype.kind in "biuf" for dtype in X.dtypes):
        X = X.to_numpy(float, na_value=np.nan)  # a wide frame is slow to slice and to check
    target = as_target(dataset.y, X.shape[0], protocol.task, protocol.estimator)
    rows = np.arange(X.shape[0])
    if protocol.drop_duplicates:
        if sparse.issparse(X):
            raise ValueError("drop_duplicates does not take a sparse matrix")
        table = pd.DataFrame(X).set_axis(range(X.shape[1]), axis=1).copy()
        rows = rows[~table.assign(target=target.values).duplicated()]
    groups = None
    if dataset.groups is not None and protocol.by_group:
        given = as_column(dataset.groups, X.shape[0], "groups")
        groups = np.unique(given[rows], return_inverse=True)[1]
    return Data(take(X, rows), target.take(rows), groups)
