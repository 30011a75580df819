"""pymoo's algorithms through `SingleObjective` and `MultiObjective`."""

import warnings

import numpy as np
import pytest
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.soo.nonconvex.brkga import BRKGA
from pymoo.algorithms.soo.nonconvex.cmaes import CMAES, SimpleCMAES
from pymoo.algorithms.soo.nonconvex.es import ES
from pymoo.algorithms.soo.nonconvex.g3pcx import G3PCX
from pymoo.algorithms.soo.nonconvex.ga import BGA
from pymoo.algorithms.soo.nonconvex.nelder import NelderMead
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from sklearn.datasets import load_wine

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import MultiObjective, SingleObjective, get_algorithm
from pymoo_fs.algorithms.baselines.stock_fronts import dominant_of_each_pair
from pymoo_fs.algorithms.operators import BalancedMutation, SparseSampling


@pytest.fixture(scope="module")
def wine():
    return FeatureSelectionProblem(*load_wine(return_X_y=True))


@pytest.mark.parametrize(
    "algorithm",
    [
        ES(n_offsprings=20),
        BRKGA(n_elites=4, n_offsprings=12, n_mutants=4),
        NelderMead(),
        G3PCX(pop_size=20),
        CMAES(),
        SimpleCMAES(),
        BGA(pop_size=20),
    ],
    ids=lambda algorithm: type(algorithm).__name__,
)
def test_budget_seed_and_front(wine, algorithm):
    before = np.random.get_state()  # noqa: NPY002
    first, again, other = (
        minimize(wine, SingleObjective(algorithm=algorithm), ("n_eval", 75), seed=seed)
        for seed in (1, 1, 2)
    )
    assert first.algorithm.evaluator.n_eval == 75
    np.testing.assert_array_equal(wine.evaluate(first.X), first.F)
    np.testing.assert_array_equal(first.trace, again.trace)
    assert not np.array_equal(first.trace, other.trace)
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002
    assert algorithm.problem is None


@pytest.mark.parametrize("algorithm", [NelderMead(), CMAES(tolfun=1e-5)], ids=["nelder", "cma"])
def test_a_converged_search_starts_again(algorithm):
    runs = []
    result = minimize(
        get_problem("sphere", n_var=2),
        SingleObjective(algorithm=algorithm),
        ("n_eval", 400),
        seed=1,
        callback=lambda search: runs.append(search.inner),
    )
    assert runs[0] is not runs[-1]
    assert result.algorithm.evaluator.n_eval == 400
    assert result.F.min() < 1e-5


def test_pso_inertia_follows_its_schedule(wine):
    seen, search = [], get_algorithm("pso", w_start=0.9, w_end=0.6)
    minimize(wine, search, ("n_gen", 4), seed=1, callback=lambda s: seen.append(s.inner.w))
    assert seen == pytest.approx([0.9, 0.8, 0.7, 0.6])


def stock_moead():
    operators = {"crossover": UniformCrossover(), "mutation": BalancedMutation()}
    return MOEAD(np.linspace([0, 1], [1, 0], 10), 3, sampling=SparseSampling(), **operators)


@pytest.mark.parametrize(
    "search",
    [
        MultiObjective(algorithm=stock_moead()),
        SingleObjective(algorithm=G3PCX(pop_size=10)),
        get_algorithm("moead", pop_size=10),
    ],
    ids=["stock", "g3pcx", "moead"],
)
def test_a_generation_is_what_pymoo_counts(wine, search):
    counts = []
    minimize(wine, search, ("n_gen", 4), seed=1, callback=lambda s: counts.append(s.ledger.n_eval))
    assert counts == [10, 20, 30, 40]


def test_wrapped_algorithms_see_both_objectives_on_one_scale(wine):
    ratio = FeatureSelectionProblem(*load_wine(return_X_y=True), size="ratio")
    search = MultiObjective(algorithm=stock_moead())
    result, on_ratio = (minimize(p, search, ("n_gen", 5), seed=1) for p in (wine, ratio))
    np.testing.assert_array_equal(result.X, on_ratio.X)
    F = wine.evaluate(result.algorithm.inner.pop.get("X"))
    np.testing.assert_array_equal(result.algorithm.inner.pop.get("F"), F / [1, 13])
    np.testing.assert_array_equal(result.pop.get("F"), F)
    assert len(F) == 10


@pytest.mark.parametrize("name", ["nsga3", "spea2", "sms-emoa"])
def test_pymoos_fronts_hold_no_mask_twice_and_leave_warnings_on(wine, name):
    search, before = get_algorithm(name, pop_size=20), list(warnings.filters)
    result = minimize(wine, search, ("n_gen", 10), seed=1)
    assert len(np.unique(result.pop.get("X"), axis=0)) == 20
    assert warnings.filters == before


def test_sms_emoa_tournament():
    pop = {"F": np.array([[0.3, 2], [0.1, 2], [0.4, 1]])}
    pairs = np.array([[0, 1], [1, 0], [2, 0], [0, 2]])
    assert dominant_of_each_pair(pop, pairs).ravel().tolist() == [1, 1, 2, 0]


def test_real_nsga3_keeps_its_genes_and_selects_above_its_threshold(wine):
    search = get_algorithm("nsga3-real", pop_size=10, threshold=0.6)
    result = minimize(wine, search, ("n_gen", 3), seed=1)
    genes = result.algorithm.inner.pop.get("X")
    assert ((genes > 0.5) & (genes < 0.6)).any()
    np.testing.assert_array_equal(result.pop.get("X"), genes > 0.6)


def test_refusals():
    with pytest.raises(ValueError, match="must be a pymoo algorithm"):
        SingleObjective(algorithm=ES)
    with pytest.raises(ValueError, match="BGA searches masks"):
        minimize(get_problem("sphere"), SingleObjective(algorithm=BGA()), seed=1)
