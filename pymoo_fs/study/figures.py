"""Figures of a study. Each `plot_` function draws on `ax` and returns it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pymoo_fs.indicators import convergence
from pymoo_fs.plots import plain, size_axis
from pymoo_fs.study.metrics import METRICS
from pymoo_fs.study.results import Run, Study
from pymoo_fs.study.statistics import Ranking

__all__ = [
    "plot_boxes",
    "plot_convergence_bands",
    "plot_critical_difference",
    "plot_median_fronts",
    "problem_figure",
    "ranking_figure",
]

_DASHES = ("-", "--", ":", "-.")
_MARKERS = "osD^vP<X>p"
_MOST_BANDS = 10  # more would hide the lines


def _style(study: Study, algorithm: str) -> dict[str, Any]:
    """An algorithm looks the same in every figure."""
    dash, colour = divmod(study.algorithms.index(algorithm), 10)
    return {
        "color": colormaps["tab10"](colour),
        "linestyle": _DASHES[dash % len(_DASHES)],
        "marker": _MARKERS[colour],
        "markersize": 5,
        "fillstyle": "none",
    }


def _plot_steps(
    study: Study,
    problem: str,
    ax: Axes,
    curve: Callable[[Run], tuple[Any, Any]],
    grid: np.ndarray,
    bands: bool,
) -> None:
    """Draw the median of each algorithm's step curves, and their quartiles as a band."""
    for algorithm, runs in study.runs_on(problem).items():
        # A curve counts as worst before its first step, and infinity cannot be interpolated.
        worst = np.finfo(float).max
        steps = [np.r_[worst, y][np.searchsorted(x, grid, "right")] for x, y in map(curve, runs)]
        quartiles = np.quantile(steps, [0.25, 0.5, 0.75], axis=0)
        low, median, high = np.where(quartiles < worst / 100, quartiles, np.nan)
        style = _style(study, algorithm)
        # Markers show a curve that is one point, or that lies under another.
        corners = np.flatnonzero(np.abs(np.diff(np.nan_to_num(median, nan=-1), prepend=-1)))
        marked = corners[:: 1 + len(corners) // 8].tolist()
        ax.step(grid, median, where="post", markevery=marked, label=plain(algorithm), **style)
        if bands and len(study.algorithms) <= _MOST_BANDS:
            ax.fill_between(grid, low, high, step="post", color=style["color"], alpha=0.13, lw=0)
    ax.grid(alpha=0.25)


def _all_runs(study: Study, problem: str) -> list[Run]:
    return [run for runs in study.runs_on(problem).values() for run in runs]


def plot_median_fronts(study: Study, problem: str, ax: Axes, held_out: bool = False) -> Axes:
    """The median over runs of the error of the search's best subset within each size."""
    runs = _all_runs(study, problem)
    if held_out and not study.cases[problem].protocol.holdout:
        raise ValueError(f"no rows were held out of {problem!r}")

    def curve(run: Run) -> tuple[Any, Any]:
        error, size = np.transpose(run.record["front"])
        return size, run.record["test_errors"] if held_out else error

    sizes = np.unique([size for run in runs for _, size in run.record["front"]])
    _plot_steps(study, problem, ax, curve, sizes, bands=False)
    size_axis(ax, sizes, "Features, at most")
    ax.set_ylabel("Held-out error" if held_out else "Search error")
    return ax


def plot_convergence_bands(study: Study, problem: str, ax: Axes) -> Axes:
    """The best search fitness so far: its median over runs, in a band between the quartiles."""
    last = max((run.record["n_evals"] for run in _all_runs(study, problem)), default=1)

    def curve(run: Run) -> tuple[Any, Any]:
        trace, scale = np.array(run.record["trace"]), np.array(run.record["scale"])
        return convergence(trace, scale, weight=run.case.protocol.fitness_weight)

    # The first few subsets are so poor that they would flatten the rest.
    grid = np.unique(np.linspace(max(1, last / 50), last, 200).round())
    _plot_steps(study, problem, ax, curve, grid, bands=True)
    ax.set(xlabel="Evaluations", ylabel="Best search fitness", xlim=(0, last))
    return ax


def plot_boxes(study: Study, problem: str, ax: Axes, metric: str = "test_error") -> Axes:
    """A box plot of a metric over each algorithm's runs."""
    names, runs = list(study.runs_on(problem)), study.runs[study.runs.problem == problem]
    values = [runs.loc[runs.algorithm == name, metric].dropna() for name in names]
    boxes = ax.boxplot(values, patch_artist=True, medianprops={"color": "black"})["boxes"]
    for box, name in zip(boxes, names, strict=True):
        box.set_facecolor((_style(study, name)["color"], 0.55))
    slant = {"rotation": 90, "size": 6} if len(names) > 16 else {"rotation": 30, "ha": "right"}
    ax.set_xticks(np.arange(len(names)) + 1, list(map(plain, names)), **slant)
    ax.set_ylabel(METRICS[metric].title)
    ax.grid(axis="y", alpha=0.25)
    return ax


def cliques(ranking: Ranking) -> list[tuple[int, int]]:
    """The first and last place of each longest run of algorithms that do not differ."""
    ranks = ranking.ranks.to_numpy()
    ends = np.searchsorted(ranks, ranks + ranking.critical_difference, "right") - 1
    is_new = np.diff(ends, prepend=-1) > 0
    return [(i, int(end)) for i, end in enumerate(ends) if is_new[i] and end > i]


def plot_critical_difference(ranking: Ranking, ax: Axes) -> Axes:
    """Demšar's diagram: mean ranks, with a bar over each group that the test cannot tell apart."""
    ranks, k, bars = ranking.ranks.to_numpy(), len(ranking.ranks), cliques(ranking)
    for level, (first, last) in enumerate(bars, 1):
        ax.plot(ranks[[first, last]], [-0.45 * level] * 2, "k", lw=3.5, solid_capstyle="round")
    top, margin = 0.45 * len(bars) + 0.9, 0.04 * k
    for place, (name, rank) in enumerate(ranking.ranks.items()):
        is_left = place < k / 2
        x, y = (1 - margin, -top - place) if is_left else (k + margin, -top - (k - 1 - place))
        ax.plot([rank, rank, x], [0, y, y], color="#52606d", lw=0.9, clip_on=False, zorder=1)
        text = f"{plain(name)} ({rank:.2f}) " if is_left else f" ({rank:.2f}) {plain(name)}"
        ax.text(x, y, text, ha="right" if is_left else "left", va="center")
    ax.set(xlim=(1 - margin, k + margin), ylim=(-top - k / 2, 0), yticks=[])
    ax.set_xticks(np.arange(1, k + 1, 1 + k // 20))
    ax.xaxis.tick_top()
    ax.xaxis.set_label_position("top")
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    ax.set_xlabel(
        f"Mean rank on {ranking.blocks} {ranking.block_kind}; "
        f"critical difference {ranking.critical_difference:.2f}"
    )
    return ax


def ranking_figure(ranking: Ranking, title: str = "") -> Figure:
    height = 1.4 + 0.12 * len(ranking.ranks) + 0.1 * len(cliques(ranking))
    figure = Figure(figsize=(8, height), layout="constrained")
    plot_critical_difference(ranking, figure.subplots()).set_title(plain(title))
    return figure


def problem_figure(study: Study, problem: str) -> Figure:
    """One problem's fronts, convergence and box plot, with one legend."""
    names = list(study.runs_on(problem))
    figure = Figure(figsize=(10, 6.8 + 0.22 * (len(names) // 6)), layout="constrained")
    (search, second), (progress, spread) = figure.subplots(2, 2)
    plot_median_fronts(study, problem, search).set_title("Median front in the search")
    plot_convergence_bands(study, problem, progress).set_title("Convergence")
    if study.cases[problem].protocol.holdout:
        plot_median_fronts(study, problem, second, held_out=True)
        second.set_title("The same subsets on held-out rows")
        second.sharey(search)
        search.autoscale(axis="y")
        plot_boxes(study, problem, spread, "test_error")
    else:
        plot_boxes(study, problem, second, "hv").set_title("Each run's front")
        plot_boxes(study, problem, spread, "fitness")
    spread.set_title("Each run's chosen subset")
    lines = [Line2D([], [], **_style(study, name)) for name in names]
    figure.legend(
        lines, list(map(plain, names)), loc="outside lower center", ncols=6, frameon=False
    )
    return figure
