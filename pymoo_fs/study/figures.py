"""Plots of a study. Each draws on `ax` and returns it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from pymoo_fs.indicators import convergence
from pymoo_fs.plots import Math, plain, size_axis
from pymoo_fs.study.results import Study
from pymoo_fs.study.runs import Run
from pymoo_fs.study.statistics import Ranking

__all__ = [
    "plot_across",
    "plot_attainment",
    "plot_boxes",
    "plot_convergence_bands",
    "plot_critical_difference",
    "plot_median_fronts",
    "plot_sensitivity",
]

Curve = Callable[[Run], tuple[np.ndarray, np.ndarray]]

_DASHES = ("-", "--", ":", "-.")
_MARKERS = "osD^vP<X>p"
_MOST_BANDS = 6  # more would hide the lines


def _style(place: int) -> dict[str, Any]:
    """An algorithm looks the same in every figure."""
    dash, colour = divmod(place, 10)
    return {
        "color": colormaps["tab10"](colour),
        "linestyle": _DASHES[dash % len(_DASHES)],
        "marker": _MARKERS[(colour + 3 * dash) % 10],
        "markersize": 4,
        "fillstyle": "full" if dash % 2 else "none",
    }


def _metric_axis(study: Study, ax: Axes, metric: str, values: ArrayLike) -> None:
    """Label the y axis, on a log scale if the values are sizes or the like of a wide range."""
    values = np.asarray(values, float)
    sizes = abs(values[np.isfinite(values) & (values != 0)])
    if metric in ("value", "size", "cost") and len(sizes) and sizes.max() > 10 * sizes.min():
        if np.nanmin(values) > 0:
            ax.set_yscale("log")
        else:
            ax.set_yscale("symlog", linthresh=max(sizes.min(), 1e-12 * sizes.max()))
    ax.set_ylabel(study.columns[metric].title)
    ax.grid(axis="y", alpha=0.25)


def _name_ticks(ax: Axes, names: Sequence[str]) -> None:
    slant = (
        {"rotation": 90}
        if len(names) > 16
        else {"rotation": 40, "rotation_mode": "anchor", "ha": "right"}
    )
    ax.set_xticks(range(len(names)), list(map(plain, names)), size="small", **slant)


def _quartiles(
    runs: list[Run], curve: Curve, grid: np.ndarray, method: Literal["linear", "inverted_cdf"]
) -> np.ndarray:
    """The three quartiles of some step curves, at the points of a grid."""
    # A curve counts as worst before its first step, and infinity cannot be interpolated.
    worst = np.finfo(float).max
    steps = [np.r_[worst, y][np.searchsorted(x, grid, "right")] for x, y in map(curve, runs)]
    quartiles = np.quantile(np.fmin(steps, worst), [0.25, 0.5, 0.75], axis=0, method=method)
    return np.where(quartiles < worst / 100, quartiles, np.nan)


def _draw(
    study: Study, algorithm: str, ax: Axes, grid: np.ndarray, quartiles: np.ndarray, band: bool
) -> None:
    (low, median, high), place = quartiles, study.algorithms.index(algorithm)
    # Markers show a curve that is one point, or that lies under another.
    corners = np.flatnonzero(np.abs(np.diff(np.nan_to_num(median, nan=-1), prepend=-1)))
    marked, label = corners[:: 1 + len(corners) // 8].tolist(), plain(study.algorithms[place])
    (line,) = ax.step(
        grid, median, where="post", markevery=marked, label=label, lw=1.1, **_style(place)
    )
    if band:
        ax.fill_between(grid, low, high, step="post", color=line.get_color(), alpha=0.15, lw=0)
    ax.grid(alpha=0.25)


def _all_runs(study: Study, problem: str) -> list[Run]:
    return [run for runs in study.runs_on(problem).values() for run in runs]


def _front_axes(study: Study, problem: str, ax: Axes, held_out: bool) -> np.ndarray:
    """Label the axes of fronts, and give the sizes that occur."""
    runs, case = _all_runs(study, problem), study.cases[problem]
    if not case.features:
        raise ValueError(f"{problem!r} is a test function, and has no fronts")
    if held_out and not case.holds_out:
        raise ValueError(f"no rows were held out of {problem!r}")
    sizes = np.unique([size for run in runs for _, size in run.record["front"]])
    size_axis(ax, sizes, f"{'Cost' if case.has_costs else 'Features'}, at most")
    ax.set_ylabel("Held-out error" if held_out else "Search error")
    return sizes


def _front(run: Run, held_out: bool, is_best_so_far: bool) -> tuple[np.ndarray, np.ndarray]:
    error, size = run.objectives(held_out).T
    return size, np.minimum.accumulate(error) if is_best_so_far else error


def plot_median_fronts(study: Study, problem: str, ax: Axes, held_out: bool = False) -> Axes:
    """The median over runs of the error of the search's best subset within each size."""
    sizes = _front_axes(study, problem, ax, held_out)
    curve = partial(_front, held_out=held_out, is_best_so_far=False)
    for algorithm, runs in study.runs_on(problem).items():
        _draw(study, algorithm, ax, sizes, _quartiles(runs, curve, sizes, "linear"), band=False)
    return ax


def plot_attainment(
    study: Study,
    problem: str,
    ax: Axes,
    held_out: bool = False,
    algorithms: Sequence[str] | None = None,
) -> Axes:
    """The lowest errors within each size that a quarter, half and three quarters of runs reach.

    These are the attainment surfaces of Fonseca and Fleming (1996): a line between two thin ones.
    """
    sizes, found = _front_axes(study, problem, ax, held_out), study.runs_on(problem)
    curve = partial(_front, held_out=held_out, is_best_so_far=True)
    for algorithm in found if algorithms is None else algorithms:
        if algorithm not in found:
            raise ValueError(f"no run of {algorithm!r} on {problem!r} finished")
        quartiles = _quartiles(found[algorithm], curve, sizes, "inverted_cdf")
        _draw(study, algorithm, ax, sizes, quartiles, band=True)
        ax.step(sizes, quartiles[::2].T, where="post", color=ax.lines[-1].get_color(), lw=0.4)
    return ax


def plot_convergence_bands(study: Study, problem: str, ax: Axes, metric: str = "fitness") -> Axes:
    """A search metric so far: its median over runs, in a band between the quartiles.

    The metric is "fitness", "hv", "igd" or "igd_plus". A test function has only its value.
    """
    last = max((run.record["n_evals"] for run in _all_runs(study, problem)), default=1)
    if not study.cases[problem].features and metric not in ("fitness", "value"):
        raise ValueError(f"{problem!r} is a test function, and has no {metric!r}")
    metric = metric if study.cases[problem].features else "value"

    def curve(run: Run) -> tuple[np.ndarray, np.ndarray]:
        trace, scale = np.array(run.record["trace"]), np.array(run.record["scale"])
        kind, reference = metric.replace("value", "fitness"), study.references(run).get(False)
        return convergence(trace, scale, kind, run.case.weight, reference)

    # The first few subsets are so poor that they would flatten the rest.
    grid, drawn = np.unique(np.linspace(max(1, last / 50), last, 200).round()), []
    for algorithm, runs in study.runs_on(problem).items():
        drawn.append(_quartiles(runs, curve, grid, "linear"))
        _draw(study, algorithm, ax, grid, drawn[-1], band=len(study.algorithms) <= _MOST_BANDS)
    _metric_axis(study, ax, metric, drawn)
    ax.set(xlabel="Evaluations", xlim=(0, last))
    return ax


def plot_boxes(study: Study, problem: str, ax: Axes, metric: str | None = None) -> Axes:
    """A box plot of a metric over each algorithm's runs."""
    metric, runs = study.checked(metric), study.runs[study.runs.problem == problem]
    names = [name for name in study.algorithms if name in study.runs_on(problem)]
    values = [runs.loc[runs.algorithm == name, metric].dropna() for name in names]
    options: dict[str, Any] = {"medianprops": {"color": "black"}, "flierprops": {"markersize": 3}}
    boxes = ax.boxplot(values, positions=range(len(names)), patch_artist=True, **options)["boxes"]
    for box, name in zip(boxes, names, strict=True):
        box.set_facecolor((_style(study.algorithms.index(name))["color"], 0.55))
    _name_ticks(ax, names)
    _metric_axis(study, ax, metric, runs[metric])
    return ax


def _means(study: Study, metric: str) -> pd.DataFrame:
    """[problem, algorithm], under the labels themselves, which may be mathematics."""
    means = study.summary(metric).xs("mean", level="statistic")
    return means.set_axis(pd.Index([study.cases[name].name for name in means.index], dtype=object))


def plot_across(study: Study, ax: Axes, metric: str | None = None) -> Axes:
    """Each algorithm's mean on each problem."""
    means = _means(study, metric := study.checked(metric))
    places, count = np.arange(len(means)), len(study.algorithms)
    for place, name in enumerate(study.algorithms):
        x = places + 0.8 * ((place + 0.5) / count - 0.5)
        ax.plot(x, means[name], label=plain(name), **_style(place))[0].set_linestyle("")
    for place in places[1::2]:
        ax.axvspan(place - 0.5, place + 0.5, color="0.94", lw=0, zorder=0)
    ax.set_xlim(-0.5, len(means) - 0.5)
    _name_ticks(ax, list(means.index))
    _metric_axis(study, ax, metric, means)
    return ax


def plot_sensitivity(
    study: Study, parameter: str, ax: Axes, metric: str | None = None, algorithm: str | None = None
) -> Axes:
    """Each problem's mean at each value of a parameter of a grid, over the grid's other ones.

    `algorithm` is the label that the grid was given under, if several have that parameter.
    """
    means = _means(study, metric := study.checked(metric))
    varied = [v for v in study.variants if parameter in v.point and algorithm in (None, v.family)]
    if len({variant.family for variant in varied}) != 1:
        raise ValueError(f"exactly one algorithm must have a grid of {parameter!r}; name it")
    values = {variant.label: variant.point[parameter] for variant in varied}
    by_value = means[list(values)].T.groupby(values, sort=False).mean()
    for place, problem in enumerate(means.index):
        ax.plot(
            range(len(by_value)), by_value.iloc[:, place], label=plain(problem), **_style(place)
        )
    ax.set_xticks(range(len(by_value)), list(map(plain, by_value.index)))
    ax.set_xlabel(plain(parameter))
    _metric_axis(study, ax, metric, by_value)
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
        is_left, name = place < k / 2, Math(name) if name in ranking.math else name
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
