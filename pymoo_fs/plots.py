"""Plots of searches and assessments. Each draws on `ax`, or a new figure, and returns the axes."""

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.mathtext import MathTextParser
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter
from numpy.typing import ArrayLike
from pymoo.core.result import Result

from pymoo_fs.indicators import WEIGHT, convergence, reference_front
from pymoo_fs.messages import visible

if TYPE_CHECKING:
    from pymoo_fs.selection.assessment import Assessment

__all__ = [
    "Math",
    "plot_calibration",
    "plot_convergence",
    "plot_errors",
    "plot_frequencies",
    "plot_fronts",
    "plot_precision_recall",
    "plot_predicted",
    "plot_roc",
]


class Math(str):
    r"""A label whose parts between dollar signs are mathematics: `Math(r"IBBO, $\alpha=2$")`."""

    def __new__(cls, text: str) -> Self:
        try:
            if not text.isprintable() or text.count("$") % 2 or r"\$" in text:
                raise ValueError("it needs printable characters, and bare dollar signs in pairs")
            MathTextParser("path").parse(text)
        except ValueError as cause:
            raise ValueError(f"the label {text!r} is not valid mathematics: {cause}") from cause
        return super().__new__(cls, text)


def plain(text: object) -> str:
    """Text that Matplotlib shows as it is, unless it is `Math`."""
    return str(text) if isinstance(text, Math) else visible(text).replace("$", r"\$")


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # it starts a backend, which a given ax does not need

        _, ax = pyplot.subplots(layout="constrained")
    ax.grid(alpha=0.25)
    return ax


def _named(results: Result | Mapping[str, Result]) -> Mapping[str, Result]:
    if isinstance(results, Mapping):
        return results
    return {type(results.algorithm).__name__ if hasattr(results, "algorithm") else "front": results}


def size_axis(ax: Axes, sizes: ArrayLike, label: str = "Features") -> None:
    """Label the x axis with subset sizes, on a log scale if they span a wide range."""
    sizes = np.asarray(sizes, float)
    if len(sizes) and sizes.min() > 0 and sizes.max() > 40 * sizes.min():
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        ax.xaxis.set_minor_formatter(NullFormatter())
    elif not (sizes % 1).any():
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    ax.set_xlabel(label)


def plot_fronts(results: Result | Mapping[str, Result], ax: Axes | None = None) -> Axes:
    """Search error against size, for one result or a dict of results or `F` arrays by name."""
    ax, results = _axes(ax), _named(results)
    fronts = [reference_front([result]) for result in results.values()]
    style: dict[str, Any] = {"where": "post", "fillstyle": "none", "linewidth": 1.2}
    lines = [
        ax.step(F[:, 1], F[:, 0], marker=marker, label=plain(name), **style)[0]
        for name, F, marker in zip(results, fronts, cycle("osD^vP<X>"))
    ]
    problem: Any = getattr(next(iter(results.values()), None), "problem", None)
    label = "Cost" if hasattr(problem, "space") and problem.space.costs is not None else "Features"
    label += " (share of all)" if getattr(problem, "size_unit", 1) != 1 else ""
    size_axis(ax, [size for F in fronts for size in F[:, 1]], label)
    ax.set_ylabel("Search error")
    ax.legend(lines, [plain(name) for name in results])
    return ax


def _trace(name: object, result: Result) -> np.ndarray:
    """Rows of (evaluations, *objectives). pymoo's history has the optimum of each generation."""
    if result.problem.n_obj > 1 and not hasattr(result.problem, "objective_scale"):
        raise ValueError(f"{name!r} is not of a FeatureSelectionProblem or a single objective")
    if hasattr(result, "trace"):
        return result.trace
    if not result.history:
        raise ValueError(f"{name!r} has no history; give minimize save_history=True")
    rows = np.array([(s.evaluator.n_eval, *f) for s in result.history for f in s.opt.get("F")])
    return rows[np.sort(np.unique(rows[:, 1:], axis=0, return_index=True)[1])]


def plot_convergence(
    results: Result | Mapping[str, Result],
    metric: str = "fitness",
    ax: Axes | None = None,
    weight: float = WEIGHT,
) -> Axes:
    """A metric of the front so far against evaluations, for one result or a dict of them.

    The metric is "fitness", under one `weight` whatever steered each run, or "hv"; or "igd" or
    "igd_plus" from the results' pooled front. pymoo's own algorithms need `save_history=True`.
    """
    ax, results, lines = _axes(ax), _named(results), []
    traces = {name: _trace(name, result) for name, result in results.items()}
    is_real = any(result.problem.n_obj == 1 for result in results.values())
    reference = None if is_real else reference_front([trace[:, 1:] for trace in traces.values()])
    for name, result in results.items():
        evaluations, values = convergence(traces[name], result.problem, metric, weight, reference)
        x, y = np.r_[evaluations, result.algorithm.evaluator.n_eval], np.r_[values, values[-1]]
        lines += ax.step(x, y, where="post", label=plain(name))
    titles = {"hv": "Search hypervolume", "igd": "Search IGD", "igd_plus": "Search IGD+"}
    ax.set_xlabel("Evaluations")
    ax.set_ylabel("Best value" if is_real else titles.get(metric, "Best search fitness"))
    ax.legend(lines, [plain(name) for name in results])
    return ax


def plot_errors(assessment: "Assessment", ax: Axes | None = None) -> Axes:
    """Search error and held-out error against size, beside the baselines of an assessment."""
    assessment = assessment.internal or assessment
    ax, curve, value = _axes(ax), assessment.by_size, np.vectorize(assessment.style.value)
    ax.plot(
        curve["size"], value(curve["search_error"]), "o--", label="Search (optimistic)", color="C1"
    )
    ax.plot(curve["size"], value(curve["held_out_error"]), "o-", label="Held out", color="C0")
    centre, size = value(assessment.error), np.mean(assessment.sizes)
    reach = np.abs(np.sort(value(assessment.interval)) - centre)[:, None]
    style: dict[str, Any] = {"fmt": "D", "color": "C2", "capsize": 4, "zorder": 3}
    ax.errorbar(
        size,
        centre,
        reach if np.isfinite(reach).all() else None,
        label="Selection, held out",
        **style,
    )
    ax.axhline(
        value(assessment.all_features_error), color="0.3", linestyle=":", label="All features"
    )
    ax.axhline(value(assessment.dummy_error), color="C3", linestyle=":", label="No features")
    size_axis(ax, [*curve["size"], round(size)], assessment.size_label)
    title = assessment.style.title
    ax.set_ylabel(plain(title[0].upper() + title[1:]))
    if assessment.style.is_lower_better:
        ax.set_ylim(bottom=0)
    ax.legend()
    return ax


def _curve(
    ax: Axes | None, points: list[list[float]], name: str, style: str, **labels: str
) -> Axes:
    if not points:
        raise ValueError(f"this assessment has no {name}; its task or its model gives none")
    ax = _axes(ax)
    ax.plot(*np.transpose(points)[:2], style, markersize=4)
    ax.set(**labels)
    return ax


def _diagonal(ax: Axes) -> Axes:
    low, high = min(ax.get_xlim()[0], ax.get_ylim()[0]), max(ax.get_xlim()[1], ax.get_ylim()[1])
    ax.plot([low, high], [low, high], ":", color="0.5")
    ax.set(xlim=(low, high), ylim=(low, high))
    return ax


def plot_roc(assessment: "Assessment", ax: Axes | None = None) -> Axes:
    """The ROC curve of the held-out predictions."""
    labels = {"xlabel": "False positive rate", "ylabel": "True positive rate"}
    return _diagonal(_curve(ax, assessment.curves.roc, "ROC curve", "-", **labels))


def plot_precision_recall(assessment: "Assessment", ax: Axes | None = None) -> Axes:
    """Precision against recall for the held-out predictions."""
    points = assessment.curves.precision_recall
    ax = _curve(ax, points, "precision-recall curve", "-", xlabel="Recall", ylabel="Precision")
    ax.set(xlim=(0, 1.02), ylim=(0, 1.02))
    return ax


def plot_calibration(assessment: "Assessment", ax: Axes | None = None) -> Axes:
    """How often the positive class occurs among held-out rows of a similar probability."""
    labels = {"xlabel": "Predicted probability", "ylabel": "Observed share"}
    return _diagonal(_curve(ax, assessment.curves.calibration, "calibration curve", "o-", **labels))


def plot_predicted(assessment: "Assessment", ax: Axes | None = None, rows: bool = True) -> Axes:
    """Actual against predicted values: their mean and 10th to 90th percentile, and the `rows`."""
    ax = _curve(
        ax, assessment.curves.fit, "predicted quantity", "o-", xlabel="Predicted", ylabel="Actual"
    )
    said, _, low, high = np.transpose(assessment.curves.fit)
    ax.fill_between(said, low, high, alpha=0.2, linewidth=0)
    if rows and (table := assessment.predictions) is not None:
        ax.scatter(table["prediction"], table["actual"], 6, "0.4", alpha=0.3, linewidths=0)
    return _diagonal(ax)


def plot_frequencies(assessment: "Assessment", ax: Axes | None = None, top: int = 20) -> Axes:
    """How often each of the `top` features was selected across the folds of an assessment."""
    ax, shares = _axes(ax), assessment.frequencies.sort_values(ascending=False, kind="stable")
    shares = shares[shares > 0].iloc[:top]
    names = [
        plain(name if len(name) <= 36 else f"{name[:22]}…{name[-13:]}") for name in shares.index
    ]
    ax.barh(range(len(shares)), shares, tick_label=names)
    ax.set(xlim=(0, 1), ylim=(len(shares) - 0.4, -0.6), xlabel="Share of folds that selected it")
    ax.grid(False, axis="y")
    return ax
