"""Random subsets: the yardstick that every search should beat."""

from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms.core.base import Phase, Search


class RandomSearch(Search):
    """Draws each mask's size uniformly, then that many features, `pop_size` masks a generation."""

    is_binary: ClassVar = True

    def start(self) -> np.ndarray:
        space = self.problem.space
        sizes = self.rng.integers(space.smallest, space.largest + 1, self.pop_size)
        return space.sample(sizes, self.rng)

    def phases(self) -> list[Phase]:
        return [Phase(self.start, self.replace)]
