"""NSGA-II on arrays, against pymoo's."""

import numpy as np
import pytest
from pymoo.core.population import Population
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.mutation.pm import PM
from pymoo.operators.sampling.rnd import BinaryRandomSampling, FloatRandomSampling
from pymoo.operators.survival.rank_and_crowding import RankAndCrowding
from pymoo.optimize import minimize
from sklearn.datasets import make_classification

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import Members, get_algorithm

D = 60


@pytest.fixture(scope="module")
def problem():
    return FeatureSelectionProblem(*make_classification(40, D, random_state=0))


def members(X, F=None):
    F = np.zeros((len(X), 2)) if F is None else F
    return Members(X, X, F, F[:, 0])


def opposites(problem, **operators):
    """A search whose members are the empty mask and the full one, and always mate."""
    search = get_algorithm("nsga2", **operators).setup(problem, seed=0)
    search.members = members(np.array([[False] * D, [True] * D]))
    search.tournaments = lambda shape, *_: np.indices(shape)[shape.index(2)]
    return search


@pytest.mark.parametrize("levels", [6, 10**9], ids=["tied", "distinct"])
@pytest.mark.parametrize("n", [3, 17, 30, 59])
def test_survival_picks_what_pymoos_does(problem, levels, n):
    search = get_algorithm("nsga2", pop_size=n).setup(problem, seed=0)
    for F in np.random.default_rng(n).integers(levels, size=(10, D, 2)) / levels:
        pool = Population.new(F=F, row=np.arange(D))
        theirs = RankAndCrowding().do(problem, pool, n_survive=n).get("row")
        search.members = members(np.eye(D, dtype=bool), F)[:n]
        search.select(members(np.eye(D, dtype=bool), F)[n:])
        ours = search.members.X.argmax(axis=1)
        # Both choose at random between rows of equal front and crowding.
        merits = [
            [(p.get("rank"), -p.get("crowding")) for p in pool[rows]] for rows in (ours, theirs)
        ]
        assert sorted(merits[0]) == sorted(merits[1])
        assert levels == 6 or merits[0] == sorted(merits[0])


def test_tournaments_favour_the_better_of_two(problem):
    search = get_algorithm("nsga2").setup(problem, seed=0)
    shares = np.bincount(search.tournaments((9000,), 3)) / 9000
    assert shares == pytest.approx([5 / 9, 3 / 9, 1 / 9], abs=0.02)


def test_nine_pairs_in_ten_exchange_one_inner_segment(problem):
    first, second = opposites(problem).cross(4000).reshape(2, -1, D)
    assert (first != second).all()
    assert np.flatnonzero(first.any(axis=0)).tolist() == list(range(1, D - 1))
    edges = np.diff(first, axis=1).sum(axis=1)
    assert set(edges) == {0, 2}
    assert np.mean(edges == 2) == pytest.approx(0.9, abs=0.015)


def test_one_bit_flips_on_average(problem):
    flips = opposites(problem).mutate(np.zeros((4000, D), bool)).sum(axis=1)
    assert (flips.mean(), flips.var()) == pytest.approx((1, 1 - 1 / D), abs=0.07)


def test_children_are_new_and_fill_the_generation(problem):
    search = minimize(problem, get_algorithm("nsga2", pop_size=15), ("n_gen", 30), seed=1).algorithm
    assert search.evaluator.n_eval == 450
    assert len(np.unique(np.vstack([search.members.X, search.breed()]), axis=0)) == 30


def test_the_start_is_sparse_or_fair(problem):
    sparse, fair, given = (
        minimize(problem, search, ("n_gen", 1), seed=1).pop.get("F")[:, 1]
        for search in (
            get_algorithm("nsga2"),
            get_algorithm("nsga2-textbook"),
            get_algorithm("nsga2", sampling=BinaryRandomSampling()),
        )
    )
    assert np.median(sparse) < 12 < fair.min()
    np.testing.assert_array_equal(fair, given)


def test_pymoos_operators_take_over(problem):
    operators = {"crossover": UniformCrossover(prob=1), "mutation": BitflipMutation(prob_var=1)}
    search = opposites(problem, **operators)
    children = search.cross(6)
    assert children.shape == (6, D)
    assert np.diff(children, axis=1).sum(axis=1).min() > 10
    np.testing.assert_array_equal(search.mutate(children), ~children)
    first, again = (
        minimize(problem, get_algorithm("nsga2", **operators), ("n_eval", 250), seed=1)
        for _ in "12"
    )
    np.testing.assert_array_equal(first.pop.get("X"), again.pop.get("X"))


@pytest.mark.parametrize(
    ("operator", "message"),
    [
        ({"crossover": UniformCrossover}, "crossover must be an instance"),
        ({"mutation": SBX()}, "mutation must be an instance"),
        ({"sampling": FloatRandomSampling()}, "FloatRandomSampling must make masks"),
        ({"mutation": PM()}, "PM must make masks"),
    ],
)
def test_unsuitable_operators_are_named(problem, operator, message):
    with pytest.raises(ValueError, match=message):
        minimize(problem, get_algorithm("nsga2", **operator), ("n_gen", 2), seed=1)
