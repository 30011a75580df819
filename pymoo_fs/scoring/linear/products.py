"""Products of a few float32 rows with a large matrix, five rows at a time.

BLAS would first repack the matrix, which takes several times as long as such a product. Where the
rows run out, a tile repeats the last one.
"""

import numpy as np

from pymoo_fs.scoring.jit import inlined, step
from pymoo_fs.scoring.linear.lapack import ONE, ZERO, fortran
from pymoo_fs.scoring.simd import load, multiply_add, repeat, store

LANES = 16  # five such sums about fill the registers
_DEPTH = 26  # so many rows of the matrix are read side by side
_SPAN = 1024  # so many columns of a tile's rows stay in the fastest cache


def aligned(n_rows: int, n_columns: int) -> np.ndarray:
    """An empty float32 matrix that starts on a cache line, so that no vector straddles two."""
    spare = np.empty(n_rows * n_columns + LANES, np.float32)
    start = -spare.ctypes.data // spare.itemsize % LANES
    return spare[start : start + n_rows * n_columns].reshape(n_rows, n_columns)


@step
def product(A: np.ndarray, B: np.ndarray, out: np.ndarray) -> None:
    """`out = A @ B`, where the width of B is a multiple of `LANES`."""
    (m, inner), n = A.shape, B.shape[1]
    if m == 1:
        fortran("sgemv", "N", (n, inner, ONE, B, n, A, 1, ZERO, out, 1))
        return
    _clear(out)
    for begin in range(0, n, _SPAN):
        for r0 in range(0, m, 5):
            r1, r2, r3, r4 = _next_rows(r0, m)
            for first in range(0, inner, _DEPTH):
                for i in range(begin, min(begin + _SPAN, n), LANES):
                    s0, s1 = load(out, r0 * n + i, LANES), load(out, r1 * n + i, LANES)
                    s2, s3 = load(out, r2 * n + i, LANES), load(out, r3 * n + i, LANES)
                    s4 = load(out, r4 * n + i, LANES)
                    for j in range(first, min(first + _DEPTH, inner)):
                        b = load(B, j * n + i, LANES)
                        s0 = multiply_add(repeat(A, r0 * inner + j, LANES), b, s0)
                        s1 = multiply_add(repeat(A, r1 * inner + j, LANES), b, s1)
                        s2 = multiply_add(repeat(A, r2 * inner + j, LANES), b, s2)
                        s3 = multiply_add(repeat(A, r3 * inner + j, LANES), b, s3)
                        s4 = multiply_add(repeat(A, r4 * inner + j, LANES), b, s4)
                    for r, s in ((r0, s0), (r1, s1), (r2, s2), (r3, s3), (r4, s4)):
                        store(out, r * n + i, s)


@step
def product_with_transpose(A: np.ndarray, B: np.ndarray, out: np.ndarray) -> None:
    """`out = A @ B.T`."""
    (m, inner), n = A.shape, len(B)
    if m == 1:
        fortran("sgemv", "T", (inner, n, ONE, B, inner, A, 1, ZERO, out, 1))
        return
    _clear(out)
    for begin in range(0, inner, _SPAN):
        span = slice(begin, begin + _SPAN)
        for r0 in range(0, m, 5):
            r1, r2, r3, r4 = _next_rows(r0, m)
            a0, a1, a2, a3, a4 = A[r0][span], A[r1][span], A[r2][span], A[r3][span], A[r4][span]
            for j in range(0, n, 2):
                k = min(j + 1, n - 1)
                b, c = B[j][span], B[k][span]
                s0, s1, s2, s3, s4 = out[r0, j], out[r1, j], out[r2, j], out[r3, j], out[r4, j]
                t0, t1, t2, t3, t4 = out[r0, k], out[r1, k], out[r2, k], out[r3, k], out[r4, k]
                for i in range(len(b)):
                    s0, t0 = s0 + a0[i] * b[i], t0 + a0[i] * c[i]
                    s1, t1 = s1 + a1[i] * b[i], t1 + a1[i] * c[i]
                    s2, t2 = s2 + a2[i] * b[i], t2 + a2[i] * c[i]
                    s3, t3 = s3 + a3[i] * b[i], t3 + a3[i] * c[i]
                    s4, t4 = s4 + a4[i] * b[i], t4 + a4[i] * c[i]
                out[r0, j], out[r1, j], out[r2, j], out[r3, j], out[r4, j] = s0, s1, s2, s3, s4
                out[r0, k], out[r1, k], out[r2, k], out[r3, k], out[r4, k] = t0, t1, t2, t3, t4


@inlined
def _next_rows(row: int, m: int) -> tuple[int, int, int, int]:
    return min(row + 1, m - 1), min(row + 2, m - 1), min(row + 3, m - 1), min(row + 4, m - 1)


@inlined
def _clear(out: np.ndarray) -> None:
    for r in range(len(out)):
        for i in range(out.shape[1]):
            out[r, i] = 0
