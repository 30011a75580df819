"""Algorithms and their parameters as a line of text."""

from collections.abc import Mapping
from dataclasses import fields
from inspect import signature
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.operator import Operator
from pymoo.core.variable import Variable

from pymoo_fs.algorithms import Search
from pymoo_fs.algorithms.core.adapter import SingleObjective

_NO_SETTINGS = ("output", "display", "termination")


def spell(value: object) -> str:
    """A value as one would type it, without addresses and long arrays."""
    if isinstance(value, np.generic | Variable):
        return spell(value.item() if isinstance(value, np.generic) else value.value)
    if value is None or isinstance(value, str | bool | int | float):
        return str(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spell, value))}]"
    if isinstance(value, np.ndarray):
        return f"array{value.shape}"
    if isinstance(value, SingleObjective):
        return f"{spell(value.algorithm)} with weight={value.weight}"
    if isinstance(value, Algorithm | Operator):
        return call(type(value).__name__, _parameters(value))
    return getattr(value, "__name__", type(value).__name__)


def call(name: str, parameters: Mapping[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={spell(value)}' for key, value in parameters.items())})"


def _parameters(value: Algorithm | Operator) -> dict[str, Any]:
    if isinstance(value, Search):
        shown = [field.name for field in fields(value) if field.repr]
        return {n: part for n in [*shown, "patience"] if (part := getattr(value, n)) is not None}
    # pymoo hands some of an algorithm's parameters on to its parts.
    owners = [getattr(value, part, value) for part in ("initialization", "mating")] + [value]
    known = {name: part for owner in owners for name, part in vars(owner).items()}
    names = [*signature(type(value)).parameters, "prob", "prob_var"]
    return {n: known[n] for n in names if known.get(n) is not None and n not in _NO_SETTINGS}
