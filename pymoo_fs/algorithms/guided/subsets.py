"""Subsets as lists of features, so that a move costs little on a wide table."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np


class Scored(NamedTuple):
    """`features` are the bytes of an int32 array, which are quick to cut and to join."""

    merit: float
    key: int
    loss: float
    features: bytes


class Lists(NamedTuple):
    """Subsets end to end: subset i is `features[starts[i]:starts[i + 1]]`."""

    features: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, subsets: Sequence[bytes]) -> Self:
        starts = np.array([0, *map(len, subsets)]).cumsum() // 4
        return cls(np.frombuffer(bytearray().join(subsets), np.int32), starts)

    def split(self, rows: np.ndarray) -> list[bytes]:
        joined, starts = self.features[: self.starts[-1]].tobytes(), (4 * self.starts).tolist()
        return [joined[starts[row] : starts[row + 1]] for row in rows.tolist()]

    @property
    def sizes(self) -> np.ndarray:
        return self.starts[1:] - self.starts[:-1]

    def masks(self, n_features: int) -> np.ndarray:
        masks = np.zeros((len(self.starts) - 1, n_features), bool)
        masks[np.arange(len(masks)).repeat(self.sizes), self.features] = True
        return masks
