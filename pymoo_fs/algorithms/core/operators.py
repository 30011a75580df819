"""Operators for pymoo's own genetic algorithms on a `FeatureSelectionProblem`."""

from typing import Any

import numpy as np
from pymoo.core.duplicate import DuplicateElimination
from pymoo.core.mutation import Mutation
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.repair import Repair
from pymoo.core.sampling import Sampling

from pymoo_fs.algorithms.core.bits import flip_balanced
from pymoo_fs.scoring.cache import mask_keys


class SparseSampling(Sampling):
    """Masks whose sizes are log-uniform. Fair bits almost never give a small subset."""

    def _do(
        self, problem: Problem, n_samples: int, *args: Any, random_state: Any = None, **kwargs: Any
    ) -> np.ndarray:
        space = problem.space
        logs = random_state.uniform(np.log(space.smallest), np.log(space.largest + 1), n_samples)
        return space.sample(np.exp(logs).astype(int), random_state)


class BalancedMutation(Mutation):
    """Drops one feature and adds one, on average. Plain bit flips pull towards half of all."""

    def _do(
        self, problem: Problem, X: np.ndarray, *args: Any, random_state: Any = None, **kwargs: Any
    ) -> np.ndarray:
        return flip_balanced(X, random_state)


class SubsetRepair(Repair):
    """Brings masks within the problem's limits."""

    def _do(
        self, problem: Problem, X: np.ndarray, random_state: Any = None, **kwargs: Any
    ) -> np.ndarray:
        return problem.space.repair(X.astype(bool), random_state)


class MaskDuplicateElimination(DuplicateElimination):
    """Finds repeated masks by hashing their bits."""

    def _do(
        self, pop: Population, other: Population | None, is_duplicate: np.ndarray
    ) -> np.ndarray:
        seen = set() if other is None else set(mask_keys(np.array([member.X for member in other])))
        for row, key in enumerate(mask_keys(np.array([member.X for member in pop]))):
            is_duplicate[row] = key in seen
            if other is None:
                seen.add(key)
        return is_duplicate
