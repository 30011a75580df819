"""The quality of a front, on one scale for every algorithm.

A front `F` has rows (error, size). Every function first divides them by
`problem.objective_scale`: the size by that of all features, and an unbounded loss by the dummy
model's. In place of the problem you may give that pair itself.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem
from pymoo.core.result import Result
from pymoo.indicators.hv import HV
from pymoo.indicators.igd import IGD
from pymoo.indicators.igd_plus import IGDPlus

__all__ = ["convergence", "hypervolume", "igd", "igd_plus", "reference_front", "weighted_fitness"]

WEIGHT = 0.99

Front: TypeAlias = ArrayLike | Result | None
Scaled: TypeAlias = Problem | np.ndarray


def _as_front(F: Front) -> np.ndarray:
    rows = np.asarray([] if (own := getattr(F, "F", F)) is None else own, float)
    front = np.atleast_2d(rows) if len(rows) else np.empty((0, 2))
    if front.ndim != 2 or front.shape[1] != 2:
        raise ValueError(f"F must have rows of (error, size), not the shape {front.shape}")
    return front


def _scaled(F: Front, problem: Scaled) -> np.ndarray:
    return _as_front(F) / getattr(problem, "objective_scale", problem)


def weighted_fitness(F: Front, problem: Scaled, weight: float = WEIGHT) -> np.ndarray:
    """weight * error + (1 - weight) * size of each row; lower is better."""
    error, size = _scaled(F, problem).T
    return weight * error + (1 - weight) * size


def hypervolume(F: Front, problem: Scaled) -> float:
    """The area that the front dominates, up to the reference point (1, 1); higher is better."""
    front = _scaled(F, problem)
    return float(HV(ref_point=np.ones(2)).do(front)) if len(front) else 0.0


def _distance(indicator: type, F: Front, reference: Front, problem: Scaled) -> float:
    front, targets = _scaled(F, problem), np.unique(_scaled(reference, problem), axis=0)
    if not len(targets):
        raise ValueError("the reference front is empty; reference_front pools one from results")
    return float(indicator(targets).do(front)) if len(front) else np.inf


def igd(F: Front, reference_F: Front, problem: Scaled) -> float:
    """The mean distance from a reference point to the front; infinite for an empty front."""
    return _distance(IGD, F, reference_F, problem)


def igd_plus(F: Front, reference_F: Front, problem: Scaled) -> float:
    """IGD that counts only the objectives in which the front is worse."""
    return _distance(IGDPlus, F, reference_F, problem)


def reference_front(*fronts: Any) -> np.ndarray:
    """The distinct non-dominated points of some results or `F` arrays, smallest subset first.

    They may be given one by one, in a list or in a dict.
    """
    if len(fronts) == 1 and not isinstance(fronts[0], np.ndarray) and np.iterable(fronts[0]):
        fronts = tuple(fronts[0].values() if isinstance(fronts[0], dict) else fronts[0])
    pooled = np.concatenate([np.empty((0, 2)), *map(_as_front, fronts)])
    pooled = pooled[np.lexsort(pooled.T)]
    lowest_before = np.minimum.accumulate(np.r_[np.inf, pooled[:, 0]])[:-1]
    return pooled[pooled[:, 0] < lowest_before]


def convergence(
    trace: np.ndarray,
    problem: Scaled,
    metric: str = "fitness",
    weight: float = WEIGHT,
    reference_F: Front = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The evaluations at which a run's front changed, and a metric of it after each.

    `trace` is `result.trace`. The metric is "fitness" or "hv", or with a `reference_F` "igd" or
    "igd_plus". A real problem has only a fitness, which is its value.
    """
    if metric not in ("fitness", "hv", "igd", "igd_plus"):
        raise ValueError(f"metric must be 'fitness', 'hv', 'igd' or 'igd_plus', not {metric!r}")
    evaluations, F = trace[:, 0], trace[:, 1:]
    if metric == "fitness":
        fitness = F[:, 0] if F.shape[1] == 1 else weighted_fitness(F, problem, weight)
        return evaluations, np.minimum.accumulate(fitness)
    fronts = (reference_front(F[: row + 1]) for row in range(len(F)))
    if metric == "hv":
        return evaluations, np.array([hypervolume(front, problem) for front in fronts])
    distance = igd if metric == "igd" else igd_plus
    return evaluations, np.array([distance(front, reference_F, problem) for front in fronts])
