"""Real-valued searches against uniform random search. Run this file to print the docs' table."""

import numpy as np
import pytest
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

from pymoo_fs.algorithms import algorithm_names, get_algorithm
from pymoo_fs.algorithms.baselines import BASELINES

BUDGET = 2000
REAL = [name for name in algorithm_names() if not get_algorithm(name).is_binary]
# Faithful to its source, and no better than chance here; docs/algorithms.md says why.
LOSERS = ["sca"]


class ShiftedSphere(Problem):
    """The optimum is away from the origin, the centre and the diagonal."""

    def __init__(self):
        super().__init__(n_var=10, n_obj=1, xl=0.0, xu=1.0)

    def _evaluate(self, X, out):
        out["F"] = ((X - np.linspace(0.15, 0.85, 10)) ** 2).sum(axis=1)


class Noise(Problem):
    """No position is better than another. It remembers the share of coordinates above 0.5."""

    def __init__(self, seed):
        super().__init__(n_var=50, n_obj=1, xl=0.0, xu=1.0)
        self.rng, self.shares = np.random.default_rng([seed, 1]), []

    def _evaluate(self, X, out):
        self.shares += list((X > 0.5).mean(axis=1))
        out["F"] = self.rng.random(len(X))


def run(name, problem, seed):
    return minimize(problem, get_algorithm(name), ("n_eval", BUDGET), seed=seed)


def median_on_sphere(name, n_seeds):
    return np.median([run(name, ShiftedSphere(), seed).F.min() for seed in range(n_seeds)])


def median_of_chance():
    points = np.random.default_rng(0).random((101, BUDGET, 10))
    return np.median([ShiftedSphere().evaluate(X).min() for X in points])


def share_under_noise(name, seed):
    problem = Noise(seed)
    run(name, problem, seed)
    return np.mean(problem.shares[BUDGET // 2 :])


@pytest.fixture(scope="module")
def chance():
    return median_of_chance()


@pytest.mark.parametrize("name", [name for name in REAL if name in BASELINES.keys() - LOSERS])
def test_beats_random_search(name, chance):
    assert median_on_sphere(name, 3) < chance


@pytest.mark.parametrize("name", LOSERS)
def test_the_documented_losers_lose_but_improve_on_their_start(name, chance):
    results = [run(name, ShiftedSphere(), seed) for seed in range(7)]
    first = [r.trace[r.trace[:, 0] <= 20, 1].min() for r in results]
    assert chance < np.median([r.F.min() for r in results]) < np.median(first)


class Recorded(Problem):
    """A sphere about `centre`, in a box that starts at `low`."""

    def __init__(self, low, centre):
        super().__init__(n_var=10, n_obj=1, xl=low, xu=low + 200.0)
        self.centre, self.seen = centre, []

    def _evaluate(self, X, out):
        self.seen.append(X)
        out["F"] = ((X - self.centre) ** 2).sum(axis=1)


def test_a_search_keeps_the_problems_origin():
    assert np.median([run("sca", Recorded(-100.0, 0), seed).F.min() for seed in range(5)]) < 50


@pytest.mark.parametrize("name", REAL)
def test_positions_are_the_problems_own_points(name):
    result = run(name, problem := Recorded(1000.0, 1080), 0)
    points = np.vstack(problem.seen)
    assert 1000 <= points.min() < 1010 < 1190 < points.max() <= 1200
    np.testing.assert_array_equal(result.algorithm.best.X, result.algorithm.ledger.X[0])


if __name__ == "__main__":
    chance = median_of_chance()
    print(f"Random search: {chance:.2g}")
    for median, name in sorted((median_on_sphere(name, 15), name) for name in REAL):
        shares = [share_under_noise(name, seed) for seed in range(15)]
        print(f"| `{name}` | {median:.1e} | {np.mean(shares):.2f} ± {np.std(shares):.2f} |")
