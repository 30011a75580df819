import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from pymoo.optimize import minimize
from sklearn.datasets import load_diabetes, load_wine

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import get_algorithm
from pymoo_fs.indicators import hypervolume, igd, igd_plus, reference_front
from pymoo_fs.plots import plot_convergence, plot_fronts

X, y = load_wine(return_X_y=True)
PROBLEM = FeatureSelectionProblem(X[:, :10], y)
FRONT = np.array([[0.4, 1], [0.2, 3], [0.1, 6]])


def test_hypervolume_by_hand():
    area = 0.6 * 0.2 + 0.8 * 0.3 + 0.9 * 0.4
    assert hypervolume(FRONT, PROBLEM) == pytest.approx(area)
    assert hypervolume([*FRONT[::-1], FRONT[0], [2, 11]], PROBLEM) == pytest.approx(area)
    assert hypervolume(None, PROBLEM) == 0


def test_an_unbounded_loss_is_relative_to_the_dummy():
    X, y = load_diabetes(return_X_y=True)
    problem = FeatureSelectionProblem(X, y, scoring="neg_mean_squared_error", costs=[2] * 10)
    assert hypervolume([[y.var() / 2, 5]], problem) == pytest.approx(0.5 * 0.75, rel=0.01)


def test_distances_by_hand():
    reference = [[0.1, 2], [0.1, 2], [0.4, 6]]
    assert igd([[0.4, 2]], reference, PROBLEM) == pytest.approx((0.3 + 0.4) / 2)
    assert igd_plus([[0.4, 2]], reference, PROBLEM) == pytest.approx(0.3 / 2)
    assert igd([], reference, PROBLEM) == np.inf


def test_reference_front_pools():
    other, expected = np.array([[0.2, 2], [0.1, 6], [0.1, 7]]), [[0.4, 1], [0.2, 2], [0.1, 6]]
    for fronts in ([FRONT, other], {"a": FRONT, "b": other}):
        assert reference_front(fronts).tolist() == expected
    assert reference_front(FRONT, other).tolist() == expected


def test_plots_draw_the_runs_and_leave_the_style_alone():
    result = minimize(PROBLEM, get_algorithm("ibbo"), ("n_eval", 200), seed=1)
    style, figure = dict(matplotlib.rcParams), Figure()
    fronts, fitness, volume = figure.subplots(3)
    results = {r"_$\broken$": result}

    assert plot_fronts(results, ax=fronts) is fronts
    np.testing.assert_array_equal(fronts.lines[0].get_xydata(), result.F[:, ::-1])
    assert plot_convergence(results, ax=fitness) is fitness
    best = (0.99 * result.F[:, 0] + 0.001 * result.F[:, 1]).min()
    assert fitness.lines[0].get_xydata()[-1] == pytest.approx([200, best])
    plot_convergence(result, "hv", ax=volume)
    assert volume.lines[0].get_ydata()[-1] == pytest.approx(hypervolume(result.F, PROBLEM))
    figure.draw_without_rendering()
    assert dict(matplotlib.rcParams) == style
