import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from pymoo_fs.study import Math, figures, run_study
from pymoo_fs.study.gallery import exhibits


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.fixture(scope="module")
def ibbo(small_study):
    return small_study.runs.query("problem == 'wine' and algorithm == 'ibbo'")


@pytest.mark.parametrize("metric", ["fitness", "hv", "igd", "igd_plus"])
def test_convergence_ends_at_the_median_over_runs(small_study, ibbo, metric, ax):
    line = figures.plot_convergence_bands(small_study, "wine", ax, metric).lines[0]
    assert line.get_xydata()[-1].tolist() == pytest.approx([100, ibbo[metric].median()])


@pytest.mark.parametrize("error", ["error", "test_error"])
def test_fronts_end_at_the_quartiles_over_runs(small_study, ibbo, error):
    fronts = [small_study.front("wine", "ibbo", seed)[error] for seed in ibbo.seed]
    left, right = Figure().subplots(2)
    line = figures.plot_median_fronts(small_study, "wine", left, error != "error").lines[0]
    assert line.get_ydata()[-1] == pytest.approx(np.median([front.iloc[-1] for front in fronts]))
    lines = figures.plot_attainment(small_study, "wine", right, error != "error", ["ibbo"]).lines
    median, low, high = (line.get_ydata()[-1] for line in lines)
    assert [low, median, high] == sorted(front.min() for front in fronts)


def test_means_across_data_sets(small_study, ibbo, ax):
    line = figures.plot_across(small_study, ax, "size").lines[0]
    assert line.get_ydata()[1] == pytest.approx(ibbo["size"].mean())


def test_a_grid_and_its_figures(toy, ax):
    grid = {"pop_size": [4, 8, 6], "a": [1, 2]}
    study = run_study({Math("$t_1$"): toy}, {"_$i": "ibbo"}, grid=grid, runs=1, generations=2)
    assert study.algorithms[1] == "_$i (pop_size=4, a=2)"
    assert study.runs.n_evals.tolist() == [12, 12, 24, 24, 18, 18]
    (line,) = figures.plot_sensitivity(study, "pop_size", ax, "hv").lines
    by_size = pd.Series(study.runs.hv.to_numpy().reshape(3, 2).mean(axis=1))
    assert line.get_ydata() == pytest.approx(by_size) and line.get_label() == "$t_1$"
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["4", "8", "6"]

    drawn = {exhibit.file: exhibit.figure for exhibit in exhibits(study)}
    progress = drawn["problem-1-_t_1_-convergence-hv"]
    assert progress.get_suptitle() == "$t_1$: median search hypervolume so far"
    assert progress.legends[0].texts[0].get_text() == r"_\$i (pop_size=4, a=1)"
    assert len(drawn["problem-1-_t_1_-attainment-error"].axes) == 6
