"""The normal equations that least squares and discriminant analysis share."""

from typing import NamedTuple

import numpy as np

from pymoo_fs.scoring.jit import kernel, step
from pymoo_fs.scoring.linear.base import LinearPredictor
from pymoo_fs.scoring.linear.blocks import Blocks
from pymoo_fs.scoring.linear.cholesky import Cutoff, solve_penalised, solve_truncated
from pymoo_fs.scoring.linear.lapack import column_products
from pymoo_fs.scoring.linear.loops import add_multiple, dot
from pymoo_fs.scoring.linear.scatter import (
    Design,
    all_scatters,
    fill_scatter,
    training_rows,
    training_weights,
)

_STORED_COLUMNS = 640  # the products of more take longer than a search's subsets do one by one
_STORED_TABLES = 10  # they may take this many times the table's memory


class Equations(NamedTuple):
    """A fold's coefficients solve Z Z' w = b, and a row x scores w (x - centre), all scaled."""

    design: Design
    scatters: np.ndarray  # Z Z' of all columns for each fold, or none
    sides: np.ndarray  # b, as [fold, output, column]
    targets: np.ndarray  # [output, row], if b is Z times them; else none
    centres: np.ndarray  # [fold, column]
    intercepts: np.ndarray  # [fold, output]


class EquationPredictor(LinearPredictor[Equations]):
    """A model with a closed form. On a narrow table, a subset only looks up its scatter matrix."""

    def scatters(self, design: Design) -> np.ndarray:
        """Their sums round differently from a subset's own, so only the table's shape decides."""
        n, width = self.X.shape
        is_small = len(self.folds) * width <= _STORED_TABLES * n and width <= _STORED_COLUMNS
        return all_scatters(design) if self.keeps_summaries and is_small else np.empty((0, 0, 0))

    def work(self, size: float) -> float:
        order = min(size, len(self.X))
        return super().work(size) + len(self.folds) * size * order * (20 + order / 4)

    def solve(
        self,
        blocks: Blocks,
        equations: Equations,
        penalty: float,
        cutoff: Cutoff | None,
        masks: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The scores, and b w' as [subset, fold, output, output]. A cutoff replaces the penalty."""
        n_outputs = self.n_outputs
        scores = np.empty((len(masks), n_outputs, blocks.bounds[-1]))
        forms = np.zeros((len(masks), len(blocks), n_outputs, n_outputs))
        _solve_subsets(equations, penalty, cutoff, np.ascontiguousarray(masks), scores, forms)
        return scores, forms


@kernel
def _solve_subsets(
    equations: Equations,
    penalty: float,
    cutoff: Cutoff | None,
    masks: np.ndarray,
    scores: np.ndarray,
    forms: np.ndarray,
) -> None:
    design, n_outputs = equations.design, scores.shape[1]
    n_folds, n = len(design.mass), len(design.classes)
    most_trained = 0
    for fold in range(n_folds):
        most_trained = max(most_trained, n - design.bounds[fold + 1] + design.bounds[fold])
    listed = np.empty(masks.shape[1] + 1, np.intp)
    for s in range(len(masks)):
        size = 0
        for j in range(masks.shape[1]):
            listed[size] = j
            size += masks[s, j]
        chosen, is_dual = listed[:size], size >= most_trained
        primal = 0 if is_dual else size
        own = 0 if len(equations.scatters) else primal
        G, A, total = np.empty((primal, primal)), np.empty((own, n)), np.empty((own, own))
        b, w = np.empty((n_outputs, size)), np.empty((n_outputs, size))
        for fold in range(n_folds):
            for c in range(n_outputs):
                for a in range(size):
                    b[c, a] = equations.sides[fold, c, chosen[a]] * design.scales[fold, chosen[a]]
                    w[c, a] = b[c, a]
            if is_dual:
                is_solved = _solve_dual(equations, penalty, cutoff, chosen, fold, w)
            else:
                if own:
                    fill_scatter(design, chosen, fold, A, total, G)
                else:
                    _look_up(equations.scatters[fold], chosen, G)
                is_solved = size > 0 and _solve(G, penalty, cutoff, np.intp(0), np.intp(1), w)
            if not is_solved:
                scores[s, 0, 0] = np.nan
                break
            for c in range(n_outputs):
                for d in range(n_outputs):
                    forms[s, fold, c, d] = dot(b[c], w[d])
            _predict(equations, chosen, fold, w, scores[s])


@step
def _look_up(scatter: np.ndarray, chosen: np.ndarray, G: np.ndarray) -> None:
    for a in range(len(chosen)):
        row, source, others = G[a, a:], scatter[chosen[a]], chosen[a:]
        for b in range(len(row)):
            row[b] = source[np.uintp(others[b])]


@step
def _solve(
    G: np.ndarray, penalty: float, cutoff: Cutoff | None, n_null: int, power: int, B: np.ndarray
) -> bool:
    if cutoff is None:  # known from its type, so only one branch is compiled
        return solve_penalised(G, penalty, B)
    return solve_truncated(G, cutoff, n_null, power, B)


@step
def _solve_dual(
    equations: Equations,
    penalty: float,
    cutoff: Cutoff | None,
    chosen: np.ndarray,
    fold: int,
    w: np.ndarray,
) -> bool:
    """Turn b into w through K = Z' Z: w = Z inv(K) t if b = Z t, and else Z pinv(K)^2 Z' b."""
    design, has_targets = equations.design, len(equations.targets) > 0
    Z = training_rows(design, chosen, fold)
    rows, roots = training_weights(design, fold)
    K, t = np.empty((len(rows), len(rows))), np.empty((len(w), len(rows)))
    column_products(Z, K)
    for c in range(len(w)):
        if has_targets:
            for i in range(len(rows)):
                t[c, i] = (equations.targets[c, rows[i]] - equations.intercepts[fold, c]) * roots[i]
        else:
            for i in range(len(rows)):
                t[c, i] = 0.0
            for a in range(len(Z)):
                add_multiple(w[c, a], Z[a], t[c])
    if not _solve(K, penalty, cutoff, design.mass.shape[1], 1 if has_targets else 2, t):
        return False
    for c in range(len(w)):
        for a in range(len(Z)):
            w[c, a] = dot(Z[a], t[c])
    return True


@step
def _predict(
    equations: Equations, chosen: np.ndarray, fold: int, w: np.ndarray, scores: np.ndarray
) -> None:
    design = equations.design
    begin, end = design.bounds[fold], design.bounds[fold + 1]
    for c in range(len(w)):
        intercept = equations.intercepts[fold, c]
        for a in range(len(chosen)):
            w[c, a] *= design.scales[fold, chosen[a]]
            intercept -= w[c, a] * equations.centres[fold, chosen[a]]
        out = scores[c, begin:end]
        for i in range(len(out)):
            out[i] = intercept
    for a in range(len(chosen)):
        x = design.columns[chosen[a], begin:end]
        for c in range(len(w)):
            add_multiple(w[c, a], x, scores[c, begin:end])
