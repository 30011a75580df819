"""Content hashes of data and settings, equal in every process. `code.py` hashes users' code."""

import hashlib
import json
import sys
import sysconfig
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from pymoo.core.algorithm import Algorithm
from scipy import sparse
from sklearn.base import BaseEstimator

from pymoo_fs.algorithms import Search
from pymoo_fs.storage.released import FIRST_HOMES

# These libraries are known by name, and any other by the methods of the classes in use.
_LIBRARIES = ("abc", "builtins", "numpy", "pymoo", "pymoo_fs", "scipy", "sklearn", "typing")


def fingerprint(value: Any) -> str:
    return digest(describe(value))


def digest(description: Any) -> str:
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()[:32]


def is_installed(module: str) -> bool:
    """Whether a module is Python's, this package's or an installed library's, not the user's."""
    package = module.partition(".")[0]
    if package in _LIBRARIES or package in sys.builtin_module_names:
        return True
    file = getattr(sys.modules.get(module), "__file__", None)
    return file is not None and (
        Path(file).is_relative_to(sysconfig.get_path("stdlib"))
        or not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)
    )


def describe(
    value: Any, swap: Callable[[Any], Any] = lambda part: part, within: tuple[int, ...] = ()
) -> Any:
    """All that defines a value, in JSON's types.

    `swap` may replace any part of it first, and `within` holds the ids of its containers.
    """
    if id(value) in within:
        return "..."
    part = partial(describe, swap=swap, within=(*within, id(value)))
    value = value.item() if isinstance(value, np.generic) else swap(value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Mapping):
        return {str(key): part(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [part(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(digest(part(item)) for item in value)
    if isinstance(value, np.ndarray | pd.DataFrame) or sparse.issparse(value):
        return part(_content(value))
    if isinstance(value, type | FunctionType):
        name = f"{FIRST_HOMES.get(value.__module__, value.__module__)}.{value.__qualname__}"
        if not is_installed(str(value.__module__)):
            return name
        is_library = name.partition(".")[0] in _LIBRARIES
        code = [cells(value)] if is_library else _code(value)
        return f"{name}:{digest(part(code))}" if code != [[]] else name
    return part(_state(value))


def _content(table: Any) -> Any:
    if sparse.issparse(table):
        table = sparse.csr_array(table)
        return [table.shape, table.data, table.indices, table.indptr]
    if isinstance(table, pd.DataFrame):
        rows = pd.util.hash_pandas_object(table, index=False).to_numpy()
        return [list(map(str, table.columns)), list(map(str, table.dtypes)), rows]
    if table.dtype.hasobject:
        return table.tolist()
    return [table.dtype.str, table.shape, hashlib.sha256(table.tobytes()).hexdigest()]


def cells(definition: Any) -> list[Any]:
    """The values that a function closes over; None for one that is not yet assigned."""
    closure = getattr(definition, "__closure__", None) or ()
    return [None if cell == CellType() else cell.cell_contents for cell in closure]


def _code(definition: Any) -> list[Any]:
    if isinstance(definition, FunctionType):
        defaults = [definition.__defaults__, definition.__kwdefaults__]
        return [definition.__code__, defaults, cells(definition)]
    members = {
        name: member
        for name, member in vars(definition).items()
        if name == "__call__" or not name.startswith(("__", "_abc_"))
    }
    return [definition.__bases__, members]


def _state(value: Any) -> Any:
    if isinstance(value, Search):
        names = sorted(vars(value).keys() - vars(Algorithm()).keys())
        return {"class": type(value)} | {name: getattr(value, name) for name in names}
    if isinstance(value, BaseEstimator):
        return {"class": type(value)} | value.get_params(deep=False)
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_consts, value.co_names]
    if isinstance(value, MethodType | staticmethod | classmethod):
        return [value.__func__, getattr(value, "__self__", None)]
    if isinstance(value, property):
        return value.fget
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, bytes):
        return value.hex()
    try:
        recipe = value.__reduce_ex__(2)
    except Exception:  # a ufunc, or a lock or the like, which holds no setting
        return [type(value), getattr(value, "__name__", None)]
    return recipe if isinstance(recipe, str) else recipe[:3]
