import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pymoo_fs.study.figures import cliques
from pymoo_fs.study.statistics import (
    Ranking,
    compare,
    friedman,
    holm,
    rank_sum,
    runs_needed,
    signed_rank,
    tally,
)


def table_of(values, metric="test_error"):
    """Runs from {problem: {algorithm: values by seed}}."""
    rows = [
        (problem, algorithm, seed, float(value))
        for problem, algorithms in values.items()
        for algorithm, column in algorithms.items()
        for seed, value in enumerate(column)
    ]
    return pd.DataFrame(rows, columns=["problem", "algorithm", "seed", metric])


def test_holm():
    adjusted = holm(np.array([0.01, 0.04, 0.03, 0.005, 0.9, 0.6]))
    assert adjusted == pytest.approx([0.05, 0.12, 0.12, 0.03, 1, 1])


@pytest.mark.parametrize("levels", [3, 5, 10**6])
def test_p_values_are_those_of_every_rearrangement(levels):
    a, b = np.random.default_rng(1).integers(levels, size=(2, 7))
    # As errors rounded to 12 decimals, equal differences are no longer exactly equal.
    ours, theirs = (a / levels / 3).round(12), (b / levels / 3).round(12)
    signed = np.sign((a - b)[a != b]) * stats.rankdata(abs(a - b)[a != b])
    by_sign = stats.permutation_test((signed,), np.sum, permutation_type="samples")
    assert signed_rank(ours, theirs)[0] == pytest.approx(by_sign.pvalue)
    halves = np.split(stats.rankdata(np.r_[a, b]), 2)
    by_side = stats.permutation_test(halves, lambda x, _, axis: x.sum(axis))
    assert rank_sum(ours, theirs)[0] == pytest.approx(by_side.pvalue)


def test_p_values_are_exact_under_ties():
    margins = np.r_[np.ones(11), -np.ones(3)]
    assert signed_rank(margins, np.zeros(14))[0] == pytest.approx(stats.binomtest(11, 14).pvalue)
    assert rank_sum(np.zeros(3), np.ones(3))[0] == pytest.approx(2 / 20)


def test_many_runs_take_the_normal_curve():
    a, b = np.random.default_rng(0).integers(50, size=(2, 300))
    assert signed_rank(a, b)[0] == pytest.approx(stats.wilcoxon(a, b).pvalue)
    assert rank_sum(a, b)[0] == pytest.approx(stats.mannwhitneyu(a, b).pvalue)


def test_tiny_values_of_a_function_do_not_tie():
    tiny = np.r_[1e-30 * np.arange(1, 9), 1]
    runs = table_of({"p": {"a": tiny, "b": np.r_[1e10 * tiny[:8], 2], "c": tiny + 99}}, "value")
    assert compare(runs, "value", "a").signed_rank.tolist() == ["win", "win"]
    assert friedman(runs, "value").ranks.tolist() == [1, 2, 3]


@pytest.mark.parametrize(("name", "test"), [("signed_rank", signed_rank), ("rank_sum", rank_sum)])
@pytest.mark.parametrize("comparisons", [1, 5])
def test_runs_needed_is_where_a_clean_sweep_becomes_significant(name, test, comparisons):
    def sweep(runs):
        return comparisons * test(np.arange(runs), 100.0 + 2 * np.arange(runs))[0]

    needed = runs_needed(name, comparisons)
    assert sweep(needed) < 0.05 <= sweep(needed - 1)


def test_too_few_runs_are_noted(small_study):
    signed, summed = small_study.power_notices.values()
    assert "signed-rank" in signed and "takes 7" in signed and "as few as 3" in signed
    assert "rank-sum" in summed and signed in small_study.notices


@pytest.mark.parametrize(
    ("metric", "outcomes"), [("test_error", ["win", "loss", "tie"]), ("hv", ["loss", "win", "tie"])]
)
def test_outcomes_follow_the_metrics_direction(metric, outcomes):
    x = np.arange(10.0)
    algorithms = {"a": x, "above": 2 * x + 20, "below": -x - 20, "same": x}
    tests = compare(table_of({"p": algorithms, "q": algorithms}, metric), metric, "a")
    assert tests.signed_rank.tolist() == tests.rank_sum.tolist() == outcomes * 2
    assert tests.signed_rank_p[:3].tolist() == pytest.approx([3 * 2 / 2**10] * 2 + [1])
    counts = tally(tests).set_index("rival")
    assert counts.loc["same"].tolist() == [0, 2, 0, 0, 2, 0]
    assert counts.signed_rank_wins.tolist() == [2 * (outcome == "win") for outcome in outcomes]


def test_the_signed_rank_test_pairs_runs_by_split():
    x = 10 * np.arange(8.0)
    (test,) = compare(table_of({"p": {"a": x, "b": x + 1}}), "test_error", "a").itertuples()
    assert (test.signed_rank, test.rank_sum) == ("win", "tie")


def test_friedman():
    errors = np.random.default_rng(0).random((14, 4)) + np.array([0, 0.3, 0.6, 0.1])
    values = {p: dict(zip("abcd", row[:, None], strict=True)) for p, row in enumerate(errors)}
    ranking = friedman(table_of(values | {"incomplete": {"a": [0]}}), "test_error")
    assert ranking.blocks == 14 and ranking.ranks.is_monotonic_increasing
    assert ranking.ranks[list("abcd")].tolist() == stats.rankdata(errors, axis=1).mean(0).tolist()
    assert ranking.p_value == pytest.approx(stats.friedmanchisquare(*errors.T).pvalue)
    assert ranking.critical_difference == pytest.approx(1.25, abs=0.005)  # Demšar's example


def test_friedman_on_one_data_set_with_all_tied():
    ranking = friedman(table_of({"p": dict.fromkeys("abc", (0, 0.2))}), "test_error")
    assert (ranking.block_kind, ranking.p_value, set(ranking.ranks)) == ("splits", 1, {2})


def test_bars_join_the_longest_runs_within_the_critical_difference():
    ranking = Ranking(pd.Series([1, 1.5, 1.9, 2.8, 5, 6.5, 7]), 0, 1, 10, "data sets")
    assert cliques(ranking) == [(0, 2), (2, 3), (5, 6)]
