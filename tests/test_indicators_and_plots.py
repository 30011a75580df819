import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize
from pymoo.problems.single import Sphere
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


def test_convergence_of_pymoos_own_algorithms():
    operators = {"crossover": UniformCrossover(), "mutation": BitflipMutation()}
    nsga2 = NSGA2(20, sampling=BinaryRandomSampling(), **operators)
    stock = minimize(PROBLEM, nsga2, ("n_gen", 4), seed=1, save_history=True)
    curve = dict(plot_convergence(stock, "hv", Figure().subplots()).lines[0].get_xydata())
    first, last = (curve[state.evaluator.n_eval] for state in stock.history[::3])
    assert first == pytest.approx(hypervolume(stock.history[0].opt.get("F"), PROBLEM))
    assert last == pytest.approx(hypervolume(stock.F, PROBLEM)) and last > first
    assert plot_convergence(stock, "igd", Figure().subplots()).lines[0].get_ydata()[-1] == 0

    real = minimize(Sphere(), DE(10), ("n_gen", 5), seed=1, save_history=True)
    ax = plot_convergence(real, ax=Figure().subplots())
    assert ax.lines[0].get_xydata()[-1].tolist() == [50, real.F[0]]
    with pytest.raises(ValueError, match="save_history=True"):
        plot_convergence(minimize(Sphere(), DE(10), ("n_gen", 2), seed=1), ax=ax)
