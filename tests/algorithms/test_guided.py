"""The parts of the guided search, on cases worked by hand."""

import numpy as np
import pytest
from pymoo.optimize import minimize
from sklearn.datasets import make_classification

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import Guided
from pymoo_fs.algorithms.guided.breeder import Breeder, Scored
from pymoo_fs.algorithms.guided.surrogate import optimistic_guess
from pymoo_fs.problems.space import SubsetSpace

X, y = make_classification(80, 30, random_state=0)
WANTED = np.isin(np.arange(30), [3, 11, 17, 28])


def test_surrogate_by_hand():
    # Single features have the kernel 2 with themselves, and 1 + 1 / e with each other.
    own, other = 2, 1 + 1 / np.e
    K = np.array([[own + 0.05, other], [other, own + 0.05]])
    k = np.array([[own, other], [other, own], [other, other]])
    mean = 2 + k @ np.linalg.solve(K, [-1, 1])
    spread = np.sqrt(own - (k @ np.linalg.inv(K) * k).sum(axis=1))
    singles = [frozenset([feature]) for feature in range(3)]
    guess = optimistic_guess(singles[:2], np.array([1.0, 3.0]), singles)
    np.testing.assert_allclose(guess, mean - spread, rtol=1e-4)


def test_the_children_that_promise_most_are_scored(monkeypatch):
    search = Guided().setup(FeatureSelectionProblem(X, y), termination=("n_eval", 500), seed=0)
    search.next()
    offered = []

    def guess(known, values, children):
        offered.extend(children)
        return np.array([-100.0 * (min(child) % 2) for child in children])

    monkeypatch.setattr("pymoo_fs.algorithms.guided.search.optimistic_guess", guess)
    promising = sum(mask.argmax() % 2 for mask in search.breed())
    assert promising == min(32, sum(min(child) % 2 for child in offered)) > 0


@pytest.fixture
def breeder():
    """Adding feature 2 halved the loss, and so did dropping feature 1."""
    space = SubsetSpace(np.array([f"x{c}" for c in range(40)], object))
    made = Breeder(space, {"given": np.arange(40)[::-1]}, np.random.default_rng(0))
    parent = Scored(frozenset({0, 1}), loss=0.395, merit=0)
    made.learn(Scored(frozenset({0, 1, 2}), 0.195, 0), parent)
    made.learn(Scored(frozenset({0}), 0.195, 0), parent)
    made.learn(Scored(frozenset({0, 5}), 0.0, 0), parent)  # a swap credits neither
    return made


def test_credit_by_hand(breeder):
    # A gain of 0.2 / 0.4, over one try and one more that shrinks it.
    np.testing.assert_allclose(breeder.credit, [0, -0.25, 0.25, *[0] * 37])


def test_credited_features_are_added_and_kept(breeder):
    def shares(*features):
        pool = [[Scored(frozenset(features), 0, 0)]]
        children = [child for _ in range(300) for child in breeder.children(pool, 1, 0)]
        return [np.mean([feature in child for child in children]) for feature in (1, 2)]

    harmful, helpful = shares(7, 8, 9)
    assert helpful > 0.15 > 0.05 > harmful
    harmful, helpful = shares(1, 2, 9)
    assert helpful > harmful + 0.2


def distance(masks):
    return (np.atleast_2d(masks) != WANTED).mean(axis=1)


def test_it_steers_by_the_error_of_a_subclass():
    class Own(FeatureSelectionProblem):
        def _evaluate(self, X, out, *args, **kwargs):
            out["F"] = np.column_stack([distance(X), X.sum(axis=1)])

    problem = Own(X, y)
    result = minimize(problem, Guided(), ("n_eval", 600), seed=0)
    np.testing.assert_array_equal(result.X[-1], WANTED)
    assert len(problem.scorer.cache) <= 1


def test_it_steers_by_what_it_is_told():
    search = Guided().setup(FeatureSelectionProblem(X, y), termination=("n_eval", 600), seed=0)
    while search.has_next():
        asked = search.ask()
        masks = asked.get("X")
        search.tell(asked.set("F", np.column_stack([distance(masks) - 5, masks.sum(axis=1)])))
    np.testing.assert_array_equal(search.result().X[-1], WANTED)
