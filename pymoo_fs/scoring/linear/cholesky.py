"""Solving with a positive semi-definite matrix, or declining where rounding would decide."""

from typing import NamedTuple

import numpy as np

from pymoo_fs.scoring.jit import step
from pymoo_fs.scoring.linear.lapack import back_substitute, fortran, forward_substitute
from pymoo_fs.scoring.linear.loops import add_multiple, dot

# A pivot is the share of a column's sum of squares that the columns before it leave unexplained.
_ZERO_PIVOT = 5e-13  # up to here it is rounding noise
_SOUND_PIVOT = 1e-8  # from here on the solution keeps about seven digits
_BLOCK = 16  # rows of a triangle that LAPACK inverts by itself


class Cutoff(NamedTuple):
    """The eigenvalues that a pseudo-inverse takes for zero."""

    absolute: float = 0.0
    relative: float = 0.0  # a share of the largest


@step
def solve_penalised(G: np.ndarray, penalty: float, B: np.ndarray) -> bool:
    """Multiply each row of B by inv(G + penalty I). G's upper triangle is read and destroyed."""
    size, info = len(G), np.empty(1, np.int32)
    diagonal = np.empty(size)
    for j in range(size):
        G[j, j] += penalty
        diagonal[j] = G[j, j]
    fortran("dpotrf", "L", (size, G, size, info))
    for j in range(size):
        if info[0] or not G[j, j] * G[j, j] > _SOUND_PIVOT * diagonal[j]:
            return False
    for c in range(len(B)):
        forward_substitute(G, size, B[c])
        back_substitute(G, size, B[c])
    return True


@step
def invert_triangle(U: np.ndarray) -> None:
    """Invert the upper triangle in place, by halves: twice as fast as LAPACK on a small one."""
    n, info, half = len(U), np.empty(1, np.int32), _BLOCK
    for top in range(0, n, half):
        fortran("dtrtri", "LN", (min(half, n - top), U[top:, top:], n, info))
    while half < n:
        for top in range(0, n - half, 2 * half):
            middle = top + half
            corner, width = U[top:, middle:], min(half, n - middle)
            fortran("dtrmm", "RLNN", (width, half, -1.0, U[top:, top:], n, corner, n))
            fortran("dtrmm", "LLNN", (width, half, 1.0, U[middle:, middle:], n, corner, n))
        half *= 2


@step
def solve_truncated(G: np.ndarray, cutoff: Cutoff, n_null: int, power: int, B: np.ndarray) -> bool:
    """Multiply each row of B by pinv(G)^power. G's upper triangle is read and destroyed.

    It declines unless every eigenvalue is either zero or safely above the cutoff. `n_null` of them
    are known to be zero, besides those of empty rows.
    """
    size, units = len(G), np.empty(len(G))
    trace, least, most = 0.0, np.inf, 0.0
    for j in range(size):
        units[j] = 1 / np.sqrt(G[j, j]) if G[j, j] > 0 else 1.0
        n_null += G[j, j] == 0
        least = G[j, j] if 0 < G[j, j] < least else least
        most = G[j, j] if G[j, j] > most else most
        trace += G[j, j]
    for j in range(size):
        row, others = G[j, j:], units[j:]
        for i in range(len(row)):
            row[i] *= units[j] * others[i]

    order, found, work = np.empty(size, np.int32), np.empty(2, np.int32), np.empty(2 * size)
    fortran("dpstrf", "L", (size, G, size, order, found, _ZERO_PIVOT, work, found[1:]))
    rank = int(found[0])
    if rank == 0:
        return False
    for j in range(size):
        order[j] -= 1
    pivot = G[rank - 1, rank - 1] * G[rank - 1, rank - 1]
    smallest = pivot * least / rank  # about the least that the smallest eigenvalue can be
    if pivot < _SOUND_PIVOT or smallest < cutoff.absolute + cutoff.relative * trace:
        return False
    cuts_noise = cutoff.absolute + cutoff.relative * most >= _ZERO_PIVOT * most
    if size - rank > n_null and not cuts_noise:
        return False

    null = _null_space(G, rank, order, units)
    for c in range(len(B)):
        b = B[c]
        _project_out(null, b)
        for _ in range(power):
            for j in range(rank):
                work[j] = b[order[j]] * units[order[j]]
            forward_substitute(G, rank, work)
            back_substitute(G, rank, work)
            for j in range(size):
                b[order[j]] = work[j] * units[order[j]] if j < rank else 0.0
            _project_out(null, b)
    return True


@step
def _null_space(U: np.ndarray, rank: int, order: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Orthonormal rows, from the way in which each column beyond the rank depends on the others."""
    size = len(U)
    null, x = np.empty((size - rank, size)), np.empty(size)
    for extra in range(rank, size):
        for j in range(size):
            x[j] = U[j, extra] if j < rank else -1.0 if j == extra else 0.0
        back_substitute(U, rank, x)
        vector = null[extra - rank]
        for j in range(size):
            vector[order[j]] = x[j] * units[order[j]]
        _project_out(null[: extra - rank], vector)
        length = np.sqrt(dot(vector, vector))
        for j in range(size):
            vector[j] /= length
    return null


@step
def _project_out(basis: np.ndarray, vector: np.ndarray) -> None:
    for row in range(len(basis)):
        add_multiple(-dot(basis[row], vector), basis[row], vector)
