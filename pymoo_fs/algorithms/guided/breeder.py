"""New subsets from elite ones, and which features tend to help."""

from typing import NamedTuple, Self

import numpy as np

from pymoo_fs.algorithms.guided.moves import Guide, breed
from pymoo_fs.algorithms.guided.subsets import Lists, Scored
from pymoo_fs.problems.space import SubsetSpace

_CREDITED_CHANGES = 2  # a child that differs in more features says little of each
_LOSS_FLOOR = 0.005  # keeps a relative gain small where the loss is nearly 0


class Brood(NamedTuple):
    """Children, of which only `rows` are wanted.

    Attributes:
        growth: The sign of a child's size less its parent's.
        changed: [child, 2]: the features in which they differ, or -1.
    """

    rows: np.ndarray
    lists: Lists
    keys: np.ndarray
    parent_losses: np.ndarray
    growth: np.ndarray
    changed: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return self.lists.sizes[self.rows]

    def take(self, positions: np.ndarray) -> Self:
        return self._replace(rows=self.rows[positions])


class Breeder:
    """Makes children that have not been scored."""

    def __init__(
        self, space: SubsetSpace, rankings: dict[str, np.ndarray], rng: np.random.Generator
    ) -> None:
        self._space, self._rng = space, rng
        self._required = np.flatnonzero(space.required)
        self._rankings = np.array(list(rankings.values()), np.int32)
        self._keys = rng.integers(2**63, size=len(space))
        self._scored: set[int] = set()  # a few bytes a subset, whatever its size
        self._gain, self._tries = np.zeros(len(space)), np.ones(len(space))

    @property
    def credit(self) -> np.ndarray:
        """The mean share by which having each feature lowered the loss, shrunk towards 0."""
        return self._gain / self._tries

    def orphans(self, masks: np.ndarray) -> Brood:
        """The distinct ones of some allowed subsets, as a brood without parents."""
        free = (np.flatnonzero(mask & ~self._space.required) for mask in masks)
        lists = Lists.of(
            [np.concatenate([self._required, f], dtype=np.int32).tobytes() for f in free]
        )
        keys = np.bitwise_xor.reduceat(self._keys[lists.features], lists.starts[:-1])
        nothing, unchanged = np.zeros(len(keys)), np.full((len(keys), _CREDITED_CHANGES), -1)
        return Brood(self._new(keys), lists, keys, nothing, nothing, unchanged)

    def children(self, elites: list[Scored], urn: np.ndarray, tries: int, least: int) -> Brood:
        """What `tries` moves give, and `least` in any case. `urn` holds positions in `elites`."""
        space, credit = self._space, self.credit
        helpful = np.flatnonzero(credit > 0).astype(np.int32)
        helpful = helpful[np.argsort(-credit[helpful], kind="stable")]
        limits = len(self._required), space.smallest, space.largest
        guide = Guide(self._rankings, credit, helpful, self._keys, *limits)
        lists, losses = Lists.of([e.features for e in elites]), np.array([e.loss for e in elites])
        brood, reach = self._bred(lists, losses, urn, guide, tries, 0), 2
        while (lacking := least - len(brood.rows)) > 0:  # the elites' neighbourhoods are used up
            more = self._bred(lists, losses, urn, guide, tries, min(reach, 2 * space.largest))
            brood = self._joined(brood, more.take(np.arange(len(more.rows))[:lacking]))
            reach = reach + 1
        return brood

    def _bred(
        self, elites: Lists, losses: np.ndarray, urn: np.ndarray, guide: Guide, n: int, reach: int
    ) -> Brood:
        sizes = elites.sizes
        room = 1 + min(2 * sizes.max() + reach + 4, len(self._space))
        lists = Lists(np.empty(n * room, np.int32), np.zeros(n + 1, np.intp))
        (keys, parents), changed = np.empty((2, n), int), np.empty((n, _CREDITED_CHANGES), int)
        breed(elites, urn, guide, reach, self._rng, lists, keys, parents, changed)
        growth = np.sign(lists.sizes - sizes[parents])
        return Brood(self._new(keys), lists, keys, losses[parents], growth, changed)

    def _joined(self, *broods: Brood) -> Brood:
        lists = Lists.of([subset for brood in broods for subset in brood.lists.split(brood.rows)])
        keys, *rest = map(
            np.concatenate, zip(*([a[b.rows] for a in b[2:]] for b in broods), strict=True)
        )
        return Brood(self._new(keys), lists, keys, *rest)

    def _new(self, keys: np.ndarray) -> np.ndarray:
        """The rows of the keys that have not been scored, each once."""
        rows = dict(zip(keys.tolist(), range(len(keys)), strict=True))
        return np.array([row for key, row in rows.items() if key not in self._scored], int)

    def learn(self, brood: Brood, losses: np.ndarray) -> None:
        """Note scored children, and credit the features that alone set one off from its parent."""
        keys, before, growth, changed = (field[brood.rows] for field in brood[2:])
        self._scored.update(keys.tolist())
        gains = growth * (before - losses) / (np.maximum(abs(before), abs(losses)) + _LOSS_FLOOR)
        child, place = np.nonzero((changed >= 0) & (growth != 0)[:, None])
        np.add.at(self._gain, changed[child, place], gains[child])
        np.add.at(self._tries, changed[child, place], 1.0)
