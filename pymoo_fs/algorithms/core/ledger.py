"""The record of one run: evaluations spent, the front, and how it got there."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Subset:
    """A subset with its search score. `size` is its feature count, or its cost under `costs`."""

    mask: np.ndarray
    error: float
    size: float
    fitness: float


class Ledger:
    """Keeps the non-dominated solutions among all that it is shown, smallest first.

    Of solutions with equal objectives it keeps the earliest. With one objective, the front is the
    best solution alone.

    Attributes:
        n_eval: The evaluations recorded.
        X, F: The front.
        trace: A row (evaluation number, *objectives) for each solution that entered the front.
    """

    def __init__(self, n_var: int, n_obj: int) -> None:
        self.n_eval = 0
        self.X = np.empty((0, n_var), bool if n_obj == 2 else float)
        self.F = np.empty((0, n_obj))
        self.trace = np.empty((0, 1 + n_obj))

    def record(self, X: np.ndarray, F: np.ndarray, valid: np.ndarray) -> bool:
        """Count a batch, and say whether it changed the front."""
        is_covered = np.any((F[:, None] >= self.F).all(axis=2), axis=1)
        rows = np.flatnonzero(valid & ~is_covered)
        entered = [row for row in rows if self._enter(X[row], F[row])]
        if entered:
            numbers = self.n_eval + 1 + np.array(entered)
            self.trace = np.vstack([self.trace, np.column_stack([numbers, F[entered]])])
        self.n_eval += len(F)
        return bool(entered)

    def _enter(self, x: np.ndarray, f: np.ndarray) -> bool:
        if (f >= self.F).all(axis=1).any():
            return False
        stays = ~(f <= self.F).all(axis=1)
        X, F = np.vstack([self.X[stays], x]), np.vstack([self.F[stays], f])
        order = F[:, -1].argsort()
        self.X, self.F = X[order], F[order]
        return True
