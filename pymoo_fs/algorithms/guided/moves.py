"""The compiled moves by which a parent becomes a child."""

from typing import NamedTuple

import numpy as np

from pymoo_fs.algorithms.guided.subsets import Lists
from pymoo_fs.scoring.jit import inlined, kernel

_CROSSOVER, _SECOND_MOVE = 0.25, 0.3  # chances
_ADD_BELOW, _DROP_BELOW = 0.35, 0.6  # a uniform draw picks a move; above both, a swap
_LONGEST_STEP = 1 / 8  # of the parent's size
_ANYWHERE_BELOW, _ELITE_BELOW, _CREDITED_BELOW = 0.2, 0.4, 0.7  # likewise a feature; else a ranking
_RANK_BIAS = 0.7  # at 1, a feature's place in a ranking would be log-uniform
_IN_CHILD, _IN_PARENT, _IN_MATE = 1, 2, 4  # a feature's flags


class Guide(NamedTuple):
    """What the moves know of the features.

    Attributes:
        rankings: [filter, place].
        credit, helpful: What each feature has gained, and those that have, best first.
        keys: A random number for each. A subset's key is the XOR of its features'.
        n_required: Every list of features starts with this many that are never dropped.
    """

    rankings: np.ndarray
    credit: np.ndarray
    helpful: np.ndarray
    keys: np.ndarray
    n_required: int
    smallest: int
    largest: int


@inlined
def _below(n: float, rng: np.random.Generator) -> int:
    return int(rng.random() * n)


@inlined
def _put(feature: int, child: np.ndarray, size: int, flags: np.ndarray) -> int:
    """Add a feature unless the child has it, and give the new size."""
    child[size], is_new = feature, not flags[feature] & _IN_CHILD
    flags[feature] |= _IN_CHILD
    return size + is_new


@inlined
def _remove(place: int, child: np.ndarray, size: int, flags: np.ndarray) -> int:
    flags[child[place]] &= ~_IN_CHILD
    child[place] = child[size - 1]
    return size - 1


@inlined
def _newcomer(elites: Lists, urn: np.ndarray, guide: Guide, rng: np.random.Generator) -> int:
    """A feature from anywhere, from another elite, or from near the top of a ranking."""
    source = rng.random()
    if source < _ANYWHERE_BELOW:
        return _below(len(guide.keys), rng)
    if source < _ELITE_BELOW:
        elite = urn[_below(len(urn), rng)]
        start, stop = elites.starts[elite], elites.starts[elite + 1]
        return elites.features[start + _below(stop - start, rng)]
    ranking = guide.helpful
    if source >= _CREDITED_BELOW or not len(ranking):
        ranking = guide.rankings[_below(len(guide.rankings), rng)]
    return ranking[int((len(ranking) + 1) ** rng.random() ** _RANK_BIAS) - 1]


@inlined
def _cross(
    mate: np.ndarray, child: np.ndarray, size: int, flags: np.ndarray, rng: np.random.Generator
) -> int:
    """Each feature in which the two differ follows the mate with the chance 1 / 2."""
    for feature in mate:
        flags[feature] |= _IN_MATE
    for place in range(size - 1, -1, -1):
        if not flags[child[place]] & _IN_MATE and rng.random() < 0.5:
            size = _remove(place, child, size, flags)
    for feature in mate:
        flags[feature] &= ~_IN_MATE
        if rng.random() < 0.5:
            size = _put(feature, child, size, flags)
    return size


@inlined
def _sign(
    child: np.ndarray, parent: np.ndarray, flags: np.ndarray, guide: Guide, changed: np.ndarray
) -> int:
    """Give a child's key, and clear the flags.

    `changed` gets the features that set it apart from its parent, if they fit in, and else -1.
    """
    key = count = 0
    for feature in child:
        key ^= guide.keys[feature]
    for features in (child, parent):
        for feature in features:
            if flags[feature] == _IN_CHILD or flags[feature] == _IN_PARENT:
                changed[min(count, len(changed) - 1)] = feature
                count += 1
            flags[feature] = 0
    for place in range(count if count <= len(changed) else 0, len(changed)):
        changed[place] = -1
    return key


@kernel
def breed(
    elites: Lists,
    urn: np.ndarray,
    guide: Guide,
    reach: int,
    rng: np.random.Generator,
    children: Lists,
    keys: np.ndarray,
    parents: np.ndarray,
    changed: np.ndarray,
) -> None:
    """Fill the last four with children of the elites, which are drawn from the `urn`.

    With a `reach`, a child drops up to so many features and adds up to as many, all at random.
    """
    n, fixed = len(guide.keys), guide.n_required
    flags = np.zeros(n, np.uint8)
    for c in range(len(keys)):
        parents[c] = urn[_below(len(urn), rng)]
        parent = elites.features[elites.starts[parents[c]] : elites.starts[parents[c] + 1]]
        child, size, n_moves = children.features[children.starts[c] :], 0, 0
        for feature in parent:
            flags[feature] = _IN_PARENT
            size = _put(feature, child, size, flags)
        if reach:
            for _ in range(min(_below(reach + 1, rng), size - fixed)):
                size = _remove(fixed + _below(size - fixed, rng), child, size, flags)
            for _ in range(_below(reach + 1, rng)):
                size = _put(_below(n, rng), child, size, flags)
        elif rng.random() < _CROSSOVER:
            other = urn[_below(len(urn), rng)]
            mate = elites.features[elites.starts[other] : elites.starts[other + 1]]
            size = _cross(mate, child, size, flags, rng)
        else:
            n_moves = 1 + (rng.random() < _SECOND_MOVE)

        for move in range(n_moves + 1):  # the last brings it within the limits
            drops, adds = size - guide.largest, guide.smallest - size
            if move < n_moves:
                kind, step = rng.random(), 1 + int(rng.random() ** 3 * size * _LONGEST_STEP)
                drops = step * (kind > _ADD_BELOW)
                adds = step * (not _ADD_BELOW < kind < _DROP_BELOW)
            for _ in range(min(drops, size - fixed)):  # each the less credited of two
                a, b = fixed + _below(size - fixed, rng), fixed + _below(size - fixed, rng)
                is_worse = guide.credit[child[a]] <= guide.credit[child[b]]
                size = _remove(a if is_worse else b, child, size, flags)
            goal = min(size + adds, n)
            while size < goal:
                size = _put(_newcomer(elites, urn, guide, rng), child, size, flags)
        children.starts[c + 1] = children.starts[c] + size
        keys[c] = _sign(child[:size], parent, flags, guide, changed[c])
