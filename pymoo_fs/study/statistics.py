"""Rank tests on a table of runs, after Demšar (2006, JMLR 7, 1-30)."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from pymoo_fs.study.metrics import sign_of

ALPHA = 0.05
TESTS = ("signed_rank", "rank_sum")
_MOST_PAIRS_TO_ENUMERATE = 13  # SciPy's own limit


@dataclass(frozen=True, eq=False)
class Ranking:
    """Friedman's test.

    Attributes:
        ranks: Each algorithm's mean rank, best (lowest) first.
        p_value: NaN with fewer than three algorithms or two blocks.
        critical_difference: Nemenyi's: mean ranks further apart differ at the 5% level.
        blocks, block_kind: How many "data sets" were ranked; with one data set, its "splits".
    """

    ranks: pd.Series
    p_value: float
    critical_difference: float
    blocks: int
    block_kind: str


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


def _denoised(values: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
    """Rescaled so that values tie if they differ by no more than the rounding of `like`."""
    return (values / (abs(values if like is None else like).max(initial=0) or 1)).round(8)


def signed_rank(ours: np.ndarray, theirs: np.ndarray) -> tuple[float, float]:
    """Wilcoxon's two-sided p-value for pairs, and a number that is negative if ours are lower."""
    differences = _denoised(ours - theirs, like=np.r_[ours, theirs])
    differences = differences[differences != 0]
    ranks = np.sign(differences) * stats.rankdata(abs(differences))
    if len(ranks) < 2:
        return 1.0, float(ranks.sum())
    if len(ranks) <= _MOST_PAIRS_TO_ENUMERATE and len(np.unique(abs(ranks))) < len(ranks):
        # This is what `wilcoxon` does with ties, but it takes the sign patterns one by one.
        test = stats.permutation_test((ranks,), np.sum, permutation_type="samples", vectorized=True)
    else:
        test = stats.wilcoxon(differences)
    return float(test.pvalue), float(ranks.sum())


def rank_sum(ours: np.ndarray, theirs: np.ndarray) -> tuple[float, float]:
    """The same for independent samples."""
    pooled = _denoised(np.r_[ours, theirs])
    if not len(ours) or not np.ptp(pooled):
        return 1.0, 0.0
    test = stats.mannwhitneyu(*np.split(pooled, [len(ours)]))
    return float(test.pvalue), float(test.statistic - len(ours) * len(theirs) / 2)


def _losses(runs: pd.DataFrame, metric: str, index: str) -> pd.DataFrame:
    """The metric's means, [index, algorithm], signed so that lower is better."""
    sign = sign_of(metric)
    return sign * runs.pivot_table(metric, index, "algorithm", sort=False)


def compare(runs: pd.DataFrame, metric: str, control: str) -> pd.DataFrame:
    """Test `control` against every other algorithm on each problem, on the seeds that both have.

    The p-values are adjusted within a problem. An outcome is the control's win, tie or loss.
    """
    rows: list[tuple] = []
    for problem, part in runs.groupby("problem", sort=False):
        losses = _losses(part, metric, "seed")
        if control not in losses:
            continue
        rivals = losses.columns.drop(control)
        pairs = [losses[[control, rival]].dropna().to_numpy(float).T for rival in rivals]
        columns = [[problem] * len(rivals), rivals, [pair.shape[1] for pair in pairs]]
        for test in (signed_rank, rank_sum):
            raw, lead = np.reshape([test(*pair) for pair in pairs], (-1, 2)).T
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


def friedman(runs: pd.DataFrame, metric: str) -> Ranking:
    """Rank the algorithms by their mean on each problem that all of them have results for."""
    sign_of(metric)
    is_single = runs.dropna(subset=metric).problem.nunique() == 1
    losses = _losses(runs, metric, "seed" if is_single else "problem").dropna()
    blocks, k = losses.shape
    if not blocks:
        raise ValueError(f"no problem has results in {metric} for every algorithm")
    ranks = losses.apply(_denoised, axis=1, raw=True).rank(axis=1)
    p_value = critical = np.nan
    if k > 2 and blocks > 1:
        is_level = (ranks == (k + 1) / 2).all(axis=None)
        p_value = 1.0 if is_level else stats.friedmanchisquare(*ranks.to_numpy().T).pvalue
    if k > 1:
        q = stats.studentized_range.ppf(1 - ALPHA, k, np.inf) / np.sqrt(2)
        critical = q * np.sqrt(k * (k + 1) / (6 * blocks))
    means = ranks.mean().sort_values(kind="stable")
    return Ranking(means, float(p_value), critical, blocks, "splits" if is_single else "data sets")
