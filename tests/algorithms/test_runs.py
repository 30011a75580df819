"""Whole runs: known answers, default budgets, switches and pymoo's options."""

import itertools

import numpy as np
import pytest
from pymoo.core.termination import TerminateIfAny
from pymoo.optimize import minimize
from pymoo.termination import get_termination
from sklearn.datasets import load_breast_cancer, load_wine

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import GWOSRS, IBBO, MHGS, NCOBLMOFSA, Phase, Search, get_algorithm
from pymoo_fs.algorithms.baselines.exhaustive import nth_subsets


@pytest.fixture(scope="module")
def wine():
    return FeatureSelectionProblem(*load_wine(return_X_y=True))


@pytest.mark.parametrize("data", ["exactly", "m_of_n"])
def test_the_known_answer_is_found(paper_data, data):
    problem = FeatureSelectionProblem(*paper_data(data))
    for name in ("v-bmsgo", "mhgs", "ncobl-mofsa", "nsga2"):
        best = minimize(problem, get_algorithm(name), ("n_eval", 3000), seed=1).best
        assert problem.feature_names[best.mask].tolist() == ["f1", "f3", "f5", "f7", "f9", "f11"]


def test_exhaustive_lists_each_allowed_subset_once():
    X, y = load_wine(return_X_y=True)
    space = FeatureSelectionProblem(X[:, :7], y, must_include=[3], max_features=5).space
    masks = np.concatenate([nth_subsets(space, start, start + 10) for start in range(0, 70, 10)])
    allowed = [m for m in itertools.product([False, True], repeat=7) if m[3] and sum(m) <= 5]
    assert sorted(map(tuple, masks.tolist())) == allowed
    assert space.count() == len(allowed)


def test_exhaustive_refuses_a_wide_table():
    with pytest.raises(ValueError, match="set max_features"):
        minimize(
            FeatureSelectionProblem(*load_breast_cancer(return_X_y=True)),
            get_algorithm("exhaustive"),
        )


@pytest.mark.parametrize(
    ("name", "evaluations"), [("v-bmsgo", 500), ("ibbo", 2020), ("mofsa", 5050), ("random", 2000)]
)
def test_default_budgets_are_the_papers(wine, name, evaluations):
    assert minimize(wine, get_algorithm(name), seed=1).algorithm.evaluator.n_eval == evaluations


@pytest.mark.parametrize(
    ("termination", "expected"),
    [
        (("n_gen", 5), [0, 0.25, 0.5, 0.75, 1]),
        (("n_eval", 80), [0, 0.25, 0.5, 0.75]),
        (
            TerminateIfAny(get_termination("n_gen", 900), get_termination("n_eval", 50)),
            [0, 0.4, 0.8],
        ),
    ],
)
def test_schedules_follow_the_hard_limit(wine, termination, expected):
    seen = []
    minimize(
        wine, IBBO(), termination, seed=1, callback=lambda search: seen.append(search.progress)
    )
    assert seen == pytest.approx(expected)


def test_every_switch_changes_the_search():
    problem = FeatureSelectionProblem(*load_breast_cancer(return_X_y=True))
    searches = [
        *(GWOSRS(transfer=name) for name in ("S1", "S2", "V1", "U")),
        *(GWOSRS(mixing=name) for name in ("traditional", "adaptive", "roulette")),
        *(
            GWOSRS(repulsion="elite"),
            GWOSRS(repulsion="none"),
            GWOSRS(a=1.5),
            GWOSRS(time_varying=False),
        ),
        *(
            MHGS(),
            MHGS(production=False),
            MHGS(local_escape=False),
            MHGS(foraging="original", l=0.5),
        ),
        *(NCOBLMOFSA(pop_size=10), NCOBLMOFSA(pop_size=10, n_neighbors=3)),
    ]
    results = [minimize(problem, search, ("n_gen", 8), seed=1) for search in searches]
    assert len({r.trace.tobytes() + r.pop.get("X").tobytes() for r in results}) == len(searches)


def test_patience_and_terminate_stop_at_once(wine):
    result = minimize(wine, IBBO(patience=3), seed=1)
    last_change = (result.trace[-1, 0] - 1) // 20 + 1
    assert result.algorithm.evaluator.n_eval == 20 * (last_change + 3)
    result = minimize(wine, IBBO(), seed=1, callback=lambda search: search.termination.terminate())
    assert result.algorithm.evaluator.n_eval == 20


def test_history_and_verbose(wine, capsys):
    result = minimize(wine, MHGS(), ("n_gen", 3), seed=1, save_history=True, verbose=True)
    assert [entry.n_gen for entry in result.history] == [1, 2, 3]
    assert result.history[0].problem.scorer is wine.scorer
    np.testing.assert_array_equal(
        wine.evaluate(result.history[0].pop.get("X")), result.history[0].pop.get("F")
    )
    lines = capsys.readouterr().out.splitlines()
    assert "search error" in lines[1]
    assert float(lines[-1].split("|")[-1]) == pytest.approx(result.best.fitness, rel=1e-5)


def test_tell_refuses_what_was_not_asked(wine):
    search = IBBO().setup(wine, seed=1)
    asked = search.ask()
    np.testing.assert_array_equal(asked.get("X"), search.ask().get("X"))
    with pytest.raises(ValueError, match="evaluated"):
        search.tell(infills=asked)
    with pytest.raises(ValueError, match="latest ask"):
        search.tell(infills=asked[:5])


def test_unknown_name_suggests_one():
    with pytest.raises(ValueError, match="did you mean 'gwo-srs'"):
        get_algorithm("gwosrs")


def test_moves_that_give_no_positions_are_reported():
    class Faulty(Search):
        move: object

        def phases(self):
            return [Phase(self.move, self.replace)]

    X = np.random.default_rng(0).random((30, 4))
    problem = FeatureSelectionProblem(X, X[:, 0] > 0.5)
    with pytest.warns(UserWarning, match="Faulty proposed positions that are NaN"):
        minimize(problem, Faulty(move=lambda: np.full((20, 4), np.nan)), ("n_eval", 40))
    with pytest.raises(TypeError, match="returned None"):
        minimize(problem, Faulty(move=lambda: None), ("n_eval", 40))
