"""The quality of a front, on one scale for every algorithm.

A front `F` has rows (error, size). Every function first divides them by
`problem.objective_scale`: the size by that of all features, and an unbounded loss by the dummy
model's. In place of the problem you may give that pair itself.
"""

from typing import Any

import numpy as np
from pymoo.indicators.hv import HV
from pymoo.indicators.igd import IGD
from pymoo.indicators.igd_plus import IGDPlus

__all__ = ["convergence", "hypervolume", "igd", "igd_plus", "reference_front", "weighted_fitness"]

WEIGHT = 0.99


def _as_front(F: Any) -> np.ndarray:
    F = getattr(F, "F", F)
    front = np.empty((0, 2)) if F is None or not len(F) else np.atleast_2d(np.asarray(F, float))
    if front.ndim != 2 or front.shape[1] != 2:
        raise ValueError(f"F must have rows of (error, size), not the shape {front.shape}")
    return front


def _scaled(F: Any, problem: Any) -> np.ndarray:
    return _as_front(F) / getattr(problem, "objective_scale", problem)


def weighted_fitness(F: Any, problem: Any, weight: float = WEIGHT) -> np.ndarray:
    """weight * error + (1 - weight) * size of each row; lower is better."""
    error, size = _scaled(F, problem).T
    return weight * error + (1 - weight) * size


def hypervolume(F: Any, problem: Any) -> float:
    """The area that the front dominates, up to the reference point (1, 1); higher is better."""
    front = _scaled(F, problem)
    return float(HV(ref_point=np.ones(2)).do(front)) if len(front) else 0.0


def _distance(indicator: type, F: Any, reference: Any, problem: Any) -> float:
    front, targets = _scaled(F, problem), np.unique(_scaled(reference, problem), axis=0)
    if not len(targets):
        raise ValueError("the reference front is empty; reference_front pools one from results")
    return float(indicator(targets).do(front)) if len(front) else np.inf


def igd(F: Any, reference_F: Any, problem: Any) -> float:
    """The mean distance from a reference point to the front; infinite for an empty front."""
    return _distance(IGD, F, reference_F, problem)


def igd_plus(F: Any, reference_F: Any, problem: Any) -> float:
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
    problem: Any,
    metric: str = "fitness",
    weight: float = WEIGHT,
    reference_F: Any = None,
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
