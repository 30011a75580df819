"""Steps of the baselines, worked by hand with fixed random numbers."""

import warnings

import numpy as np
import pytest
from pymoo.optimize import minimize
from pymoo.termination import get_termination
from sklearn.datasets import make_classification

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import Members, get_algorithm
from pymoo_fs.algorithms.baselines.brain_storm import k_means
from pymoo_fs.algorithms.baselines.steps import levy_step, reciprocal, roulette
from pymoo_fs.algorithms.baselines.stock import fitter_of_each_pair
from pymoo_fs.algorithms.rivals.singles import duel

LEVY = 0.006965745  # 0.01 times Mantegna's sigma for the exponent 1.5


class Draws:
    """Every uniform draw is u and every normal one is 1. Permutations roll by 0, 1, 2, ..."""

    def __init__(self, u):
        self.u, self.rolls = u, -1

    def random(self, size=()):
        return np.full(size, self.u)

    def integers(self, high, size=(), dtype=int):
        return (high * self.random(size)).astype(dtype)

    def standard_normal(self, size):
        return np.ones(size)

    def permutation(self, x):
        self.rolls += 1
        return np.roll(x, self.rolls, axis=0)


def problem_of(width, **options):
    return FeatureSelectionProblem(*make_classification(40, width, random_state=0), **options)


def bits(*rows):
    return np.array([[bit == "1" for bit in row] for row in rows])


def text(masks):
    return ["".join("01"[int(bit)] for bit in mask) for mask in masks]


def batch(X, errors):
    X, errors = np.array(X), np.array(errors, float)
    X = X[:, None] if X.ndim == 1 else X
    return Members(X, X.copy(), np.column_stack([errors, X.sum(axis=1)]), errors)


def placed(name, X, errors, u=0.75, progress=0.0, **parameters):
    """A search in the middle of a run; u=None draws real random numbers."""
    search = get_algorithm(name, **{"pop_size": len(X), **parameters})
    search.members, search.movers = batch(X, errors), np.arange(len(X))
    search.best, search.progress = search.members[np.argmin(errors)], progress
    search.rng = np.random.default_rng(0) if u is None else Draws(u)
    if name != "sparse-ea":
        search.begin(search.members)
    return search


def pair(name, u=0.75, progress=0.0, **parameters):
    """Two members on a line: the best at 0.8 and the other at 0.2."""
    return placed(name, [0.8, 0.2], [0.3, 0.4], u, progress, **parameters)


def near(X, expected):
    assert np.ravel(X) == pytest.approx(expected, abs=1e-6)


def test_daea_mates_are_neighbours_after_scaling():
    search = placed("daea", np.zeros(6), np.zeros(6), u=0.0)
    search.members.F = np.array([[0, 0], [0.1, 10], [0.001, 30], [0.1, 100], [0.09, 90], [0.09, 0]])
    assert search.mates().tolist() == [2, 5, 0, 4, 3, 1]


def test_daea_crossover_takes_some_but_not_all_differing_bits():
    search = placed("daea", [0, 0], [0, 0], u=None)
    x, mates = bits(*["11000"] * 300, "11000"), bits(*["10110"] * 300, "11001")
    children = text(search.cross(x, mates))
    assert set(children[:-1]) == {"10000", "11100", "11010", "10100", "10010", "11110"}
    assert children[-1] == "11000"


@pytest.mark.parametrize(
    ("u", "share", "expected"),
    [(0.15, 0.2, "00011111"), (0.17, 0.2, "00000000"), (0.13, 0, "11100000"), (0.1, 0, "00011111")],
)
def test_daea_mutation_rates(u, share, expected):
    # Balanced, the three ones clear at 1/4 and the five zeros set at 1/6. Plain flips are at 1/8.
    search = placed("daea", [0, 0], [0, 0], u, balanced_mutation=share)
    assert text(search.mutate(bits("11100000"))) == [expected]


def test_daea_thinning():
    # With D = 7 and s = 2 the limit is 0.7. The first three lie at 2/4, and the fourth at 4/4.
    masks = bits("1100000", "1010000", "0110000", "0000011", "1001000")
    F = batch(masks, [0.1, 0.1, 0.1, 0.1, 0.2]).F
    assert placed("daea", [0, 0], [0, 0]).redundant(masks, F).tolist() == [0, 1, 1, 0, 0]


def test_daea_cuts_the_last_front_by_rarity_of_size_then_crowding():
    F = np.array([[0.5, 1], [0.1, 4], [0.9, 1], [0.7, 2], [0.6, 3], [0.2, 4]])
    # Sizes 1 and 4 are taken, so the second front's ends lose to its inner points.
    for n, expected in ((3, [0, 1, 4]), (4, [0, 1, 4, 3]), (5, [0, 1, 4, 3, 2])):
        assert placed("daea", np.zeros(n), np.zeros(n)).survivors(F).tolist() == expected


def test_daea_thins_only_if_more_than_a_population_remains():
    parents = bits("1100000", "1010000")
    search = placed("daea", parents, [0.1, 0.1])
    search.select(batch(bits("1111000"), [0.5]))
    assert text(search.members.X) == text(parents)
    search = placed("daea", parents, [0.1, 0.1])
    search.select(batch(bits("1111000", "1111100"), [0.5, 0.6]))
    assert text(search.members.X) == ["1100000", "1111000"]


def test_daea_starts_small_on_wide_tables():
    result = minimize(problem_of(200), get_algorithm("daea", pop_size=10), ("n_gen", 1), seed=1)
    assert 15 < result.pop.get("F")[:, 1].max() <= 30


def test_sparse_ea_duels():
    scores, pairs = np.array([2, 0, 1, 1]), np.array([[0, 1, 2, 3], [1, 0, 3, 2]])
    assert duel(scores, pairs, True).tolist() == [1, 1, 2, 3]
    assert duel(scores, pairs, False).tolist() == [0, 0, 2, 3]


@pytest.mark.parametrize(("u", "expected"), [(0.25, "111010"), (0.75, "000010")])
def test_sparse_ea_crossover_and_mutation(u, expected):
    # Adding: the mate's only other feature 4, then the lacking feature 2 of (2, 3, 5).
    # Dropping: feature 1, which the mate lacks; then feature 0; the empty child gets feature 4.
    search = placed("sparse-ea", bits("110000", "100010"), [0.1, 0.2], u)
    search.problem, search.scores = problem_of(6), np.arange(6)
    search.tournaments = lambda *_: np.array([[0], [1]])
    assert text(search.breed()) == [expected]


def test_sparse_ea_keeps_the_earliest_of_equal_objectives():
    search = placed("sparse-ea", bits("100", "011"), [0.4, 0.5], pop_size=3)
    search.select(batch(bits("010", "110", "111"), [0.4, 0.1, 0.6]))
    assert text(search.members.X) == ["100", "110", "011"]


def test_sparse_ea_scores_each_feature_alone_in_its_first_generation():
    problem = problem_of(300)
    with warnings.catch_warnings(action="error"):
        search = minimize(problem, get_algorithm("sparse-ea"), ("n_gen", 1), seed=1).algorithm
    errors = problem.evaluate(np.eye(300, dtype=bool))[:, 0]
    assert search.scores.tolist() == [len(set(errors[errors < e])) for e in errors]
    assert search.evaluator.n_eval == 400


def test_sparse_ea_warns_and_returns_its_front_so_far():
    problem = problem_of(30)
    with pytest.warns(UserWarning, match="needs 130 evaluations for its first pass"):
        result = minimize(problem, get_algorithm("sparse-ea"), ("n_eval", 20), seed=1)
    assert result.F.tolist() == [[problem.evaluate(np.eye(20, 30, dtype=bool))[:, 0].min(), 1]]


def test_shared_steps():
    near(levy_step((1,), Draws(0)), [LEVY])
    weights = reciprocal(np.array([0.1, 0.2, 0.2]))
    assert [roulette(weights, (), Draws(u)) for u in (0.49, 0.51, 0.76)] == [0, 1, 2]
    assert reciprocal(np.array([-1.0, -3.0, 1.0])).argsort().tolist() == [2, 0, 1]


def test_ga_tournament():
    pop = {"F": np.array([[0.3], [0.1], [0.2]])}
    assert fitter_of_each_pair(pop, np.array([[0, 1], [2, 0]])).tolist() == [[1], [2]]


def test_cuckoo_search():
    near(pair("cs").fly(), [0.8, 0.2 - 0.6 * LEVY])
    near(pair("cs").rebuild(), [0.8 + 0.45, 0.2 - 0.45])
    near(pair("cs", u=0.2).rebuild(), [0.8, 0.2])


def test_harmony_search():
    near(pair("hs", u=0.25).improvise(), [0.795] * 2)
    near(pair("hs", u=0.75).improvise(), [0.2] * 2)
    near(pair("hs", u=0.95).improvise(), [0.95] * 2)
    search = pair("hs")
    search.keep_fittest(batch([0.5, 0.6], [0.9, 0.1]))
    near(search.members.X, [0.6, 0.8])


def test_bat():
    near(pair("ba", loudness=0.5, pulse_rate=0.5).fly(), [0.8 + 0.1 * 0.5] * 2)
    near(pair("ba", loudness=1, pulse_rate=0.5, walk=0.001).fly(), [0.801] * 2)
    search = pair("ba", u=0.25, loudness=0.5, pulse_rate=0.5)
    near(search.fly(), [0.8, 0.2 - 0.6 * 0.5])
    search.n_gen = 2
    search.settle(batch([0.7, 0.1], [0.3, 0.5]))
    near(search.members.X, [0.7, 0.2])
    near(search.A, [0.45, 0.5])
    near(search.pulse, [0.5 * (1 - np.exp(-0.9)), 0.5])


def test_tlbo():
    near(pair("tlbo").teach(), [0.8 - 0.15, 0.2 - 0.15])
    near(pair("tlbo", u=0.25).teach(), [0.8 + 0.075, 0.2 + 0.075])
    near(pair("tlbo").learn(), [0.8 + 0.45, 0.2 + 0.45])


def test_grey_wolves():
    # A = 0.5 and C = 1.5, so the leaders at 0.8, 0.4 and 0.2 attract to 1.2, 0.6 and 0.3.
    search = placed("gwo", [0.8, 0.4, 0.2, 0.0], [1, 2, 3, 4], progress=0.5)
    near(search.hunt(), (1.4 - 0.5 * np.array([1.1, 1.1, 1.5, 2.1])) / 3)
    search.replace_pack(batch([0.8, 0.5, 0.6, 0.7], [1, 2, 5, 6]))
    near(search.leaders.X, [0.8, 0.4, 0.5])


def test_binary_grey_wolves():
    # Every bit follows delta. A = 1, so a step from 1 towards 0 is long enough to set the bit.
    pack = bits("1000", "0100", "0011")
    assert text(placed("bgwo1", pack, [1, 2, 3]).hunt()) == ["1011", "0111", "0011"]
    assert text(placed("bgwo1", pack, [1, 2, 3], progress=1).hunt()) == ["0011"] * 3


def test_crow_search():
    near(pair("csa", u=0.25).follow(), [0.8, 0.5])
    near(pair("csa", u=0.05).follow(), [0.05, 0.05])
    search = pair("csa")
    near(search.follow(), [0.2])  # the first would land at -0.1
    search.land(batch([0.3], [0.9]))
    near(search.positions, [0.8, 0.3])
    near(search.members.X, [0.8, 0.2])


def test_grasshoppers():
    force = 0.5**2 / 2 * (0.5 * np.exp(-2.6 / 1.5) - np.exp(-2.6))
    near(pair("goa", progress=0.5, c_min=0).swarm(), [0.8 - force, 0.8 + force])


def test_multiverse():
    near(pair("mvo", u=0.1, progress=1 / 64).travel(), [0.8 + 0.5 * 0.1] * 2)
    near(pair("mvo", u=0.55, progress=0.5, tdr=0.6).travel(), [0.8 - 0.3 * 0.55] * 2)
    near(pair("mvo", u=0.5).travel(), [0.8, 0.8])  # the rates are 0.6 and 0.8
    near(pair("mvo", u=0.59).travel(), [0.2, 0.2])
    near(pair("mvo", u=0.7).travel(), [0.8, 0.2])


def test_salps():
    lead = 0.8 + 2 / np.e * 0.25
    search = placed("ssa", [0.8, 0.2, 0.4, 0.6], [1, 2, 3, 4], u=0.25, progress=0.25)
    near(search.swim(), [lead, lead, (lead + 0.4) / 2, (lead + 0.4) / 4 + 0.3])


def test_sine_cosine():
    near(pair("sca", u=0.25, progress=0.5).swing(), [0.8 + 0.4, 0.2 + 0.2])


def test_whales():
    near(pair("woa", u=0.25, progress=0.5).hunt(), [0.8 + 0.5 * 0.4, 0.8 + 0.5 * 0.2])
    near(pair("woa", u=0.75).hunt(), [0.8, 0.8 - 0.6 * np.exp(-0.5)])
    search = placed("woa", [0.2, 0.8], [0.4, 0.3], u=0.25)  # |A| = 1: the first whale leads
    near(search.hunt(), [0.2 + 0.1, 0.2 + 0.7])


@pytest.mark.parametrize(
    ("u", "progress", "expected"),
    [
        (0.75, 0, [0.2 - 0.75 * 1.0, 0.2 - 0.75 * 0.1]),  # perch by a random hawk
        (0.25, 0, [0.3 - 0.0625] * 2),  # perch by the mean
        (0.75, 0.5, [0 - 0.5 * 0.4, 0.6 - 0.5 * 0.2]),  # soft besiege
        (0.75, 0.75, [0.8, 0.8 - 0.25 * 0.6]),  # hard besiege
        (0.25, 0.5, [0.8 + 0.5 * 0.4, 0.8 + 0.5 * 1.0]),  # soft dive
        (0.25, 0.75, [0.8 + 0.25 * 0.7] * 2),  # hard dive
    ],
)
def test_hawks(u, progress, expected):
    near(pair("hho", u, progress).hunt(), expected)


def test_only_a_failed_dive_is_tried_again():
    search = pair("hho", 0.25, 0.75)
    search.hunt()
    search.strike(batch([0.9, 0.6], [0.5, 0.1]))
    near(search.members.X, [0.8, 0.6])
    near(search.dive_again(), [0.9 + 0.25 * LEVY])
    assert search.movers.tolist() == [0]


@pytest.mark.parametrize(("progress", "ratio"), [(0.1, 1), (0.5, 51), (0.6, 601), (0.8, 8001)])
def test_ant_lions(progress, ratio):
    # Every step goes up, so a walk stands at t / T. The roulette draws the antlion at 0.2.
    search = pair("alo", progress=progress, termination=get_termination("n_gen", 11))
    near(search.trap(), [0.5 - progress / ratio] * 2)


def test_binary_ant_lions_end_as_crossovers_of_the_elite():
    search = placed("balo", bits("1100", *["1010"] * 199), np.ones(200), u=None, progress=1)
    search.problem = problem_of(4)
    assert set(text(search.trap())) == {"1100", "1010", "1000", "1110"}


def test_moths():
    search = pair("mfo")
    search.moths = np.array([[0.5], [0.6]])
    near(search.fly(), [0.8 - 0.3 * np.exp(-0.5), 0.2 - 0.4 * np.exp(-0.5)])
    search.progress, search.rng = 1, Draws(1 / 3)
    near(search.fly(), [0.8 + 0.3, 0.8 + 0.4])


def test_gbo():
    # Draws of 0.5 make every rho 0: X1 = X3 = x and X2 = best.
    near(pair("gbo", u=0.5).move(), [0.8, 0.75 * 0.2 + 0.25 * 0.8])
    near(pair("gbo", u=0.5, pr=1).move(), [0.8, 0.8])


def test_brain_storm():
    ideas = [0.1, 0.9, 0.2, 0.8]
    assert k_means(np.array(ideas)[:, None], 2, Draws(0)).tolist() == [0, 1, 0, 1]
    options = {"n_clusters": 2, "termination": get_termination("n_gen", 41)}
    near(placed("bso", ideas, [2, 3, 1, 4], 0.22, **options).sources(), [0.2] * 4)  # a centre
    search = placed("bso", ideas, [2, 3, 1, 4], **options)  # a member
    near(search.create(), [0.8 + 0.75 / (1 + np.exp(-1))] * 4)


def test_bee_colony():
    search = pair("abc", pop_size=4, limit=1)
    near(search.merit(), [1 / 1.3, 1 / 1.4])
    near(search.visit(), [0.8 + 0.3, 0.2 - 0.3])
    search.movers = np.array([0, 0, 1, 1])
    search.judge(batch([0.1, 0.3, 0.5, 0.6], [0.3, 0.9, 0.1, 0.2]))
    near(search.members.X, [0.8, 0.5])
    assert search.trials.tolist() == [2, 1]
    search.problem = problem_of(4)
    assert len(search.scout()) == 1
    assert search.movers.tolist() == [0]


def test_pareto_colony():
    search = placed("b-moabc-style", bits("11000", "00111"), [0.2, 0.3], pop_size=4)
    children = search.visit()  # the cuts fall after bits 2 and 3
    assert text(children[::2]) == ["11010", "00101", "10000", "11001"]
    search.judge(batch(children, [0.9] * 5 + [0.1] + [0.9] * 2))
    assert text(search.members.X) == ["10000", "00110"]

    search = placed("b-moabc-style", bits("10000", "00111"), [0.2, 0.3], pop_size=4)
    search.judge(batch(bits(*["11111"] * 8), [0.9] * 8))
    assert search.trials.tolist() == [1, 1]
    assert search.staleness().tolist() == [0, 1]


def test_bbo_redraws():
    near(pair("bbo", u=0.004, n_elites=1).evolve(), [0.8, 0.004])
    near(pair("bbo", u=0.006, n_elites=1).evolve(), [0.8, 0.8])


def test_hgs_is_mhgs_with_its_switches():
    switches = {"production": False, "local_escape": False, "foraging": "original", "pop_size": 20}
    hgs, mhgs = (
        minimize(problem_of(20), search, ("n_eval", 200), seed=1).trace
        for search in (get_algorithm("hgs"), get_algorithm("mhgs", **switches))
    )
    np.testing.assert_array_equal(hgs, mhgs)


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [("cs", "pa", 2), ("de", "pop_size", 3), ("ba", "f_max", -1), ("bso", "n_clusters", 21)],
)
def test_bad_parameters_are_named(name, parameter, value):
    with pytest.raises(ValueError, match=parameter):
        get_algorithm(name, **{parameter: value})
