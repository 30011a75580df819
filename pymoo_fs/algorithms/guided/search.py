"""The guided search's generation: choose parents, breed, screen, learn."""

import bisect
from collections import deque
from operator import attrgetter
from typing import Any, ClassVar

import numpy as np

from pymoo_fs.algorithms.baselines.exhaustive import nth_subsets
from pymoo_fs.algorithms.core.base import Members, Phase, Search
from pymoo_fs.algorithms.guided.breeder import Breeder, Features, Scored
from pymoo_fs.algorithms.guided.surrogate import optimistic_guess

_ENUMERATION_BATCH = 256
_POOLS = 32  # sizes drawn to breed from in a generation
_MEMORY = 128  # recent subsets that the surrogate learns from, besides the parents
_FLOOR = 0.05  # added to merits before taking logarithms
_PREFIX_RATIO = 1.5  # between the sizes of the first subsets
_WORST = 100  # times the typical score: a failed subset is merely very bad
_SIZE_SPREAD, _SIZE_SPREAD_PER_FEATURE = 0.4, 0.2  # of the parents' sizes around the front's


class Guided(Search):
    """Improves the best subsets of every size, and never scores a subset twice.

    It starts from prefixes of the problem's filter rankings. Children add, drop, swap or recombine
    features of elites near the front, and a surrogate model picks those worth scoring. Elites are
    judged by error plus the mean loss per row, which breaks the plateaus of plain error. If the
    budget covers every allowed subset, it enumerates them instead.

    Args:
        pop_size: Subsets scored in a generation.
        n_elites: Subsets kept of each size.
        screening: Moves tried for each subset that is scored; 1 turns the surrogate off.
        initial: A subset to start from as well: a mask, or names or positions of columns.

    Example:
        >>> minimize(problem, Guided(), ("n_eval", 2000), seed=1).F  # doctest: +SKIP
    """

    is_binary: ClassVar = True
    default_termination: ClassVar = ("n_eval", 5000)

    pop_size: int = 32
    n_elites: int = 5
    screening: int = 5
    initial: Any = None

    def check(self) -> None:
        self.require("n_elites", 1, whole=True)
        self.require("screening", 1, whole=True)

    def start(self) -> np.ndarray:
        space = self.problem.space
        given = [] if self.initial is None else [space.mask_of(self.initial, "initial")]
        self.n_subsets = space.count()
        self.enumerates = self.n_subsets <= self.limits.evaluations < np.inf
        if self.enumerates:
            return self.enumerate()
        self.breeder = Breeder(space, self.problem.rankings(), self.rng)
        self.elites: dict[int, list[Scored]] = {}
        self.recent: deque[Scored] = deque(maxlen=_MEMORY)
        self.units: np.ndarray | None = None
        self.uses_losses = self.problem.scorer.keeps_losses = True
        masks = np.vstack([*given, space.prefixes(self.problem.rankings().values(), _PREFIX_RATIO)])
        subsets = (frozenset(np.flatnonzero(m).tolist()) for m in space.repair(masks, self.rng))
        self.parent_of: dict[Features, Scored | None] = dict.fromkeys(subsets)
        return self.masks_of(list(self.parent_of))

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
        self.uses_losses = self.uses_losses and scorer.scores(batch.masks[:1])[0, 0] == errors[0]
        if self.uses_losses:
            own, losses = scorer.scores(batch.masks, with_losses=True).T
            if np.array_equal(own, errors):
                return losses
        self.uses_losses = False
        return errors

    def learn(self, batch: Members) -> None:
        scores = np.column_stack([batch.F[:, 0], self.losses(batch)])
        if self.units is None:
            typical = np.abs(np.median(scores, axis=0))
            self.units = np.where((typical > 0) & (typical < np.inf), typical, 1)
        scores = np.fmin(scores / (self.units if self.uses_losses else self.units[0]), _WORST)
        for (features, parent), (error, loss) in zip(
            self.parent_of.items(), scores.tolist(), strict=True
        ):
            child = Scored(features, loss, merit=(error + loss) / 2)
            self.breeder.learn(child, parent)
            self.recent.append(child)
            elites = self.elites.setdefault(len(features), [])
            bisect.insort(elites, child, key=attrgetter("merit"))
            del elites[self.n_elites :]

    def parent_pools(self) -> list[list[Scored]]:
        """The elites of sizes near points of the front, the more often the more area they hold."""
        sizes, front = np.array(sorted(self.elites)), self.ledger
        if not len(front.F):
            return list(self.elites.values())
        total = self.problem.objective_scale[1]
        widths = np.diff(front.F[:, 1], append=total) / total
        widths = np.sqrt(widths * self.problem.n_var + 1e-9)
        widths[-1] = min(widths[-1], 2 * widths[:-1].sum() + 1)
        centres = self.rng.choice(front.X.sum(axis=1), _POOLS, p=widths / widths.sum())
        wanted = self.rng.normal(centres, _SIZE_SPREAD + _SIZE_SPREAD_PER_FEATURE * centres)
        return [self.elites[size] for size in sizes[np.abs(sizes - wanted[:, None]).argmin(axis=1)]]

    def breed(self) -> np.ndarray:
        pools = self.parent_pools()
        least = min(self.pop_size, self.n_subsets - self.ledger.n_eval)
        parent_of = self.breeder.children(pools, self.pop_size * self.screening, least)
        children = list(parent_of)
        if len(children) > self.pop_size:
            known = {s.features: s.merit for pool in (self.recent, *pools) for s in pool}
            merits, to_beat = np.fromiter(known.values(), float), self.merit_to_beat(children)
            floor = _FLOOR - min(0, merits.min(), to_beat.min())
            guess = optimistic_guess(list(known), np.log(merits + floor), children)
            promise = guess - np.log(to_beat + floor)
            children = [children[i] for i in promise.argsort(kind="stable")[: self.pop_size]]
        self.parent_of = {child: parent_of[child] for child in children}
        return self.masks_of(children)

    def merit_to_beat(self, subsets: list[Features]) -> np.ndarray:
        """The best merit so far of each subset's size or a smaller one."""
        sizes = sorted(self.elites)
        best = np.minimum.accumulate([self.elites[size][0].merit for size in sizes])
        return best[np.searchsorted(sizes, list(map(len, subsets)), side="right") - 1]

    def masks_of(self, subsets: list[Features]) -> np.ndarray:
        masks = np.zeros((len(subsets), self.problem.n_var), bool)
        for mask, features in zip(masks, subsets, strict=True):
            mask[list(features)] = True
        return masks
