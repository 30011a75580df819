"""Rank tests on a table of runs, after Demšar (2006, JMLR 7, 1-30)."""

import math
from collections.abc import Set
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pandas as pd
from scipy import stats

from pymoo_fs.study.metrics import METRICS, Column

ALPHA = 0.05
TESTS = ("signed_rank", "rank_sum")
_MOST_EXACT = {"signed_rank": 200, "rank_sum": 50}  # runs; beyond, the normal curve is as good


@dataclass(frozen=True, eq=False)
class Ranking:
    """Friedman's test.

    Attributes:
        ranks: Each algorithm's mean rank, best (lowest) first.
        p_value: NaN with fewer than three algorithms or two blocks.
        critical_difference: Nemenyi's: mean ranks further apart differ at the 5% level.
        blocks, block_kind: How many "data sets" were ranked; with one data set, its "splits".
        math: The labels that are mathematics.
    """

    ranks: pd.Series
    p_value: float
    critical_difference: float
    blocks: int
    block_kind: str
    math: Set[str] = frozenset()


def check_test(test: str) -> None:
    if test not in TESTS:
        raise ValueError(f"test must be {' or '.join(map(repr, TESTS))}, not {test!r}")


def holm(p_values: np.ndarray) -> np.ndarray:
    """The p-values, adjusted so that a threshold bounds the chance of any false rejection."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return stepped.clip(max=1)[np.argsort(order)]


def runs_needed(test: str, comparisons: int) -> int:
    """The fewest runs with which a test's most extreme outcome survives Holm's correction."""
    runs = 1
    while 2 * comparisons >= ALPHA * (math.comb(2 * runs, runs) if test == "rank_sum" else 2**runs):
        runs += 1
    return runs


def denoised(values: np.ndarray, exact: bool, like: np.ndarray | None = None) -> np.ndarray:
    """Rescaled so that values tie if they differ by no more than the rounding of `like`."""
    like = values if like is None else like
    return (
        values if exact else (values / (abs(like[np.isfinite(like)]).max(initial=0) or 1)).round(8)
    )


def _doubled_ranks(values: np.ndarray) -> np.ndarray:
    """Whole numbers, although tied values share their mean rank."""
    return (2 * stats.rankdata(values)).astype(int)


@lru_cache(64)
def _subset_sums(ranks: tuple[int, ...], size: int | None) -> np.ndarray:
    """For each sum, how many subsets of the ranks have it: of one size, or of any."""
    counts = np.zeros((1 + (size or 0), sum(ranks) + 1))
    counts[0, 0] = 1
    fewer, more = (counts, counts) if size is None else (counts[:-1], counts[1:])
    for rank in ranks:
        more[:, rank:] += fewer[:, :-rank].copy()
    return counts[-1].copy()


def _exact_p(ranks: np.ndarray, is_taken: np.ndarray, size: int | None = None) -> float:
    """Twice the smaller tail of the taken ranks' sum, among all ways to take some."""
    counts, total = _subset_sums(tuple(np.sort(ranks).tolist()), size), ranks[is_taken].sum()
    return min(1.0, float(2 * min(counts[: total + 1].sum(), counts[total:].sum()) / counts.sum()))


def signed_rank(ours: np.ndarray, theirs: np.ndarray, exact: bool = False) -> tuple[float, float]:
    """Wilcoxon's two-sided p-value for pairs, and a number that is negative if ours are lower."""
    ours, theirs = ours[ours != theirs], theirs[ours != theirs]  # also if both are infinite
    differences = denoised(ours - theirs, exact, like=np.r_[ours, theirs])
    differences = differences[differences != 0]
    ranks = _doubled_ranks(abs(differences))
    lead = float(ranks @ np.sign(differences))
    if len(ranks) > _MOST_EXACT["signed_rank"]:
        return float(stats.wilcoxon(differences).pvalue), lead
    return _exact_p(ranks, differences > 0), lead


def rank_sum(ours: np.ndarray, theirs: np.ndarray, exact: bool = False) -> tuple[float, float]:
    """The same for independent samples."""
    ranks = _doubled_ranks(denoised(np.r_[ours, theirs], exact))
    is_ours = np.arange(len(ranks)) < len(ours)
    lead = float((ranks[is_ours] - len(ranks) - 1).sum())
    if len(ours) > _MOST_EXACT["rank_sum"] and lead:
        return float(stats.mannwhitneyu(ranks[is_ours], ranks[~is_ours]).pvalue), lead
    return _exact_p(ranks, is_ours, len(ours)) if lead else 1.0, lead


def _column(metric: str, given: Column | None) -> Column:
    if given is None and metric not in METRICS:
        raise ValueError(f"metric must be one of {', '.join(METRICS)}, not {metric!r}")
    return given or METRICS[metric]


def _losses(runs: pd.DataFrame, metric: str, column: Column, index: str) -> pd.DataFrame:
    """The metric's means, [index, algorithm], signed so that lower is better."""
    return column.sign * runs.pivot_table(metric, index, "algorithm", sort=False)


def compare(
    runs: pd.DataFrame, metric: str, control: str, column: Column | None = None
) -> pd.DataFrame:
    """Test `control` against every other algorithm on each problem, on the seeds that both have.

    The p-values are adjusted within a problem. An outcome is the control's win, tie or loss.
    `column` describes a metric of the user's.
    """
    rows: list[tuple] = []
    column = _column(metric, column)
    for problem, part in runs.groupby("problem", sort=False):
        losses = _losses(part, metric, column, "seed")
        if control not in losses:
            continue
        rivals = losses.columns.drop(control)
        pairs = [np.array([losses[control], losses[rival]], float) for rival in rivals]
        pairs = [pair[:, ~np.isnan(pair).any(axis=0)] for pair in pairs]
        columns = [[problem] * len(rivals), rivals, [pair.shape[1] for pair in pairs]]
        for test in (signed_rank, rank_sum):
            raw, lead = np.reshape([test(a, b, column.exact) for a, b in pairs], (-1, 2)).T
            adjusted = holm(raw)
            outcome = np.where(adjusted >= ALPHA, "tie", np.where(lead < 0, "win", "loss"))
            columns += [adjusted, outcome.tolist()]
        rows += zip(*columns, strict=True)
    names = [name for test in TESTS for name in (f"{test}_p", test)]
    return pd.DataFrame(rows, columns=["problem", "rival", "runs", *names])


def tally(comparisons: pd.DataFrame) -> pd.DataFrame:
    """The control's wins, ties and losses over the problems, against each rival, by each test."""
    counts = {
        f"{test}_{plural}": (comparisons[test] == outcome)
        .groupby(comparisons.rival, sort=False)
        .sum()
        for test in TESTS
        for outcome, plural in (("win", "wins"), ("tie", "ties"), ("loss", "losses"))
    }
    return pd.DataFrame(counts).reset_index()


@cache
def _nemenyi_q(algorithms: int) -> float:
    return stats.studentized_range.ppf(1 - ALPHA, algorithms, np.inf) / np.sqrt(2)


def friedman(runs: pd.DataFrame, metric: str, column: Column | None = None) -> Ranking:
    """Rank the algorithms by their mean on each problem that all of them have results for."""
    column = _column(metric, column)
    is_single = runs.dropna(subset=metric).problem.nunique() == 1
    losses = _losses(runs, metric, column, "seed" if is_single else "problem").dropna()
    blocks, k = losses.shape
    if not blocks:
        raise ValueError(f"no problem has results in {metric} for every algorithm")
    ranks = losses.apply(denoised, axis=1, raw=True, exact=column.exact).rank(axis=1)
    p_value = critical = np.nan
    if k > 2 and blocks > 1:
        is_level = (ranks == (k + 1) / 2).all(axis=None)
        p_value = 1.0 if is_level else stats.friedmanchisquare(*ranks.to_numpy().T).pvalue
    if k > 1:
        critical = _nemenyi_q(k) * np.sqrt(k * (k + 1) / (6 * blocks))
    means = ranks.mean().sort_values(kind="stable")
    return Ranking(means, float(p_value), critical, blocks, "splits" if is_single else "data sets")
