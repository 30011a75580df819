"""The default pick: the best subset after a handicap for how hard it was searched for.

The lowest search error among thousands of subsets is partly luck, the more so the fewer the rows.
So the candidates come in tiers, and each tier must win by a margin that grows with log(features)
and shrinks with the rows:

1. Prefixes of the neighbourhood and F-score rankings, which took no search.
2. Prefixes of the search's consensus: the features by how often its best subsets hold them.
3. The front.
"""

from typing import Any

import numpy as np
from pymoo.core.result import Result

from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.problems.space import SubsetSpace
from pymoo_fs.scoring.cache import mask_keys

_CONSENSUS_HANDICAP, _FRONT_HANDICAP = 1.25, 2.5
_VOTERS, _VOTING_SHARE = 600, 0.3
_PREFIX_RATIO = 1.2
_LONG_PREFIX = 400  # a longer prefix needs at least as many rows as it has features


class Consensus:
    """Watches a problem's evaluations, and keeps the best distinct subsets."""

    def __init__(self, n_features: int) -> None:
        self._n_features, self._count = n_features, 0
        self._merits: dict[bytes, float] = {}

    def __call__(self, masks: np.ndarray, out: dict[str, Any]) -> None:
        merits = out["F"][:, 0] + out.get("mean_loss", 0)
        self._merits.update(zip(mask_keys(masks), merits.tolist(), strict=True))
        self._count += len(masks)
        if len(self._merits) > 10 * _VOTERS:
            self._merits = dict(self._best(_VOTERS))

    def _best(self, count: int) -> list[tuple[bytes, float]]:
        return sorted(self._merits.items(), key=lambda item: item[1])[:count]

    def ranking(self, tie_order: np.ndarray) -> np.ndarray:
        best = self._best(min(_VOTERS, 1 + int(_VOTING_SHARE * self._count)))
        packed = np.frombuffer(b"".join(key for key, _ in best), np.uint8).reshape(len(best), -1)
        votes = np.unpackbits(packed, axis=1, count=self._n_features).sum(axis=0, dtype=int)
        return tie_order[np.argsort(-votes[tie_order], kind="stable")]


def breadth(space: SubsetSpace) -> float:
    """How much room a search has to be lucky in."""
    return float(np.log(min(len(space), _LONG_PREFIX)))


def _prefix_tiers(result: Result, consensus: Consensus) -> list[np.ndarray]:
    """The first two tiers, thinned so that they cost at most a quarter of what the search did."""
    problem, spent = result.problem, result.algorithm.ledger.n_eval
    space, rankings = problem.space, problem.rankings()
    longest = min(space.largest, max(_LONG_PREFIX, problem.folds.n_rows))
    steps = np.inf if spent >= space.count() else spent // 12 - 1  # cached scores are free
    if steps < 1:
        return [result.X[:0]] * 2
    ratio = max(_PREFIX_RATIO, 1.001 * longest ** (1 / steps))
    return [
        space.prefixes([rankings["neighbourhood"], rankings["f_score"]], ratio, longest),
        space.prefixes([consensus.ranking(rankings["f_score"])], ratio, longest),
    ]


def default_pick(result: Result, consensus: Consensus) -> tuple[np.ndarray, float]:
    """A mask and its search error."""
    problem: FeatureSelectionProblem = result.problem
    space, rows = problem.space, problem.scorer.metric.effective_rows
    tiers = [*_prefix_tiers(result, consensus), result.X]
    handicaps = np.repeat([0, _CONSENSUS_HANDICAP, _FRONT_HANDICAP], list(map(len, tiers)))
    masks = np.concatenate(tiers)
    F, losses = problem.evaluate(masks, return_values_of=["F", "mean_loss"])

    scores = np.column_stack([F[:, 0], losses])
    if not problem.scorer.metric.is_rate:  # bring both to the level of a typical error rate
        valid = scores[problem.is_valid(F)]
        scores /= 5 * np.maximum(valid.min(axis=0), 0.01 * valid.max(axis=0) + 1e-100)
    merit = scores.mean(axis=1) + handicaps * breadth(space) / rows
    pick = np.lexsort((F[:, 1], merit.round(12)))[0]
    if space.costs is not None:  # rankings know nothing of costs
        cheaper = np.flatnonzero((F[pick] >= result.F).all(axis=1))
        if len(cheaper):
            return result.X[cheaper[0]], float(result.F[cheaper[0], 0])
    return masks[pick], float(F[pick, 0])
