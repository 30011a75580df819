"""The figures that a study writes: one plot each, titled with its data set and its metric."""

import math
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pymoo_fs.plots import plain
from pymoo_fs.study import figures
from pymoo_fs.study.results import Study
from pymoo_fs.study.statistics import Ranking

_WIDTH, _HEIGHT = 5.5, 3.4  # inches: a journal's page, without shrinking the text
_MOST_SURFACES = 4  # algorithms whose attainment surfaces can share one plot


class Exhibit(NamedTuple):
    """`section` is the report's: ("ranks", metric), ("problem", name) or ("overall", "")."""

    section: tuple[str, str]
    file: str
    description: str
    figure: Figure


def exhibits(study: Study) -> Iterator[Exhibit]:
    for metric, ranking in study.rankings.items():
        title = f"{study.columns[metric].title}: mean ranks"
        yield Exhibit(("ranks", metric), f"ranks-{metric}", title, _diagram(ranking, title))
    yield from _overall(study)
    for number, case in enumerate(study.cases.values(), 1):
        for file, what, figure in _of_problem(study, case.name) if study.runs_on(case.name) else ():
            figure.suptitle(f"{plain(case.name)}: {what}", size="medium")
            file = f"problem-{number}-{_slug(case.name)}-{file}"
            yield Exhibit(("problem", case.name), file, f"{case.name}: {what}", figure)


def _slug(label: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", label)[:60]


def _lowered(study: Study, metric: str) -> str:
    title = study.columns[metric].title
    return title[0].lower() + title[1:]


def _figure(
    draw: Callable[..., Axes], *arguments: object, width: float = _WIDTH, **options: object
) -> Figure:
    """One plot, above its legend."""
    figure = Figure(figsize=(width, _HEIGHT), layout="constrained")
    ax = draw(*arguments, figure.subplots(), **options)
    # Matplotlib would pass over a label that starts with "_", as its own do.
    lines = [
        line for line in ax.lines if not re.match(r"_(child\d+|nolegend_)$", str(line.get_label()))
    ]
    if labels := [str(line.get_label()) for line in lines]:
        columns = min(len(labels), max(1, int(15 * width) // (max(map(len, labels)) + 7)))
        figure.legend(
            lines, labels, loc="outside lower center", ncols=columns, frameon=False, fontsize=8
        )
        figure.set_figheight(_HEIGHT + 0.17 * math.ceil(len(labels) / columns))
    return figure


def _diagram(ranking: Ranking, title: str) -> Figure:
    height = 1.4 + 0.12 * len(ranking.ranks) + 0.1 * len(figures.cliques(ranking))
    width = max(8, 5 + 0.17 * max(map(len, ranking.ranks.index)))
    figure = Figure(figsize=(width, height), layout="constrained")
    figures.plot_critical_difference(ranking, figure.subplots()).set_title(title)
    return figure


def _overall(study: Study) -> Iterator[Exhibit]:
    quality = [
        m for m in ("test_accuracy", "accuracy", "test_error", "error") if m in study.metrics
    ]
    width = min(max(_WIDTH, 0.035 * len(study.cases) * len(study.algorithms)), 2 * _WIDTH)
    for metric in [*quality[:1], "size"] if quality else ():
        figure = _figure(figures.plot_across, study, width=width, metric=metric)
        figure.suptitle(
            title := f"{study.columns[metric].title}: mean on each data set", size="medium"
        )
        yield Exhibit(("overall", ""), f"across-{metric}", title, figure)
    grids = dict.fromkeys((v.family, name) for v in study.variants for name in v.point)
    for number, (family, name) in enumerate(grids, 1):
        for metric in filter(study.metrics.__contains__, dict.fromkeys([study.headline, "hv"])):
            figure = _figure(figures.plot_sensitivity, study, name, metric=metric, algorithm=family)
            what = f"mean {_lowered(study, metric)} by {name}"
            figure.suptitle(f"{plain(family)}: {plain(what)}", size="medium")
            file = f"sensitivity-{number}-{_slug(family)}-{_slug(name)}-{metric}"
            yield Exhibit(("overall", ""), file, f"{family}: {what}", figure)


def _of_problem(study: Study, problem: str) -> Iterator[tuple[str, str, Figure]]:
    """The end of each figure's file name and of its title, and the figure."""
    case = study.cases[problem]
    for held_out in dict.fromkeys([False, case.holds_out]) if case.features else ():
        metric = "test_error" if held_out else "error"
        figure = _figure(figures.plot_median_fronts, study, problem, held_out=held_out)
        yield f"fronts-{metric}", f"median fronts, {_lowered(study, metric)}", figure
        what = f"quartile attainment surfaces, {_lowered(study, metric)}"
        yield f"attainment-{metric}", what, _surfaces(study, problem, held_out)
    for metric in ("fitness", "hv", "igd") if case.features else ["value"]:
        figure = _figure(figures.plot_convergence_bands, study, problem, metric=metric)
        yield f"convergence-{metric}", f"median {_lowered(study, metric)} so far", figure
    spreads = ("test_error", "test_hv") if case.holds_out else ("fitness", "hv")
    for metric in spreads if case.features else ["value"]:
        figure = _figure(figures.plot_boxes, study, problem, metric=metric)
        yield f"boxes-{metric}", f"{_lowered(study, metric)} over runs", figure


def _surfaces(study: Study, problem: str, held_out: bool) -> Figure:
    """Many algorithms get a small plot each, on shared axes."""
    names = [name for name in study.algorithms if name in study.runs_on(problem)]
    if len(names) <= _MOST_SURFACES:
        return _figure(figures.plot_attainment, study, problem, held_out=held_out)
    columns = 3 if len(names) < 10 else 4
    rows = math.ceil(len(names) / columns)
    figure = Figure(figsize=(_WIDTH, 0.8 + 1.15 * rows), layout="constrained")
    axes = figure.subplots(rows, columns, sharex=True, sharey=True).ravel()
    for ax, name in zip(axes, names, strict=False):
        figures.plot_attainment(study, problem, ax, held_out, [name])
        figure.supxlabel(ax.get_xlabel(), size="medium")
        figure.supylabel(ax.get_ylabel(), size="medium")
        ax.set_title(plain(name), size=min(8, 160 / len(name)))
        ax.set(xlabel="", ylabel="")
        ax.tick_params(labelsize=7)
    for place in range(len(names), len(axes)):
        axes[place].remove()
        axes[place - columns].tick_params(labelbottom=True)
    return figure
