"""Short vectors for numba kernels.

numba vectorises simple loops by itself, but it cannot hold a tile of sums in registers or turn a
comparison into a bit mask. These intrinsics emit LLVM's portable vector instructions, which
become AVX, SSE or NEON as the machine allows. Offsets count elements of a C-contiguous array,
and nothing checks them.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # callers omit its functions' first parameter
_INT = ir.IntType(32)


class Vector(types.Type):
    """The numba type of `lanes` 32-bit numbers."""

    def __init__(self, dtype: types.Type, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _address(context: Any, builder: Any, signature: Any, args: Any, pointee: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), pointee.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(lanes))(lanes))


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    signature, name = ir.FunctionType(kind, [kind] * len(vectors)), f"llvm.{name}.v{kind.count}f32"
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, vectors, fastmath=("nnan", "nsz"))


def _less(builder: Any, vector: Vector, a: Any, b: Any) -> Any:
    compare = builder.fcmp_ordered if vector.dtype == types.float32 else builder.icmp_signed
    return compare("<", a, b)


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """The `lanes` elements from `offset` on."""
    vector = Vector(array.dtype, lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointee = context.get_value_type(vector)
        return builder.load(_address(context, builder, signature, args, pointee), align=4)

    return vector(array, types.intp, lanes), emit


@intrinsic(prefer_literal=True)
def repeat(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """The element at `offset`, in every lane."""
    vector = Vector(array.dtype, lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = context.get_value_type(vector)
        value = builder.load(_address(context, builder, signature, args, kind.element))
        single = builder.insert_element(kind(None), value, _INT(0))
        return _shuffle(builder, single, single, [0] * vector.lanes)

    return vector(array, types.intp, lanes), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write `vector` from `offset` on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, args[2].type), align=4)

    return types.void(array, types.intp, vector), emit


@intrinsic
def zeros_like(_: Any, vector: Any) -> Any:
    return vector(vector), lambda context, builder, signature, args: args[0].type(None)


@intrinsic
def add(_: Any, a: Any, b: Any) -> Any:
    return a(a, b), lambda context, builder, signature, args: builder.fadd(*args)


@intrinsic
def subtract(_: Any, a: Any, b: Any) -> Any:
    return a(a, b), lambda context, builder, signature, args: builder.fsub(*args)


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, fused where the machine can."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "fmuladd", *args)

    return a(a, b, c), emit


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    """As a select, its store would become a masked one, which is slow."""
    return a(a, b), lambda context, builder, signature, args: _call(builder, "minnum", *args)


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return a(a, b), lambda context, builder, signature, args: _call(builder, "maxnum", *args)


@intrinsic
def lanes_below(_: Any, a: Any, b: Any) -> Any:
    """An integer whose bit i says whether `a[i] < b[i]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(_less(builder, a, *args), ir.IntType(a.lanes))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(a, b), emit


@intrinsic
def where_below(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """`np.where(a < b, yes, no)`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(_less(builder, a, args[0], args[1]), args[2], args[3])

    return yes(a, b, yes, no), emit


@intrinsic
def where_equal(_: Any, a: Any, b: Any, yes: Any) -> Any:
    """`np.where(a == b, yes, 0)`. NaN equals nothing."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("==", *args[:2]), args[2], args[2].type(None))

    return yes(a, b, yes), emit


@intrinsic
def shift_up(_: Any, vector: Any, lower: Any) -> Any:
    """`vector` moved up one lane, with the top lane of `lower` coming in at the bottom."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _shuffle(
            builder, args[1], args[0], list(range(vector.lanes - 1, 2 * vector.lanes - 1))
        )

    return vector(vector, lower), emit


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit of a non-zero integer."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(1))

    return types.int64(types.int64), emit


@intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(*args)


@intrinsic
def exp(_: Any, x: Any) -> Any:
    """exp(x) = 2^k exp(x - k log 2), to 13 digits in float64 and 6 in float32.

    A call to libm would keep its loop scalar. Far below zero it is 0, and far above merely huge.
    """
    degree, limit = (11, 700) if x == types.float64 else (6, 60)
    info = np.finfo(str(x))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        real, whole = args[0].type, ir.IntType(info.bits)
        rint = builder.module.declare_intrinsic("llvm.rint", [real])
        is_huge = builder.fcmp_ordered(">", args[0], real(limit))
        bounded = builder.select(is_huge, real(limit), args[0])
        k = builder.call(rint, [builder.fmul(bounded, real(1 / math.log(2)))])
        rest = builder.fsub(bounded, builder.fmul(k, real(math.log(2))))
        series = real(1 / math.factorial(degree))
        for power in reversed(range(degree)):
            series = builder.fadd(builder.fmul(series, rest), real(1 / math.factorial(power)))
        # This sum leaves the biased exponent of 2^k in the lowest bits.
        biased = builder.fadd(k, real(2**info.nmant + info.maxexp - 1))
        scale = builder.shl(builder.bitcast(biased, whole), whole(info.nmant))
        is_tiny = builder.fcmp_ordered("<", args[0], real(-limit))
        return builder.select(is_tiny, real(0), builder.fmul(series, builder.bitcast(scale, real)))

    return x(x), emit
