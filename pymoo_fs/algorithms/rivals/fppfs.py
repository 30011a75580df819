"""Feature selection with a filter-based performance predictor."""

import math

import numpy as np
from scipy.stats import rankdata

from pymoo_fs.algorithms.core.base import Members, Phase, state
from pymoo_fs.algorithms.core.bits import is_among, swap
from pymoo_fs.algorithms.core.evolution import Evolution
from pymoo_fs.algorithms.core.pareto import first_occurrences
from pymoo_fs.algorithms.rivals.filters import Sample
from pymoo_fs.algorithms.rivals.information import Information
from pymoo_fs.scoring.cache import mask_keys

_SURPLUS = 5  # children bred, and masks remembered, for each member


class FPPFS(Evolution):
    """Breeds five times the children that it scores; the filter that best predicts errors picks.

    Jiao, Xue and Zhang (2024), doi:10.1109/TEVC.2024.3373802, as the authors' code runs it. The
    less it trusts that filter, the more children it picks for being small. A generation costs at
    most `pop_size` evaluations. With few rows, 256 levels leave the five filters little to say.

    Reconstructed: the memory keeps the newest masks, tied values share their mean rank, all
    distinct children are scored if they are too few, and information is in bits. An empty child
    gets one random feature, not fair bits.

    Example:
        >>> minimize(problem, FPPFS(), ("n_eval", 5000), seed=1).F  # doctest: +SKIP
    """

    information: Information = state()
    memory: dict[bytes, np.ndarray] = state()  # a mask's error, then its filters

    def start(self) -> np.ndarray:
        return self.sized_masks(3 * self.pop_size)

    def begin(self, batch: Members) -> None:
        self.information = Information(Sample.of(self.problem))
        self.memory = {}
        self.select(batch)

    def phases(self) -> list[Phase]:
        return [Phase(self.breed, self.select)]

    def predictor(self) -> tuple[int, float]:
        """The filter whose order agrees best with the errors', and Spearman's w, from 0."""
        ranks = rankdata(list(self.memory.values()), axis=0)
        ranks -= ranks.mean(axis=0)
        norms = np.linalg.norm(ranks, axis=0)
        ranks /= np.where(norms > 0, norms, 1)
        w = -ranks[:, 0] @ ranks[:, 1:]
        return int(w.argmax()), max(w.max(), 0)

    def breed(self) -> np.ndarray:
        parents = self.parents(self.members, _SURPLUS * self.pop_size)
        children = self.one_point_children(parents)
        is_parent = is_among(children, np.vstack(list(parents)))
        children[is_parent] = swap(children[is_parent], self.rng)
        return self.preselect(self.distinct(children))

    def preselect(self, children: np.ndarray) -> np.ndarray:
        (best, w), N = self.predictor(), self.pop_size
        n = min(max(math.ceil(N * (1 - 10 ** (-8 * w**5))), 1), N)
        sizes = self.problem.space.sizes
        size = sizes(children)
        small, rest = np.split(np.lexsort((size, np.isin(size, sizes(self.members.X)))), [N - n])
        promise = self.information.subset_filters(children[rest])[:, best]
        return children[np.r_[small, rest[np.argsort(-promise, kind="stable")[:n]]]]

    def select(self, batch: Members) -> None:
        records = np.column_stack([batch.F[:, 0], self.information.subset_filters(batch.X)])
        newest = dict(zip(mask_keys(batch.X), records, strict=True))
        self.memory = dict(list((newest | self.memory).items())[: _SURPLUS * self.pop_size])
        pool = self.members + batch
        self.survive(pool, first_occurrences(pool.X))
