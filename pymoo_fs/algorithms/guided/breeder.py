"""New subsets from elite ones. A subset is a set here, so a move costs little on a wide table."""

import random
from typing import NamedTuple

import numpy as np

from pymoo_fs.problems.space import SubsetSpace

Features = frozenset[int]


class Scored(NamedTuple):
    features: Features
    loss: float
    merit: float


class Breeder:
    """Makes children that have not been scored, and learns which features tend to help."""

    def __init__(
        self, space: SubsetSpace, rankings: dict[str, np.ndarray], rng: np.random.Generator
    ) -> None:
        self._space = space
        self._required = frozenset(np.flatnonzero(space.required).tolist())
        self._rankings = [ranking.tolist() for ranking in rankings.values()]
        self._random = random.Random(int(rng.integers(2**62)))  # quicker for single numbers
        self._scored: set[int] = set()  # 64-bit hashes: a few bytes a subset, whatever its size
        self._gain, self._tries = np.zeros(len(space)), np.ones(len(space))

    def learn(self, child: Scored, parent: Scored | None) -> None:
        """Note a scored subset, and credit the features that alone set it apart from its parent."""
        self._scored.add(hash(child.features))
        if parent is None or len(changed := child.features ^ parent.features) > 2:
            return
        growth = len(child.features) - len(parent.features)
        gain = (parent.loss - child.loss) / (max(parent.loss, child.loss) + 0.005)
        for feature in changed if growth else ():
            self._gain[feature] += gain if growth > 0 else -gain
            self._tries[feature] += 1

    def children(self, pools: list[list[Scored]], count: int) -> dict[Features, Scored]:
        """`count` new subsets, each with its parent. Moves grow while they find nothing new."""
        self._pools, self._credit = pools, self._gain / self._tries
        helpful = np.flatnonzero(self._credit > 0)
        self._helpful = helpful[np.argsort(-self._credit[helpful], kind="stable")].tolist()
        children: dict[Features, Scored] = {}
        repeats = 0
        while len(children) < count:
            parent = self._elite()
            child = (
                self._vary(parent.features, moves=1 + repeats // 2) if repeats < 20 else self._any()
            )
            if child in children or hash(child) in self._scored:
                repeats += 1
            else:
                children[child], repeats = parent, 0
        return children

    def _elite(self) -> Scored:
        u = self._random.random
        pool = self._pools[int(u() * len(self._pools))]
        return pool[int(u() ** 2 * len(pool))]

    def _vary(self, parent: Features, moves: int) -> Features:
        u, child = self._random.random, set(parent)
        if u() < 0.25:
            child.symmetric_difference_update(
                [f for f in sorted(parent ^ self._elite().features) if u() < 0.5]
            )
        else:
            for _ in range(moves + (u() < 0.25)):
                kind, step = u(), 1 + int(u() ** 3 * len(parent) / 8)
                if kind > 0.35:  # drop; from 0.6 on, add as well, which makes a swap
                    self._drop(child, step)
                if not 0.35 < kind < 0.6:
                    self._add(child, step)
        self._drop(child, len(child) - self._space.largest)
        self._add(child, self._space.smallest - len(child))
        return frozenset(child)

    def _any(self) -> Features:
        space, draw = self._space, self._random
        size = draw.randint(space.smallest, space.largest) - len(self._required)
        return self._required.union(draw.sample(np.flatnonzero(~space.required).tolist(), size))

    def _add(self, child: set[int], count: int) -> None:
        """Add features from anywhere, from another elite, or from near the top of a ranking."""
        u, goal = self._random.random, min(len(child) + count, len(self._space))
        while len(child) < goal:
            source = u()
            if source < 0.2:
                child.add(int(u() * len(self._space)))
            elif source < 0.4:
                child.add(self._random.choice(sorted(self._elite().features)))
            else:
                is_learned = source < 0.7 and self._helpful
                ranking = self._helpful if is_learned else self._random.choice(self._rankings)
                child.add(ranking[int((len(ranking) + 1) ** u() ** 0.7) - 1])

    def _drop(self, child: set[int], count: int) -> None:
        """Drop features, each the less credited of two."""
        if count > 0:
            u, free, credit = self._random.random, sorted(child - self._required), self._credit
            for _ in range(min(count, len(free))):
                a, b = int(u() * len(free)), int(u() * len(free))
                child.remove(free.pop(a if credit[free[a]] <= credit[free[b]] else b))
