"""The algorithms that IBBO and mHGS were derived from."""

from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms.core.base import Search
from pymoo_fs.algorithms.ibbo import Biogeography
from pymoo_fs.algorithms.mhgs import MHGS


class BBO(Biogeography):
    """Biogeography-based optimisation: migration, then random redraws in the worst half.

    Simon, IEEE Transactions on Evolutionary Computation (2008). A generation costs `pop_size`
    evaluations. Simon scales the mutation rate by species counts and removes duplicates; here the
    rate is constant and duplicates stay.

    Args:
        mutation_rate: The chance that a coordinate is redrawn.
        n_elites: How many of the best habitats survive each generation.
    """

    mutation_rate: float = 0.005

    def check(self) -> None:
        super().check()
        self.require("mutation_rate", 0, 1)

    def mutate(self, y: np.ndarray) -> np.ndarray:
        return np.where(self.rng.random(y.shape) < self.mutation_rate, self.anywhere(y.shape), y)


class HGS(MHGS):
    """The hunger games search: `MHGS` with its additions switched off.

    Yang et al., Expert Systems with Applications (2021). A generation costs `pop_size`
    evaluations.
    """

    default_termination: ClassVar = Search.default_termination

    pop_size: int = Search.pop_size
    production: bool = False
    local_escape: bool = False
    foraging: str = "original"
