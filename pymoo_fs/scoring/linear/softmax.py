"""From scores[class, row] to probabilities and winners.

A single row of scores is the margin of the second of two classes over the first.
"""

import math
from typing import Any

import numpy as np
from numba import types

from pymoo_fs.scoring.jit import kernel
from pymoo_fs.scoring.linear.loops import step
from pymoo_fs.scoring.simd import intrinsic

_TAYLOR = tuple(1 / math.factorial(power) for power in range(11, -1, -1))
_LOG_2 = math.log(2)
_EXPONENT = 2.0**52 + 1023  # added to a whole number, it leaves its biased form in the low bits
_LIMIT = 700.0


@intrinsic
def _as_exponent(_: Any, number: Any) -> Any:
    """The float whose exponent field is the low bits of `number`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(args[0], context.get_value_type(types.int64))
        return builder.bitcast(builder.shl(bits, bits.type(52)), args[0].type)

    return types.float64(types.float64), emit


def _exp(x: float) -> float:
    """exp(x) = 2^k exp(x - k log 2), to 13 digits. A call to libm would keep its loop scalar."""
    bounded = x if x < _LIMIT else _LIMIT
    k = np.rint(bounded * (1 / _LOG_2))
    rest, series = bounded - k * _LOG_2, 0.0
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    return series * _as_exponent(k + _EXPONENT) if x > -_LIMIT else 0.0


exp = kernel(_exp, forceinline=True, no_cpython_wrapper=True, fastmath={"contract"})


@step
def softmax(scores: np.ndarray, proba: np.ndarray) -> None:
    n_outputs, n = scores.shape
    if n_outputs == 1:
        for i in range(n):
            proba[0, i] = 1 / (1 + exp(-scores[0, i]))
        return
    top, total = np.empty(n), np.empty(n)
    for i in range(n):
        top[i], total[i] = scores[0, i], 0.0
    for c in range(1, n_outputs):
        for i in range(n):
            top[i] = scores[c, i] if scores[c, i] > top[i] else top[i]
    for c in range(n_outputs):
        for i in range(n):
            proba[c, i] = exp(scores[c, i] - top[i])
            total[i] += proba[c, i]
    for i in range(n):
        total[i] = 1 / total[i]
    for c in range(n_outputs):
        for i in range(n):
            proba[c, i] *= total[i]


@kernel
def fill_probabilities(scores: np.ndarray, proba: np.ndarray) -> None:
    """The softmax of each of a batch. `proba` may have rows for both classes of a margin."""
    extra = proba.shape[1] - scores.shape[1]
    for s in range(len(scores)):
        softmax(scores[s], proba[s, extra:])
        if extra:
            for i in range(proba.shape[2]):
                proba[s, 0, i] = 1 - proba[s, 1, i]


@kernel
def fill_winners(scores: np.ndarray, winners: np.ndarray) -> None:
    """The first class with the highest score, for each of a batch."""
    n_subsets, n_outputs, n = scores.shape
    top = np.empty(n)
    for s in range(n_subsets):
        for i in range(n):
            top[i], winners[s, i] = scores[s, 0, i], n_outputs == 1 and scores[s, 0, i] > 0
        for c in range(1, n_outputs):
            for i in range(n):
                score, best, winner = scores[s, c, i], top[i], winners[s, i]
                winners[s, i] = winner + (c - winner) * (score > best)
                top[i] = max(score, best)
