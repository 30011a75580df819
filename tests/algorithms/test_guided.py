"""The parts of the guided search, on cases worked by hand."""

import numpy as np
import pytest
from pymoo.optimize import minimize
from sklearn.datasets import make_classification

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import Guided
from pymoo_fs.algorithms.guided.breeder import Breeder, Brood
from pymoo_fs.algorithms.guided.subsets import Lists, Scored
from pymoo_fs.algorithms.guided.surrogate import optimistic_guess
from pymoo_fs.problems.inputs import Names
from pymoo_fs.problems.space import SubsetSpace

X, y = make_classification(80, 30, random_state=0)
WANTED = np.isin(np.arange(30), [3, 11, 17, 28])


def listed(*subsets):
    return [np.array(subset, np.int32).tobytes() for subset in subsets]


def sets_of(lists, rows):
    return [set(np.frombuffer(features, np.int32).tolist()) for features in lists.split(rows)]


def test_surrogate_by_hand():
    def likeness(jaccard, size_ratio):
        return (1 + (1 - jaccard) / 4) ** -4 + (1 + np.log(size_ratio) ** 2 / 4) ** -4

    between = likeness(1 / 2, 2)
    K = np.array([[2.05, between], [between, 2.05]])
    k = np.array([[2, between], [likeness(0, 2), likeness(1 / 3, 1)]])
    mean = 2 + k @ np.linalg.solve(K, [-1, 1])
    spread = np.sqrt(2 - (k @ np.linalg.inv(K) * k).sum(axis=1))
    known, candidates = Lists.of(listed([0], [0, 1])), Lists.of(listed([0], [5], [9, 1]))
    guess = optimistic_guess(known, np.array([1.0, 3.0]), candidates, np.array([0, 2]))
    np.testing.assert_allclose(guess, mean - spread, rtol=1e-4)


def test_the_children_that_promise_most_are_scored(monkeypatch):
    search = Guided(pop_size=12).setup(FeatureSelectionProblem(X, y), seed=0)
    search.next()
    offered = []

    def guess(known, values, children, rows):
        offered.extend(min(child) % 2 for child in sets_of(children, rows))
        return -100.0 * np.array(offered)

    monkeypatch.setattr("pymoo_fs.algorithms.guided.search.optimistic_guess", guess)
    promising = sum(mask.argmax() % 2 for mask in search.breed())
    assert promising == min(12, sum(offered)) > 0


def breeder_of(**limits):
    space = SubsetSpace(Names(np.empty((0, 40))), **limits)
    return Breeder(space, {"given": np.arange(40)[::-1]}, np.random.default_rng(0))


def brood_of(breeder, parent, tries):
    return breeder.children([Scored(0, 0, 0.4, *listed(parent))], np.array([0]), tries, 0)


@pytest.fixture
def breeder():
    """Adding feature 2 halved the loss, and so did dropping feature 1. A swap credits neither."""
    made, children = breeder_of(), Lists.of(listed([0, 1, 2], [0], [0, 5]))
    growth, changed = np.array([1, -1, 0]), np.array([[2, -1], [1, -1], [1, 5]])
    brood = Brood(np.arange(3), children, np.arange(3), np.full(3, 0.395), growth, changed)
    made.learn(brood, np.array([0.195, 0.195, 0]))
    return made


def test_credit_by_hand(breeder):
    # A gain of 0.2 / 0.4, over one try and one more that shrinks it.
    np.testing.assert_allclose(breeder.credit, [0, -0.25, 0.25, *[0] * 37])


def test_credited_features_are_added_and_kept(breeder):
    def shares(*parent):
        children = sets_of(brood_of(breeder, parent, 500).lists, np.arange(500))
        return [np.mean([feature in child for child in children]) for feature in (1, 2)]

    harmful, helpful = shares(7, 8, 9)
    assert helpful > 0.15 > 0.05 > harmful
    harmful, helpful = shares(1, 2, 9)
    assert helpful > harmful + 0.15


def test_children_keep_the_limits_and_know_how_they_differ():
    parent = {4, 7, 20, 33}
    breeder = breeder_of(must_include=[4], min_features=3, max_features=6)
    brood = brood_of(breeder, sorted(parent), 500)
    children = sets_of(brood.lists, np.arange(500))
    assert [len(child) for child in children] == brood.lists.sizes.tolist()
    assert {len(child) for child in children} == {3, 4, 5, 6}
    assert len(brood.rows) == len(set(map(frozenset, children)))
    for child, growth, changed in zip(children, brood.growth, brood.changed, strict=True):
        assert 4 in child
        assert growth == np.sign(len(child) - 4)
        assert set(changed) - {-1} == (child ^ parent if len(child ^ parent) <= 2 else set())


def test_several_initial_subsets_are_the_whole_start():
    initial = np.eye(30, dtype=bool)[[5, 9]] | WANTED
    search = Guided(initial=initial).setup(FeatureSelectionProblem(X, y), seed=0)
    np.testing.assert_array_equal(search.ask().get("X"), initial)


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
