"""The loops over a vector that the kernels share. Each compiles to vector instructions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit


def step(function: Callable[..., Any]) -> Any:
    """Compile a part of a kernel that may allocate, and may add up a sum in any fixed order."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    return njit(fastmath={"reassoc", "contract"}, **options)(function)  # type: ignore[call-overload]


@step
def dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@step
def add_multiple(factor: float, a: np.ndarray, out: np.ndarray) -> None:
    """`out += factor * a`."""
    for i in range(len(out)):
        out[i] += factor * a[i]
