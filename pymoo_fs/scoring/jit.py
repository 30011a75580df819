"""The one way in which this package compiles a function."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile `function` to run without the GIL, keeping the machine code on disk."""
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # neither the installation nor the user's cache folder is writable
        return njit(**options)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a step of a kernel: it allocates nothing and is not callable from Python."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    return njit(forceinline=True, _nrt=False, **options)(function)  # type: ignore[call-overload]
