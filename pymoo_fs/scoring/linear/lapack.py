"""SciPy's BLAS and LAPACK, called from kernels without the GIL.

Fortran reads a C-ordered matrix as its transpose. So its lower triangle is our upper one, and its
right-hand sides are our rows.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address

from pymoo_fs.scoring.jit import inlined
from pymoo_fs.scoring.simd import intrinsic

ZERO, ONE = np.float32(0), np.float32(1)  # factors for the routines in single precision
_ROUTINES = {
    "blas": ("dsyrk", "dtrmm", "dtrsv", "sgemm", "sgemv", "ssyrk"),
    "lapack": ("dpotrf", "dpstrf", "dtrtri", "spotrf", "strtri"),
}

# Code that calls a symbol by name can be cached on disk; code that holds an address cannot.
for _library, _names in _ROUTINES.items():
    for _name in _names:
        _address = get_cython_function_address(f"scipy.linalg.cython_{_library}", _name)
        binding.add_symbol(f"pymoo_fs_{_name}", _address)


@intrinsic(prefer_literal=True)
def fortran(_: Any, name: Any, flags: Any, arguments: Any) -> Any:
    """Call a routine with one-letter `flags` and then a tuple of `arguments`, all by reference."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        letters = (ir.IntType(8)(ord(flag)) for flag in flags.literal_value)
        pointers = [cgutils.alloca_once_value(builder, letter) for letter in letters]
        for kind, value in zip(arguments, cgutils.unpack_tuple(builder, args[2]), strict=True):
            if isinstance(kind, types.Array):
                pointers.append(context.make_array(kind)(context, builder, value).data)
                continue
            if isinstance(kind, types.Integer):
                value = context.cast(builder, value, kind, types.int32)
            pointers.append(cgutils.alloca_once_value(builder, value))
        routine = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(pointers)),
            f"pymoo_fs_{name.literal_value}",
        )
        builder.call(routine, [builder.bitcast(p, cgutils.voidptr_t) for p in pointers])

    return types.void(name, flags, arguments), emit


@inlined
def row_products(A: np.ndarray, sign: float, keep: float, out: np.ndarray) -> None:
    """The upper triangle of `out = sign * A @ A.T + keep * out`. A may be a slice of columns."""
    size, length = A.shape
    fortran("dsyrk", "LT", (size, length, sign, A, A.strides[0] // 8, keep, out, size))


@inlined
def column_products(A: np.ndarray, out: np.ndarray) -> None:
    """The upper triangle of `out = A.T @ A`."""
    length, size = A.shape
    fortran("dsyrk", "LN", (size, length, 1.0, A, size, 0.0, out, size))


@inlined
def forward_substitute(U: np.ndarray, rank: int, x: np.ndarray) -> None:
    """Solve `U[:rank, :rank].T @ new = x[:rank]` in place."""
    fortran("dtrsv", "LNN", (rank, U, len(U), x, 1))


@inlined
def back_substitute(U: np.ndarray, rank: int, x: np.ndarray) -> None:
    """Solve `U[:rank, :rank] @ new = x[:rank]` in place."""
    fortran("dtrsv", "LTN", (rank, U, len(U), x, 1))
