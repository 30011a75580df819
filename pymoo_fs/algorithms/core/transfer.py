"""Transfer functions: from a real step to the probability that a bit is set."""

from collections.abc import Callable

import numpy as np
from scipy import special


def sigmoid(z: np.ndarray) -> np.ndarray:
    """1 / (1 + exp(-z))."""
    return (1 + np.tanh(z / 2)) / 2


def steep_sigmoid(z: np.ndarray) -> np.ndarray:
    """1 / (1 + exp(-10 (z - 0.5)))."""
    return sigmoid(10 * (z - 0.5))


def tanh(z: np.ndarray) -> np.ndarray:
    """|tanh z|."""
    return np.abs(np.tanh(z))


def algebraic(z: np.ndarray) -> np.ndarray:
    """|z| / sqrt(1 + z^2)."""
    return np.abs(z) / np.sqrt(1 + z * z)


def arctan(z: np.ndarray) -> np.ndarray:
    """|(2 / pi) arctan(pi z / 2)|."""
    return np.abs(2 / np.pi * np.arctan(np.pi / 2 * z))


def erf(z: np.ndarray) -> np.ndarray:
    """|erf(z sqrt(pi) / 2)|."""
    return np.abs(special.erf(np.sqrt(np.pi) / 2 * z))


def quadratic(z: np.ndarray) -> np.ndarray:
    """min(1, z^2)."""
    return np.minimum(1, z * z)


Transfer = Callable[[np.ndarray], np.ndarray]


def draw_bits(transfer: Transfer, z: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Set each bit with the probability `transfer(z)`."""
    return rng.random(z.shape) < transfer(z.astype(np.float32))  # far quicker than float64
