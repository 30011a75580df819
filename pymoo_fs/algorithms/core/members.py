"""Evaluated solutions, as arrays."""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

Rows: TypeAlias = int | np.intp | slice | list[int] | np.ndarray


@dataclass(slots=True)
class Members:
    """A population or a batch. Index, assign and join it like an array of rows.

    Attributes:
        X: The positions that the algorithm moves: real numbers, or the masks themselves.
        masks: What was evaluated: the repaired masks, or the points of a real problem.
        F: The objectives.
        fitness: The weighted sum of the objectives; lower is better.
    """

    X: np.ndarray
    masks: np.ndarray
    F: np.ndarray
    fitness: np.ndarray

    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self.X, self.masks, self.F, self.fitness

    def __len__(self) -> int:
        return len(self.fitness)

    def __getitem__(self, rows: Rows) -> Self:
        """A copy of some rows. One integer gives one member, with a scalar fitness."""
        return type(self)(*[array[rows].copy() for array in self._arrays()])

    def __setitem__(self, rows: Rows, other: Self) -> None:
        for array, values in zip(self._arrays(), other._arrays(), strict=True):
            array[rows] = values

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(np.concatenate, zip(self._arrays(), other._arrays(), strict=True)))

    def sorted(self) -> Self:
        """The fittest first; ties keep their order."""
        return self[self.fitness.argsort(kind="stable")]
