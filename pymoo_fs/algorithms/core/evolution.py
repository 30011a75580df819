"""The steps that the two-objective evolutionary searches share."""

from typing import Any, ClassVar

import numpy as np
from pymoo.core.problem import Problem

from pymoo_fs.algorithms.core.base import Members, Search
from pymoo_fs.algorithms.core.bits import exchange, flip, tails
from pymoo_fs.algorithms.core.pareto import first_occurrences, front_ranks, merit_order

_GENERATIONS = 50  # that a budget should pay for
_FEWEST = 10  # members, however small the budget


class Evolution(Search):
    """A search over masks that steers by both objectives. `weight` only defines `result.best`.

    Args:
        pop_size: None is the source's number of members, but at most a fiftieth of a budget of
            evaluations, though that leaves no fewer than ten.
    """

    is_binary: ClassVar = True
    default_termination: ClassVar = ("n_eval", 10_000)

    pop_size: Any = None

    def source_pop_size(self) -> int:
        return 100

    def require(self, name: str, *bounds: float, **options: Any) -> None:
        if name != "pop_size" or self.pop_size is not None:
            super().require(name, *bounds, **options)

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        super()._setup(problem, **kwargs)
        if self.pop_size is None:
            affordable = max(self.remaining / _GENERATIONS, _FEWEST)
            self.pop_size = max(int(min(self.source_pop_size(), affordable)), self.min_pop_size)

    def sized_masks(self, largest: int) -> np.ndarray:
        """A population of random masks, with sizes drawn from 1 to `largest`."""
        sizes = 1 + self.rng.integers(min(largest, self.problem.n_var), size=self.pop_size)
        return self.problem.space.sample(sizes, self.rng)

    def tournaments(self, shape: tuple[int, ...], among: int | None = None) -> np.ndarray:
        """The winners of binary tournaments between members that are in order of merit."""
        return self.rng.integers(among or len(self.members), size=(2, *shape)).min(axis=0)

    def parents(self, ranked: Members, count: int) -> np.ndarray:
        """Pairs enough for `count` children, by tournaments: [2, pair, bit]."""
        return ranked.X[self.tournaments((2, (count + 1) // 2), len(ranked))]

    def one_point_children(self, parents: np.ndarray) -> np.ndarray:
        """Pairs exchange their tails, and each bit flips at the rate 1 / D."""
        first, second = parents
        n, D = first.shape
        children = exchange(first, second, tails(1 + self.rng.integers(D, size=n), D))
        return self.problem.space.repair(flip(children, 1 / D, self.rng), self.rng)

    def distinct(self, masks: np.ndarray) -> np.ndarray:
        """The masks within the problem's limits, each once."""
        masks = self.problem.space.repair(masks, self.rng)
        return masks[first_occurrences(masks)]

    def survive(self, pool: Members, is_eligible: np.ndarray) -> None:
        """NSGA-II's selection, by front and then by crowding. It leaves the best member first."""
        rows = np.flatnonzero(is_eligible)
        order = merit_order(pool.F[rows], front_ranks(pool.F[rows]), self.rng)
        self.members = pool[rows[order[: self.pop_size]]]

    def draw_members(self, is_allowed: np.ndarray, count: int) -> np.ndarray:
        """For each row, `count` distinct members of those allowed, at random: [count, row]."""
        return np.where(is_allowed, self.rng.random(is_allowed.shape), 1).argsort(axis=1).T[:count]
