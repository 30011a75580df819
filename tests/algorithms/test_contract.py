"""What every registered algorithm promises."""

import pickle
import random

import numpy as np
import pytest
from pymoo.core.evaluator import Evaluator
from pymoo.optimize import minimize
from sklearn.datasets import make_classification

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import algorithm_names, get_algorithm

X, y = make_classification(60, 14, n_informative=4, random_state=0)
BUDGET = 263

pytestmark = pytest.mark.parametrize("name", algorithm_names())


class Watched(FeatureSelectionProblem):
    """Remembers every mask that it is asked to score."""

    def __init__(self, name, width=14, **options):
        width = min(width, 8) if name == "exhaustive" else width
        super().__init__(X[:, :width], y, **options)
        self.masks = []

    def _evaluate(self, masks, out, *args, **kwargs):
        self.masks += list(masks.copy())
        super()._evaluate(masks, out, *args, **kwargs)


def run(name, problem, termination=("n_eval", BUDGET), seed=1, **options):
    return minimize(problem, get_algorithm(name), termination, seed=seed, **options)


def assert_same(a, b):
    for field in ("X", "F", "trace"):
        np.testing.assert_array_equal(getattr(a, field), getattr(b, field))
    assert a.algorithm.evaluator.n_eval == b.algorithm.evaluator.n_eval


def test_front_is_the_non_dominated_set_of_this_run(name):
    problem = Watched(name)
    run(name, problem, seed=2)
    problem.masks.clear()
    result = run(name, problem)

    fresh = Watched(name)
    seen = {tuple(f) for f in fresh.evaluate(problem.masks)}
    front = [f for f in seen if not any(g != f and g[0] <= f[0] and g[1] <= f[1] for g in seen)]
    assert [tuple(f) for f in result.F] == sorted(front, key=lambda f: f[1])
    assert result.X.dtype == bool
    assert all(mask.any() for mask in problem.masks)
    np.testing.assert_array_equal(Watched(name).evaluate(result.X), result.F)

    weight = result.algorithm.weight
    fitness = min(weight * error + (1 - weight) * size / problem.n_var for error, size in seen)
    assert result.best.fitness == pytest.approx(fitness)
    assert tuple(fresh.evaluate(result.best.mask)) == (result.best.error, result.best.size)


@pytest.mark.parametrize("budget", [1, 7, 105, BUDGET])
def test_budget_is_exact(name, budget):
    problem = Watched(name)
    if name == "exhaustive" and budget < 255:
        with pytest.raises(ValueError, match="needs 255 evaluations"):
            run(name, problem, ("n_eval", budget))
        return
    result = run(name, problem, ("n_eval", budget))
    expected = 255 if name == "exhaustive" else budget
    assert len(problem.masks) == result.algorithm.evaluator.n_eval == expected


def test_generations_and_time_limits(name):
    generations = []
    run(name, Watched(name), ("n_gen", 4), callback=lambda search: generations.append(search.n_gen))
    assert generations == ([1] if name == "exhaustive" else [1, 2, 3, 4])
    assert len(run(name, Watched(name), ("time", 0.02)).F)


def test_seed_decides_everything(name):
    problem, state = Watched(name), (np.random.get_state()[1].copy(), random.getstate())  # noqa: NPY002
    first = run(name, problem)
    assert_same(first, run(name, problem))  # now with a warm cache
    np.testing.assert_array_equal(np.random.get_state()[1], state[0])  # noqa: NPY002
    assert random.getstate() == state[1]
    if name != "exhaustive":
        other = Watched(name)
        run(name, other, seed=2)
        assert not np.array_equal(other.masks, problem.masks[:BUDGET])


def test_ask_tell_and_resuming_equal_minimize(name):
    problem = Watched(name)
    expected = run(name, problem)
    assert_same(expected, run(name, problem, evaluator=Evaluator(callback=len)))

    search = get_algorithm(name).setup(problem, termination=("n_eval", BUDGET), seed=1)
    while search.has_next():
        asked = search.ask()
        search.tell(infills=asked.set("F", problem.evaluate(asked.get("X"))))
    assert_same(expected, search.result())

    search, steps = (
        get_algorithm(name).setup(Watched(name), termination=("n_eval", BUDGET), seed=1),
        0,
    )
    while search.has_next():
        search.next()
        if (steps := steps + 1) < 6:
            search = pickle.loads(pickle.dumps(search))
    assert_same(expected, search.result())


def test_limits_hold_for_every_subset_scored(name):
    problem = Watched(name, must_include=[2], min_features=3, max_features=5)
    run(name, problem)
    masks = np.array(problem.masks)
    assert masks[:, 2].all()
    assert set(masks.sum(axis=1)) <= {3, 4, 5}


def test_groups_and_costs(name):
    problem = Watched(name, feature_groups=[[0, 5, 6]], costs={"x1": 2.5, "x5": 0.25})
    result = run(name, problem)
    columns = problem.support(result.X)
    assert (columns[:, [5, 6]] == columns[:, [0]]).all()
    costs = np.r_[1, 2.5, 1, 1, 1, 0.25, np.ones(columns.shape[1] - 6)]
    np.testing.assert_allclose(result.F[:, 1], columns @ costs)


@pytest.mark.parametrize("width", [1, 2])
def test_tiny_tables(name, width):
    result = run(name, Watched(name, width), ("n_eval", 120))
    assert result.X.any(axis=1).all()
    assert result.algorithm.evaluator.n_eval in (120, 2**width - 1)


def test_misspelt_options_are_refused(name):
    with pytest.raises(TypeError, match="pop_sise"):
        get_algorithm(name, pop_sise=10)
    with pytest.raises(TypeError, match="sead"):
        run(name, Watched(name), sead=1)
    with pytest.raises(ValueError, match="weight"):
        get_algorithm(name, weight=1.5)
