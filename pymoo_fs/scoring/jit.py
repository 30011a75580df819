"""The one way in which this package compiles a function."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numba import njit
from numba.core.caching import FunctionCache

Index: TypeAlias = int | np.integer  # an unsigned one spares numba the check for a negative

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def _stamp() -> bytes:
    """A hash of every file of the package that holds compiled code."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return hashlib.sha256(b"".join(s for s in sources if b"numba" in s or b".jit " in s)).digest()


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile `function` to run without the GIL, keeping the machine code on disk.

    numba would renew that code only when the function's own file changes, though it holds the code
    of its callees too.
    """
    compiled = njit(nogil=True, **_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # neither the installation nor the user's cache folder is writable
        compiled._cache = FunctionCache(function)
        compiled._cache._cache_file._source_stamp = _stamp()
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a step of a kernel. It makes and returns no array, and Python cannot call it."""
    return njit(forceinline=True, _nrt=False, no_cpython_wrapper=True, **_OPTIONS)(function)  # type: ignore[call-overload]


def step(function: Callable[..., Any]) -> Any:
    """Compile a part of a kernel that may allocate, and may add up a sum in any fixed order."""
    return njit(fastmath={"reassoc", "contract"}, no_cpython_wrapper=True, **_OPTIONS)(function)  # type: ignore[call-overload]
