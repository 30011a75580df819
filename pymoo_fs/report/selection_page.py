"""The report of one selection."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pymoo_fs import plots
from pymoo_fs.messages import counted
from pymoo_fs.report.page import render
from pymoo_fs.selection.assessment import Assessment
from pymoo_fs.selection.profiles import Profile
from pymoo_fs.selection.result import Result
from pymoo_fs.selection.settings import as_option

_MOST_CLASSES = 30  # in a confusion matrix that is still worth drawing
_SPARK_WIDTH, _SPARK_HEIGHT = 140, 34


def selection_page(result: Result) -> str:
    left_out = defaultdict(list)
    for name, reason in result.dropped.items():
        left_out[reason].append(name)
    held = result.assessment
    swing = max((np.ptp(profile.means) for profile in result.profiles), default=0)
    return render(
        "report/templates/selection.html",
        result=result,
        held=held,
        nested=held and (held.internal or held),
        style=result.style,
        split=result.split.spelled(as_option),
        counted=counted,
        curve=_curve(result),
        diagnostics=held and _diagnostics(held),
        sparks={profile.feature: _spark(profile, swing) for profile in result.profiles},
        confusion=None if held is None or held.confusion is None else _confusion(held.confusion),
        left_out=left_out,
        gaps=sorted(result.missing.items(), key=lambda item: -item[1]),
    )


def _curve(result: Result) -> Figure:
    figure, style = Figure(figsize=(9, 3.4), layout="constrained"), result.style
    ax = figure.subplots()
    if result.assessment is None:
        sizes, scores = zip(
            *((row.size, style.value(row.search_error)) for row in result.front), strict=True
        )
        ax.plot(sizes, scores, "o--", color="C1", label="Search (optimistic)")
        ax.plot(
            len(result.selected),
            style.value(result.search_error),
            "D",
            color="C2",
            label="Recommended",
        )
        plots.size_axis(ax, sizes)
        ax.set_ylabel(plots.plain(style.title))
    else:
        plots.plot_errors(result.assessment, ax)
    ax.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
    ax.spines[["top", "right"]].set_visible(False)
    if style.is_percentage:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _diagnostics(held: Assessment) -> Figure | None:
    curves = held.curves
    panels: list[tuple[list[list[float]], Callable[[Assessment, Axes], Axes], str]] = [
        (curves.roc, plots.plot_roc, "ROC"),
        (curves.precision_recall, plots.plot_precision_recall, "Precision and recall"),
        (curves.calibration, plots.plot_calibration, "Calibration"),
        (curves.fit, partial(plots.plot_predicted, rows=False), ""),  # a report holds no rows
    ]
    if not (panels := [panel for panel in panels if panel[0]]):
        return None
    figure = Figure(figsize=(max(3 * len(panels), 3.8), 3), layout="constrained")
    for (_, draw, title), ax in zip(
        panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True
    ):
        draw(held, ax).set_title(title, fontsize=10)
        ax.spines[["top", "right"]].set_visible(False)
    return figure


def _spark(profile: Profile, swing: float) -> list[tuple[float, float]]:
    """A profile's points in a small picture. All share one vertical scale, so that they compare."""
    is_numeric = not isinstance(profile.values[0], str)
    x = np.array(profile.values if is_numeric else range(len(profile.values)), float)
    y = np.array(profile.means) - (max(profile.means) + min(profile.means)) / 2
    x = 4 + (_SPARK_WIDTH - 8) * (x - x[0]) / (np.ptp(x) or 1)
    y = _SPARK_HEIGHT / 2 - (_SPARK_HEIGHT - 8) * y / (swing or 1)
    return list(zip(x.round(1).tolist(), y.round(1).tolist(), strict=True))


def _confusion(table: pd.DataFrame) -> dict[str, Any]:
    """The matrix, if it is small enough to draw, and its largest mistakes."""
    labels, counts = list(map(str, table.index)), table.to_numpy().tolist()
    mistakes = np.array(counts) * ~np.eye(len(labels), dtype=bool)
    order = np.argsort(-mistakes, axis=None, kind="stable")[: min(10, np.count_nonzero(mistakes))]
    pairs = zip(*np.unravel_index(order, mistakes.shape), strict=True)
    return {
        "labels": labels,
        "counts": counts if len(labels) <= _MOST_CLASSES else None,
        "mistakes": [(labels[true], labels[said], counts[true][said]) for true, said in pairs],
    }
