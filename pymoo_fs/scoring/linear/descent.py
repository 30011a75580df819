"""Preconditioned conjugate gradients on the logistic loss, for several folds at once.

A fit minimises sum(weights * log loss) + sum(penalties * coefficients^2) / 2. All folds share each
product with X. Those products are in float32, but they only ever give changes: to margins and
gradients that are held in float64. So their errors shrink with the steps.
"""

from typing import NamedTuple

import numpy as np

from pymoo_fs.scoring.jit import kernel
from pymoo_fs.scoring.linear.lapack import product, product_with_transpose
from pymoo_fs.scoring.linear.loops import add_multiple, dot, step
from pymoo_fs.scoring.linear.softmax import softmax

_MOST_OVERSHOOT = 0.5  # a step may end uphill, at this share of the slope that it began with
_MOST_RETREATS = 30


class Fits(NamedTuple):
    """What the folds minimise, and where they stand."""

    weights: np.ndarray  # [fold, row]
    penalties: np.ndarray  # [fold, column]
    present: np.ndarray  # [fold, output]; the coefficients of an absent class stay as they are
    coefficients: np.ndarray  # [fold, output, column]
    gradient: np.ndarray  # [fold, output, column]
    margins: np.ndarray  # [fold, output, row]
    proba: np.ndarray  # [fold, output, row]


@kernel
def descend(
    fits: Fits, X: np.ndarray, inverses: np.ndarray, most_steps: int, tolerance: float
) -> int:
    """Step until no margin moves by more than `tolerance`. Returns how many steps were larger.

    `inverses[output]` approximates that output's block of the inverse Hessian.
    """
    n_folds, n_outputs, size = fits.coefficients.shape
    shape, by_row = (n_folds, n_outputs, size), (n_folds, n_outputs, X.shape[1])
    steepest, previous = np.empty(shape), np.empty(shape)
    directions, changes = np.empty(shape, np.float32), np.empty(shape, np.float32)
    moves, proba = np.empty(by_row, np.float32), np.empty(by_row[1:])
    norms = np.empty(n_folds)
    for count in range(most_steps):
        _precondition(fits, inverses, steepest)
        for f in range(n_folds):
            norm = _inner(fits.gradient[f], steepest[f])
            beta = (norm - _inner(previous[f], steepest[f])) / norms[f] if count else 0.0
            _turn(fits.gradient[f], steepest[f], beta, directions[f], previous[f])
            norms[f] = norm
        product(directions, X, moves)
        has_moved = False
        for f in range(n_folds):
            has_moved |= _advance(fits, f, directions[f], moves[f], proba, tolerance)
        if not has_moved:
            return count
        product_with_transpose(moves, X, changes)
        for f in range(n_folds):
            for c in range(n_outputs):
                add_multiple(1.0, changes[f, c], fits.gradient[f, c])
    return most_steps


@step
def _inner(A: np.ndarray, B: np.ndarray) -> float:
    total = 0.0
    for c in range(len(A)):
        total += dot(A[c], B[c])
    return total


@step
def _precondition(fits: Fits, inverses: np.ndarray, out: np.ndarray) -> None:
    """Softmax ignores what all classes share, and the penalty wants it 0. So steps sum to 0."""
    n_folds, n_outputs, size = out.shape
    sides, solved = np.empty((n_folds, size), np.float32), np.empty((n_folds, size), np.float32)
    for c in range(n_outputs):
        for f in range(n_folds):
            for j in range(size):
                sides[f, j] = fits.gradient[f, c, j]
        product(sides, inverses[c], solved)
        for f in range(n_folds):
            for j in range(size):
                out[f, c, j] = solved[f, j] * fits.present[f, c]
    mean = np.empty(size)
    for f in range(n_folds if n_outputs > 1 else 0):
        present = fits.present[f]
        for j in range(size):
            mean[j] = 0.0
        for c in range(n_outputs):
            add_multiple(1 / dot(present, present), out[f, c], mean)
        for c in range(n_outputs):
            add_multiple(-present[c], mean, out[f, c])


@step
def _turn(
    gradient: np.ndarray, steepest: np.ndarray, beta: float, direction: np.ndarray, kept: np.ndarray
) -> None:
    """Polak and Ribiere's direction, which starts afresh unless beta is positive."""
    for c in range(len(direction)):
        for j in range(direction.shape[1]):
            direction[c, j] = (beta * direction[c, j] if 0 < beta < np.inf else 0.0) - steepest[
                c, j
            ]
            kept[c, j] = gradient[c, j]


@step
def _advance(
    fits: Fits, f: int, direction: np.ndarray, moves: np.ndarray, new: np.ndarray, tolerance: float
) -> bool:
    """Take one fold's Newton step along a direction, and say if a margin moved beyond tolerance.

    `moves` is the margins' change per unit of the direction. It becomes the change in the weighted
    probabilities, whose product with X the gradient still lacks.
    """
    margins, proba, weights = fits.margins[f], fits.proba[f], fits.weights[f]
    n_outputs, n = moves.shape
    slope, stiffness = 0.0, 0.0
    for c in range(n_outputs):
        for j in range(direction.shape[1]):
            slope += fits.gradient[f, c, j] * direction[c, j]
            stiffness += fits.penalties[f, j] * direction[c, j] * direction[c, j]
    length = -slope / (stiffness + _curvature(weights, proba, moves)) if slope else 0.0

    taken, n_far = 0.0, 0
    for _ in range(_MOST_RETREATS):
        rise, n_far = length * stiffness, 0
        for c in range(n_outputs):
            add_multiple(length - taken, moves[c], margins[c])
        softmax(margins, new)
        for c in range(n_outputs):
            for i in range(n):
                rise += weights[i] * (new[c, i] - proba[c, i]) * moves[c, i]
                n_far += not abs(length * moves[c, i]) <= tolerance
        taken = length
        if not (n_far and rise / -slope > 1 + _MOST_OVERSHOOT):
            break
        length *= -slope / rise  # where the secant of the slope is zero

    for c in range(n_outputs):
        for i in range(n):
            moves[c, i] = weights[i] * (new[c, i] - proba[c, i])
            proba[c, i] = new[c, i]
        for j in range(direction.shape[1]):
            fits.coefficients[f, c, j] += taken * direction[c, j]
            fits.gradient[f, c, j] += taken * direction[c, j] * fits.penalties[f, j]
    return n_far > 0


@step
def _curvature(weights: np.ndarray, proba: np.ndarray, moves: np.ndarray) -> float:
    """The loss's second derivative: the weighted sum of each row's variance of its moves."""
    n_outputs, n = moves.shape
    means, total = np.empty(n), 0.0
    for i in range(n):
        means[i] = 0.0
    for c in range(n_outputs):
        for i in range(n):
            means[i] += proba[c, i] * moves[c, i]
            total += weights[i] * proba[c, i] * moves[c, i] * moves[c, i]
    for i in range(n):
        total -= weights[i] * means[i] * means[i]
    return total
