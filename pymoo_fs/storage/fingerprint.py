"""Content hashes of data and settings, equal in every process."""

import hashlib
import json
from collections.abc import Mapping
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from pymoo.core.algorithm import Algorithm
from scipy import sparse
from sklearn.base import BaseEstimator

from pymoo_fs.algorithms import Search
from pymoo_fs.storage.released import FIRST_HOMES

# Code from these is known by name. Anyone else's is hashed, since it may be under development.
_LIBRARIES = ("abc", "builtins", "numpy", "pymoo", "pymoo_fs", "scipy", "sklearn", "typing")


def fingerprint(value: Any) -> str:
    text = json.dumps(describe(value), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def describe(value: Any, within: tuple[int, ...] = ()) -> Any:
    """All that defines a value, in JSON's types. `within` holds the ids of its containers."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if id(value) in within:
        return "..."
    part = partial(describe, within=(*within, id(value)))
    if isinstance(value, Mapping):
        return {str(key): part(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [part(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(fingerprint, value))
    if isinstance(value, np.ndarray | pd.DataFrame) or sparse.issparse(value):
        return part(_content(value))
    if isinstance(value, type | FunctionType):
        name = f"{FIRST_HOMES.get(value.__module__, value.__module__)}.{value.__qualname__}"
        is_library = name.partition(".")[0] in _LIBRARIES
        code = [_cells(value)] if is_library else _code(value)
        return f"{name}:{fingerprint(part(code))}" if code != [[]] else name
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


def _cells(definition: Any) -> list[Any]:
    return [cell.cell_contents for cell in getattr(definition, "__closure__", None) or ()]


def _code(definition: Any) -> list[Any]:
    if isinstance(definition, FunctionType):
        defaults = [definition.__defaults__, definition.__kwdefaults__]
        return [definition.__code__, defaults, _cells(definition)]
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
    except TypeError:  # a ufunc, or a lock or the like, which holds no setting
        return [type(value), getattr(value, "__name__", None)]
    return recipe if isinstance(recipe, str) else recipe[:3]
