"""pymoo's single-objective algorithms through `SingleObjective`."""

import numpy as np
import pytest
from pymoo.algorithms.soo.nonconvex.brkga import BRKGA
from pymoo.algorithms.soo.nonconvex.cmaes import CMAES, SimpleCMAES
from pymoo.algorithms.soo.nonconvex.es import ES
from pymoo.algorithms.soo.nonconvex.g3pcx import G3PCX
from pymoo.algorithms.soo.nonconvex.ga import BGA
from pymoo.algorithms.soo.nonconvex.nelder import NelderMead
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from sklearn.datasets import load_wine

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import SingleObjective, get_algorithm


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


def test_refusals():
    with pytest.raises(ValueError, match="must be a pymoo algorithm"):
        SingleObjective(algorithm=ES)
    with pytest.raises(ValueError, match="BGA searches masks"):
        minimize(get_problem("sphere"), SingleObjective(algorithm=BGA()), seed=1)
