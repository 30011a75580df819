"""Preconditioned conjugate gradients on the logistic loss, for several folds at once.

A fit minimises sum(weights * log loss) + sum(penalties * coefficients^2) / 2. All folds share each
product with X. Whatever has a value for each row is float32.
"""

from typing import NamedTuple

import numpy as np

from pymoo_fs.scoring.jit import inlined, kernel, step
from pymoo_fs.scoring.linear.loops import add_multiple, dot
from pymoo_fs.scoring.linear.products import product, product_with_transpose
from pymoo_fs.scoring.linear.softmax import softmax

_LARGE_MARGIN = np.float32(16)  # a tolerance doubles here, and grows in proportion further out
_MOST_OVERSHOOT = 0.5  # a step may end uphill, at this share of the slope that it began with
_LEAST_KEPT = 0.3  # of a step that overshoots
_MOST_RETREATS = 30


class Descent(NamedTuple):
    """What the folds minimise, and where they stand."""

    X: np.ndarray  # [column, row]
    hits: np.ndarray  # [output, row], 1 where the row is of that class
    weights: np.ndarray  # [fold, row]
    penalties: np.ndarray  # [fold, column]
    present: np.ndarray  # [fold, output]; the coefficients of an absent class stay as they are
    coefficients: np.ndarray  # [fold * output, column]
    gradient: np.ndarray  # [fold * output, column]
    margins: np.ndarray  # [fold * output, row]
    proba: np.ndarray  # [fold * output, row]


@kernel
def descend(
    state: Descent, inverses: np.ndarray, is_newton: bool, most_steps: int, tolerance: float
) -> int:
    """Step until no margin moves by more than `tolerance`. Returns the steps, or 0 if they run out.

    `inverses[output]` approximates that output's block of the inverse Hessian. The descent starts
    from the coefficients alone. With `is_newton` it instead takes the state's gradient and
    probabilities as given, and minimises their quadratic model. That needs no exponentials, and
    its rounding errors shrink with its steps.
    """
    n_folds, n_outputs = state.present.shape
    shape = state.gradient.shape
    steepest, previous, norms = np.empty(shape), np.empty(shape), np.empty(n_folds)
    directions, changes = np.empty(shape, np.float32), np.empty(shape, np.float32)
    moves = np.empty(state.margins.shape, np.float32)
    if not is_newton:
        _begin(state, directions, moves)
    for count in range(most_steps):
        if count or not is_newton:
            product_with_transpose(moves, state.X, changes)
            for r in range(shape[0]):
                for j in range(shape[1]):
                    state.gradient[r, j] += changes[r, j]
        _precondition(state, inverses, steepest)
        for f in range(n_folds):
            rows, norm, overlap = range(f * n_outputs, (f + 1) * n_outputs), 0.0, 0.0
            for r in rows:
                norm += dot(state.gradient[r], steepest[r])
                overlap += dot(previous[r], steepest[r]) if count else 0.0
            beta = (norm - overlap) / norms[f] if count else 0.0  # Polak and Ribiere's
            norms[f] = norm
            for r in rows:
                for j in range(shape[1]):
                    kept = beta * directions[r, j] if 0 < beta < np.inf else 0.0
                    directions[r, j], previous[r, j] = kept - steepest[r, j], state.gradient[r, j]
        product(directions, state.X, moves)
        has_moved = False
        for f in range(n_folds):
            own = slice(f * n_outputs, (f + 1) * n_outputs)
            has_moved |= _advance(state, f, directions[own], moves[own], is_newton, tolerance)
        if not has_moved:
            return count + 1
    return 0


@step
def _begin(state: Descent, rounded: np.ndarray, residuals: np.ndarray) -> None:
    """Set the state from the coefficients. Its gradient still lacks `residuals @ X.T`."""
    n_outputs = len(state.hits)
    for r in range(len(rounded)):
        for j in range(rounded.shape[1]):
            rounded[r, j] = state.coefficients[r, j]
            state.gradient[r, j] = state.penalties[r // n_outputs, j] * state.coefficients[r, j]
    product(rounded, state.X, state.margins)
    fill_residuals(state, state.weights, state.margins, residuals)


@kernel
def fill_residuals(
    state: Descent, weights: np.ndarray, margins: np.ndarray, residuals: np.ndarray
) -> None:
    """weights * (probabilities - hits), as precise as the arguments. Sets `state.proba`."""
    n_outputs = len(state.hits)
    for f in range(len(weights)):
        own = slice(f * n_outputs, (f + 1) * n_outputs)
        softmax(margins[own], residuals[own])
    for r in range(len(margins)):
        hits, own_weights = state.hits[r % n_outputs], weights[r // n_outputs]
        for i in range(len(hits)):
            state.proba[r, i] = residuals[r, i]
            residuals[r, i] = own_weights[i] * (residuals[r, i] - hits[i])


@step
def _precondition(state: Descent, inverses: np.ndarray, out: np.ndarray) -> None:
    """Softmax ignores what all classes share, and the penalty wants it 0. So steps sum to 0."""
    (n_folds, n_outputs), size = state.present.shape, out.shape[1]
    sides, solved = np.empty((n_folds, size), np.float32), np.empty((n_folds, size), np.float32)
    for c in range(n_outputs):
        for f in range(n_folds):
            for j in range(size):
                sides[f, j] = state.gradient[f * n_outputs + c, j]
        product_with_transpose(sides, inverses[c], solved)
        for f in range(n_folds):
            for j in range(size):
                out[f * n_outputs + c, j] = solved[f, j] * state.present[f, c]
    mean = np.empty(size)
    for f in range(n_folds if n_outputs > 1 else 0):
        present = state.present[f]
        for j in range(size):
            mean[j] = 0.0
        for c in range(n_outputs):
            add_multiple(1 / dot(present, present), out[f * n_outputs + c], mean)
        for c in range(n_outputs):
            add_multiple(-present[c], mean, out[f * n_outputs + c])


@step
def _advance(
    state: Descent,
    f: int,
    direction: np.ndarray,
    moves: np.ndarray,
    is_newton: bool,
    tolerance: float,
) -> bool:
    """Step to a fold's minimum along a direction, and say if a margin moved beyond tolerance.

    `moves` is the margins' change per unit of the direction. It becomes the change in the weighted
    probabilities, whose product with X the gradient still lacks.
    """
    n_outputs, n = moves.shape
    own = slice(f * n_outputs, (f + 1) * n_outputs)
    margins, proba, weights = state.margins[own], state.proba[own], state.weights[f]
    coefficients, gradient = state.coefficients[own], state.gradient[own]
    slope, stiffness = 0.0, 0.0
    for c in range(n_outputs):
        for j in range(direction.shape[1]):
            slope += gradient[c, j] * direction[c, j]
            stiffness += state.penalties[f, j] * direction[c, j] * direction[c, j]
    new = np.empty((n_outputs, n), np.float32)
    curvature = stiffness + _rates(weights, proba, moves, new)
    length = np.float32(-slope / curvature if slope else 0.0)
    has_moved = _move(length, moves, margins, np.float32(tolerance))

    if is_newton:
        for c in range(n_outputs):
            for i in range(n):
                moves[c, i] = length * new[c, i]
    else:
        for retreats_left in range(_MOST_RETREATS, -1, -1):
            softmax(margins, new)
            rise = np.float32(length * stiffness)
            for c in range(n_outputs):
                for i in range(n):
                    rise += weights[i] * (new[c, i] - proba[c, i]) * moves[c, i]
            if not (has_moved and retreats_left and rise / -slope > 1 + _MOST_OVERSHOOT):
                break
            # The secant's zero is far too near if a row with no curvature has crossed the boundary.
            retreat = np.float32(length * (max(-slope / float(rise), _LEAST_KEPT) - 1))
            _move(retreat, moves, margins, np.float32(tolerance))
            length += retreat
        for c in range(n_outputs):
            for i in range(n):
                moves[c, i] = weights[i] * (new[c, i] - proba[c, i])
                proba[c, i] = new[c, i]

    for c in range(n_outputs):
        for j in range(direction.shape[1]):
            change = np.float64(length) * direction[c, j]
            coefficients[c, j] += change
            gradient[c, j] += change * state.penalties[f, j]
    return has_moved


@step
def _rates(weights: np.ndarray, proba: np.ndarray, moves: np.ndarray, rates: np.ndarray) -> float:
    """Fill in how fast the weighted probabilities change, and return the loss's curvature."""
    n_outputs, n = moves.shape
    means, curvature = np.empty(n, np.float32), np.float32(0)
    for i in range(n):
        means[i] = proba[0, i] * moves[0, i]
    for c in range(1, n_outputs):
        for i in range(n):
            means[i] += proba[c, i] * moves[c, i]
    for c in range(n_outputs):
        for i in range(n):
            rates[c, i] = rate = weights[i] * proba[c, i] * (moves[c, i] - means[i])
            curvature += rate * moves[c, i]
    return float(curvature)


@step
def _move(length: float, moves: np.ndarray, margins: np.ndarray, tolerance: float) -> bool:
    """`margins += length * moves`, and whether that is beyond tolerance anywhere."""
    is_within = True
    for c in range(len(moves)):
        for i in range(moves.shape[1]):
            move, margin = length * moves[c, i], margins[c, i]
            is_within &= _is_within(move, margin, tolerance)
            margins[c, i] = margin + move
    return not is_within


@kernel
def are_close(before: np.ndarray, after: np.ndarray, tolerance: float) -> bool:
    """Whether no margin has moved by more than `tolerance`."""
    is_within = True
    for r in range(len(before)):
        for i in range(before.shape[1]):
            is_within &= _is_within(after[r, i] - before[r, i], before[r, i], np.float32(tolerance))
    return is_within


@inlined
def _is_within(move: float, margin: float, tolerance: float) -> bool:
    return bool(abs(move) <= tolerance + tolerance / _LARGE_MARGIN * abs(margin))
