"""The parts of the gradient-based optimiser (GBO) that mHGS borrows.

Ahmadianfar, Bozorg-Haddad and Chu, Information Sciences 540 (2020). Arguments have a row per
member, and each member draws its own scalars. Equation numbers are those of mHGS's paper.
"""

import numpy as np


def amplitude(progress: float, low: float = 0.2, high: float = 1.2) -> float:
    """The scale of GBO's random factors (its alpha, mHGS's phi), falling from about 1 to 0.14."""
    theta = low + (high - low) * (1 - progress**3) ** 2
    return abs(theta * np.sin(1.5 * np.pi + np.sin(1.5 * np.pi * theta)))


def gradient_rule(
    x: np.ndarray,
    base: np.ndarray,
    dx: np.ndarray,
    spread: np.ndarray,
    dm: np.ndarray,
    rho: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """A Newton-like step, from the probe `dx`, best - worst as `spread`, and a drift `dm`."""
    u1, u2, u3, u4, u5 = rng.random((5, len(x), 1))
    g1, g2 = rng.standard_normal((2, len(x), 1))
    eps, slope = 0.005 * u5, rho * 2 * dx * x
    with np.errstate(all="ignore"):  # a denominator can vanish; callers replace what results
        middle = (base - g1 * slope / (spread + eps) + dm + x) / 2
        yp, yq = u1 * (middle + u2 * dx), u3 * (middle - u4 * dx)
        return g2 * slope / (yp - yq + eps)


def escape_jump(
    base: np.ndarray,
    difference: np.ndarray,
    best: np.ndarray,
    peers: np.ndarray,
    population: np.ndarray,
    fresh: np.ndarray,
    rho: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """The local escaping operator; `peers` are differences of members, and `fresh` is random."""
    is_random, is_fresh, f1 = rng.random((3, len(base), 1))
    draws = rng.random((3, len(base), 1)) * [[[2]], [[1]], [[1]]]
    n1, n2, n3 = np.where(is_random < 0.5, draws, 1)  # Eq. 16
    member = population[rng.integers(len(population), size=len(base))]
    xk = np.where(is_fresh < 0.5, fresh, member)  # Eq. 18
    f2 = rng.standard_normal((len(base), 1))
    pull, scatter = n1 * best - n2 * xk, n3 * difference + n2 * peers
    return base + (2 * f1 - 1) * pull + f2 * rho * scatter / 2  # Eq. 15
