"""The guided search's generation: choose parents, breed, screen, learn."""

import bisect
from collections import deque
from itertools import chain
from typing import Any, ClassVar

import numpy as np

from pymoo_fs.algorithms.baselines.exhaustive import nth_subsets
from pymoo_fs.algorithms.core.base import Members, Phase, Search, state
from pymoo_fs.algorithms.guided.breeder import Breeder, Brood
from pymoo_fs.algorithms.guided.subsets import Lists, Scored
from pymoo_fs.algorithms.guided.surrogate import optimistic_guess

_ENUMERATION_BATCH = 256
_FIRST_GENERATION, _GROWTH = 16, 0.1  # subsets, and more for each that was scored
_POOLS = 32  # sizes drawn to breed from in a generation
_PLACES = 20  # of each such size in the urn of parents
_MEMORY = 128  # recent subsets that the surrogate learns from, besides the parents
_FLOOR = 0.05  # added to merits before taking logarithms
_PREFIX_RATIO = 1.5  # between the sizes of the first subsets
_LONG_PREFIX = 1000  # a longer one needs half as many rows as it has features
_WORST = 100  # times the typical score: a failed subset is merely very bad
_SIZE_SPREAD, _SIZE_SPREAD_PER_FEATURE = 0.4, 0.2  # of the parents' sizes around the front's


class Guided(Search):
    """Improves the best subsets of every size, and never scores a subset twice.

    It starts from prefixes of the problem's filter rankings. Children add, drop, swap or recombine
    features of elites near the front, and a surrogate model picks those worth scoring. Elites are
    judged by error plus the mean loss per row, which breaks the plateaus of plain error. If the
    budget covers every allowed subset, it enumerates them instead.

    Args:
        pop_size: The most subsets in a generation. The first ones are smaller, to learn sooner.
        n_elites: Subsets kept of each size.
        screening: Moves tried for each subset that is scored; 1 turns the surrogate off.
        initial: A subset to start from as well: a mask, or names or positions of columns.
            Several masks replace the prefixes.

    Example:
        >>> minimize(problem, Guided(), ("n_eval", 2000), seed=1).F  # doctest: +SKIP
    """

    is_binary: ClassVar = True
    default_termination: ClassVar = ("n_eval", 5000)

    pop_size: int = 64
    n_elites: int = 5
    screening: int = 4
    initial: Any = None

    n_subsets: int = state()
    enumerates: bool = state()
    breeder: Breeder = state()
    elites: dict[int, list[Scored]] = state()  # by size, best first
    recent: deque[Scored] = state()
    units: np.ndarray | None = state()  # a typical error and loss
    uses_losses: bool = state()
    brood: Brood = state()  # the children that are being scored
    subsets: list[bytes] = state()  # their features

    def check(self) -> None:
        self.require("n_elites", 1, whole=True)
        self.require("screening", 1, whole=True)

    def start(self) -> np.ndarray:
        space = self.problem.space
        self.n_subsets = space.count()
        self.enumerates = self.n_subsets <= self.limits.evaluations < np.inf
        masks = self.given()
        if self.enumerates:
            return self.enumerate()
        self.breeder = Breeder(space, self.problem.rankings(), self.rng)
        self.elites = {}
        self.recent = deque(maxlen=_MEMORY)
        self.units = None
        self.uses_losses = self.problem.scorer.keeps_losses = True
        if np.ndim(self.initial) < 2:
            longest = max(_LONG_PREFIX, 2 * self.problem.folds.n_rows)
            masks += list(space.prefixes(self.problem.rankings().values(), _PREFIX_RATIO, longest))
        return self.propose(self.breeder.orphans(space.repair(np.array(masks), self.rng)))

    def given(self) -> list[np.ndarray]:
        subsets = [] if self.initial is None else [self.initial]
        subsets = self.initial if np.ndim(self.initial) == 2 else subsets
        return [self.problem.space.mask_of(subset, "initial") for subset in subsets]

    def propose(self, brood: Brood) -> np.ndarray:
        self.brood, self.subsets = brood, brood.lists.split(brood.rows)
        return Lists.of(self.subsets).masks(self.problem.n_var)

    def phases(self) -> list[Phase]:
        return [Phase(self.enumerate if self.enumerates else self.breed, self.begin)]

    def enumerate(self) -> np.ndarray:
        done = self.ledger.n_eval
        return nth_subsets(self.problem.space, done, done + _ENUMERATION_BATCH)

    def begin(self, batch: Members) -> None:
        self.members = batch
        if not self.enumerates:
            self.learn(batch)
        if self.ledger.n_eval >= self.n_subsets:
            self.finish()

    def _evaluate(self, points: np.ndarray) -> np.ndarray:
        # The losses come with the errors and wait in the problem's cache.
        return self.problem.evaluate(points, return_values_of=["F", "mean_loss"])[0]

    def _finalize(self) -> None:
        self.problem.scorer.keeps_losses = False

    def losses(self, batch: Members) -> np.ndarray:
        """The mean losses, as long as the errors that it is told are the problem's own.

        A subclass of the problem or the caller of `tell` may have others. Then they alone steer.
        """
        errors, scorer = batch.F[:, 0], self.problem.scorer
        if self.units is None:  # one subset may show it, before a batch is scored again
            self.uses_losses = scorer.scores(batch.masks[:1])[0, 0] == errors[0]
        if self.uses_losses:
            own, losses = scorer.scores(batch.masks, with_losses=True).T
            if (own == errors).all():
                return losses
        self.uses_losses = False
        return errors

    def learn(self, batch: Members) -> None:
        errors, losses = batch.F[:, 0], self.losses(batch)
        if self.units is None:
            typical = np.abs(np.median([errors, losses], axis=1))
            self.units = np.where((typical > 0) & (typical < np.inf), typical, 1)
        errors = np.fmin(errors / self.units[0], _WORST)
        losses = np.fmin(losses / self.units[1], _WORST) if self.uses_losses else errors
        self.breeder.learn(self.brood, losses)
        merits, keys = (errors + losses) / 2, self.brood.keys[self.brood.rows]
        children = list(map(Scored, merits.tolist(), keys.tolist(), losses.tolist(), self.subsets))
        self.recent.extend(children)
        for child, size in zip(children, self.brood.sizes.tolist(), strict=True):
            elites = self.elites.setdefault(size, [])
            bisect.insort(elites, child)
            del elites[self.n_elites :]

    def parent_sizes(self, sizes: np.ndarray) -> np.ndarray:
        """Sizes of elites near points of the front, the more often the more area they hold."""
        front, total = self.ledger, self.problem.objective_scale[1]
        if not len(front.F):
            return sizes
        edges = np.append(front.F[:, 1], total)
        widths = np.sqrt((edges[1:] - edges[:-1]) * (self.problem.n_var / total) + 1e-9)
        widths[-1] = min(widths[-1], 2 * widths[:-1].sum() + 1)
        points = widths.cumsum().searchsorted(widths.sum() * self.rng.random(_POOLS))
        centres = self.problem.space.counts(front.X).take(points, mode="clip")
        spread = _SIZE_SPREAD + _SIZE_SPREAD_PER_FEATURE * centres
        wanted = centres + spread * self.rng.standard_normal(_POOLS)
        return sizes[((sizes[1:] + sizes[:-1]) / 2).searchsorted(wanted)]

    def parents(self, sizes: np.ndarray) -> tuple[list[Scored], np.ndarray]:
        """Elites, and an urn of their positions that favours the best of each size."""
        drawn = self.parent_sizes(sizes)
        distinct = np.flatnonzero(np.bincount(drawn))
        pools = [self.elites[size] for size in distinct.tolist()]
        counts, pool = np.array(list(map(len, pools))), distinct.searchsorted(drawn)[:, None]
        places = (counts[pool] * ((np.arange(_PLACES) + 0.5) / _PLACES) ** 2).astype(int)
        return list(chain.from_iterable(pools)), ((counts.cumsum() - counts)[pool] + places).ravel()

    def breed(self) -> np.ndarray:
        sizes = np.array(sorted(self.elites))
        parents, urn = self.parents(sizes)
        count = min(self.pop_size, _FIRST_GENERATION + int(_GROWTH * self.ledger.n_eval))
        least = min(count, self.n_subsets - self.ledger.n_eval)
        brood = self.breeder.children(parents, urn, count * self.screening, least)
        if len(brood.rows) > count:
            known = {s.key: s for s in chain(self.recent, parents)}.values()
            merits = np.array([s.merit for s in known])
            to_beat = self.merit_to_beat(sizes, brood.sizes)
            floor = _FLOOR - min(0, merits.min(), to_beat.min())
            lists = Lists.of([s.features for s in known])
            guess = optimistic_guess(lists, np.log(merits + floor), brood.lists, brood.rows)
            promise = guess - np.log(to_beat + floor)
            brood = brood.take(promise.argsort(kind="stable")[:count])
        return self.propose(brood)

    def merit_to_beat(self, sizes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """The best merit so far of each wanted size or a smaller one, among the elites' `sizes`."""
        best = np.minimum.accumulate([self.elites[size][0].merit for size in sizes.tolist()])
        return best[sizes.searchsorted(wanted, side="right") - 1]
