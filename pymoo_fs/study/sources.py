"""Where a study's problems come from: names, files, arrays and test functions."""

import copy
from collections.abc import Mapping, Sequence
from contextlib import suppress
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from pymoo_fs.algorithms.core.base import is_test_function
from pymoo_fs.data import DataError, Dataset, load_dataset, read_table
from pymoo_fs.data.files import read_source
from pymoo_fs.data.source import Options, Source

_COLUMN_OPTIONS = ("target", "groups", "weights", "drop", "keep", "categorical")
FILE_OPTIONS = [n for n in signature(read_table).parameters if n not in ("path", "require", "time")]


def options_by_file(files: Sequence[Any], shared: Mapping[str, Any]) -> list[dict[str, Any]]:
    """What applies to each file of the options for all.

    MAT, LIBSVM and ARFF files mark their own label. Beside other files, they take only those
    columns of an option that they have, and "lacks" lists the rest.
    """
    if shared and not files:
        raise ValueError(f"{next(iter(shared))} applies to data files, and no problem is one")
    is_in_doubt = len(files) > 1 and shared.keys() & set(_COLUMN_OPTIONS)
    sources = [_if_labelled(file) if is_in_doubt else None for file in files]
    return [
        dict(shared) if source is None or all(sources) else _own_columns(source, shared)
        for source in sources
    ]


def _if_labelled(file: Any) -> Source | None:
    with suppress(DataError, TypeError):  # the reading proper will say so
        if Path(file).expanduser().is_file() and (source := read_source(file, Options())).targets:
            return source
    return None


def _own_columns(source: Source, shared: Mapping[str, Any]) -> dict[str, Any]:
    def has(column: Any) -> bool:
        with suppress(DataError):
            return not source.positional and source.find(column, "") is not None
        return False

    options, lacks = dict(shared), []
    for name in filter(shared.__contains__, _COLUMN_OPTIONS):
        given = options.pop(name)
        columns = list(given) if isinstance(given, list | tuple) else [given]
        lacks += [f"{name} {column!r}" for column in columns if not has(column)]
        if kept := list(filter(has, columns)):
            options[name] = given if kept == columns else kept
    return options | {"lacks": lacks}


def read_dataset(source: str, given: Any, options: Mapping[str, Any]) -> Dataset:
    """The table of an entry's "file", "name" or "data"."""
    if source == "file":
        dataset = read_table(given, **{k: v for k, v in options.items() if k != "lacks"})
        if lacks := options.get("lacks"):
            dataset.notices.append(f"It marks its own label, and has no {' or '.join(lacks)}.")
        return dataset
    if source == "name":
        return load_dataset(str(given))
    if isinstance(given, tuple) and len(given) in (2, 3):
        return Dataset("data", *given)
    if not isinstance(given, Dataset):
        raise ValueError(
            "a problem is a name, a file, a suite, a Dataset, a pymoo Problem, or a tuple (X, y) "
            f"or (X, y, groups), not {type(given).__name__}"
        )
    return given


def build_function(given: Any, n_var: int | None = None, bounds: Any = None) -> Problem:
    """A pymoo problem, or the one of that name, with one objective within finite bounds."""
    from pymoo.problems import get_problem

    try:
        size = {} if n_var is None else {"n_var": n_var}
        problem = copy.copy(given) if isinstance(given, Problem) else get_problem(given, **size)
    except Exception as cause:  # pymoo raises nothing narrower
        raise ValueError(f"pymoo cannot build the function {given!r}: {cause}") from cause
    if n_var not in (None, problem.n_var):
        raise ValueError(f"this function has {problem.n_var} variables, not {n_var}")
    if bounds is not None:
        if np.shape(bounds) != (2,) or not bounds[0] < bounds[1]:
            raise ValueError(f"bounds must be a lower and an upper number, not {bounds!r}")
        problem.xl, problem.xu = (np.full(problem.n_var, float(bound)) for bound in bounds)
    if not is_test_function(problem):
        raise ValueError(
            "a test function needs one objective, finite bounds and no constraints; give a table "
            "as (X, y)"
        )
    return problem
