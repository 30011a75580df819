"""The report of one selection."""

from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pymoo_fs.plots import plot_errors, plot_fronts
from pymoo_fs.report import verdict as words
from pymoo_fs.report.page import render
from pymoo_fs.report.verdict import Result

_MOST_CLASSES = 30  # in a confusion matrix that is still worth drawing


def selection_page(result: Result, assessment: Any) -> str:
    """The page for a result and the `Assessment` that it came from, if there is one."""
    left_out = defaultdict(list)
    for name, reason in result["dropped"].items():
        left_out[reason].append(name)
    held = result["assessment"]
    return render(
        "report/templates/selection.html",
        result=result,
        held=held,
        words=words,
        shown=partial(words.figure, scoring=result["scoring"]),
        curve=_curve(result, assessment),
        confusion=_confusion(**held["confusion"]) if held and held["confusion"] else None,
        left_out=left_out,
        gaps=sorted(result["missing"].items(), key=lambda item: -item[1]),
    )


def _curve(result: Result, assessment: Any) -> Figure:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    ax = figure.subplots()
    handles: list[Any]
    if assessment is None:
        plot_fronts(np.array([(row["search_error"], row["size"]) for row in result["front"]]), ax)
        pick = ax.plot(len(result["selected"]), result["search_error"], "D", color="C2")
        handles, labels = [ax.lines[0], *pick], ["Search (optimistic)", "Recommended"]
    else:
        handles, labels = plot_errors(assessment, ax).get_legend_handles_labels()
        labels = ["Always guessing" if label == "Dummy" else label for label in labels]
    ax.legend(handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
    ax.set_ylabel("Error")
    ax.spines[["top", "right"]].set_visible(False)
    if words.is_percentage(result["scoring"]):
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _confusion(labels: list[str], counts: list[list[int]]) -> dict[str, Any]:
    """The matrix, if it is small enough to draw, and its largest mistakes."""
    mistakes = np.array(counts) * ~np.eye(len(labels), dtype=bool)
    order = np.argsort(-mistakes, axis=None, kind="stable")[: min(10, np.count_nonzero(mistakes))]
    pairs = zip(*np.unravel_index(order, mistakes.shape), strict=True)
    return {
        "labels": labels,
        "counts": counts if len(labels) <= _MOST_CLASSES else None,
        "mistakes": [(labels[true], labels[said], counts[true][said]) for true, said in pairs],
    }
