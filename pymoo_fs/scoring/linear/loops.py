"""The loops over a vector that the kernels share. Each compiles to vector instructions."""

import numpy as np

from pymoo_fs.scoring.jit import step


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
