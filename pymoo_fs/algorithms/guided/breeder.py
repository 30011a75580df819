"""New subsets from elite ones. A subset is a set here, so a move costs little on a wide table."""

import itertools
import random
from typing import NamedTuple

import numpy as np

from pymoo_fs.problems.space import SubsetSpace

Features = frozenset[int]

_CREDITED_CHANGES = 2  # a child that differs in more features says little of each
_LOSS_FLOOR = 0.005  # keeps a relative gain small where the loss is nearly 0
_CROSSOVER, _SECOND_MOVE = 0.25, 0.3  # chances
_ADD_BELOW, _DROP_BELOW = 0.35, 0.6  # a uniform draw picks a move; above both, a swap
_LONGEST_STEP = 1 / 8  # of the parent's size
_ANYWHERE_BELOW, _ELITE_BELOW, _CREDITED_BELOW = 0.2, 0.4, 0.7  # likewise a feature; else a ranking
_RANK_BIAS = 0.7  # at 1, a feature's place in a ranking would be log-uniform


class Scored(NamedTuple):
    features: Features
    loss: float
    merit: float


class Breeder:
    """Makes children that have not been scored, and learns which features tend to help."""

    def __init__(
        self, space: SubsetSpace, rankings: dict[str, np.ndarray], rng: np.random.Generator
    ) -> None:
        self._space, self._n_features = space, len(space)
        self._required = frozenset(np.flatnonzero(space.required).tolist())
        self._rankings = [ranking.tolist() for ranking in rankings.values()]
        self._random = random.Random(int(rng.integers(2**62)))  # quicker for single numbers
        self._scored: set[int] = set()  # 64-bit hashes: a few bytes a subset, whatever its size
        self._gain, self._tries = np.zeros(len(space)), np.ones(len(space))

    def learn(self, child: Scored, parent: Scored | None) -> None:
        """Note a scored subset, and credit the features that alone set it apart from its parent."""
        self._scored.add(hash(child.features))
        if parent is None or len(changed := child.features ^ parent.features) > _CREDITED_CHANGES:
            return
        growth = len(child.features) - len(parent.features)
        gain = (parent.loss - child.loss) / (max(abs(parent.loss), abs(child.loss)) + _LOSS_FLOOR)
        for feature in changed if growth else ():
            self._gain[feature] += gain if growth > 0 else -gain
            self._tries[feature] += 1

    @property
    def credit(self) -> np.ndarray:
        """The mean share by which having each feature lowered the loss, shrunk towards 0."""
        return self._gain / self._tries

    def children(self, pools: list[list[Scored]], tries: int, least: int) -> dict[Features, Scored]:
        """New subsets, each with its parent: what `tries` moves give, and `least` in any case."""
        self._pools, credit = pools, self.credit
        self._credit, helpful = credit.tolist(), np.flatnonzero(credit > 0)
        self._helpful = helpful[np.argsort(-credit[helpful], kind="stable")].tolist()
        children: dict[Features, Scored] = {}
        for attempt in itertools.count():
            if attempt >= tries and len(children) >= least:
                break
            parent = self._elite()
            bits = set(parent.features)
            if attempt < tries:
                self._vary(bits)
            else:  # the elites' neighbourhoods are used up
                self._scatter(bits, reach=2 + (attempt - tries) // least)
            self._drop(bits, len(bits) - self._space.largest)
            self._add(bits, self._space.smallest - len(bits))
            if hash(child := frozenset(bits)) not in self._scored:
                children.setdefault(child, parent)
        return children

    def _elite(self) -> Scored:
        u = self._random.random
        pool = self._pools[int(u() * len(self._pools))]
        return pool[int(u() ** 2 * len(pool))]

    def _vary(self, child: set[int]) -> None:
        u = self._random.random
        if u() < _CROSSOVER:
            child ^= {f for f in sorted(child ^ self._elite().features) if u() < 0.5}
            return
        for _ in range(1 + (u() < _SECOND_MOVE)):
            kind, step = u(), 1 + int(u() ** 3 * len(child) * _LONGEST_STEP)
            if kind > _ADD_BELOW:
                self._drop(child, step)
            if not _ADD_BELOW < kind < _DROP_BELOW:
                self._add(child, step)

    def _scatter(self, child: set[int], reach: int) -> None:
        """Drop up to `reach` features and add up to as many, all at random."""
        u, n = self._random.random, self._n_features
        reach, own = min(reach, 2 * self._space.largest) + 1, sorted(child)
        child -= {own[int(u() * len(own))] for _ in range(int(u() * reach))}
        child |= {int(u() * n) for _ in range(int(u() * reach))} | self._required

    def _add(self, child: set[int], count: int) -> None:
        """Add features from anywhere, from another elite, or from near the top of a ranking."""
        u, goal = self._random.random, min(len(child) + count, self._n_features)
        while len(child) < goal:
            source = u()
            if source < _ANYWHERE_BELOW:
                child.add(int(u() * self._n_features))
            elif source < _ELITE_BELOW:
                child.add(self._random.choice(sorted(self._elite().features)))
            else:
                is_learned = source < _CREDITED_BELOW and self._helpful
                ranking = self._helpful if is_learned else self._random.choice(self._rankings)
                child.add(ranking[int((len(ranking) + 1) ** u() ** _RANK_BIAS) - 1])

    def _drop(self, child: set[int], count: int) -> None:
        """Drop features, each the less credited of two."""
        if count > 0:
            u, free, credit = self._random.random, sorted(child - self._required), self._credit
            for _ in range(min(count, len(free))):
                a, b = int(u() * len(free)), int(u() * len(free))
                child.remove(free.pop(a if credit[free[a]] <= credit[free[b]] else b))
