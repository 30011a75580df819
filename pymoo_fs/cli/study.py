"""`pymoo-fs study`."""

import ast
import warnings
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from pymoo_fs.cli import console
from pymoo_fs.cli.select_options import with_options
from pymoo_fs.messages import FailedRunsNotice
from pymoo_fs.selection.settings import READER_OPTIONS

if TYPE_CHECKING:
    from pymoo_fs.study import Study

_AS_IN_SELECT = [
    "task",
    "positive",
    "max_features",
    *(n for n in READER_OPTIONS if n not in ("require", "time")),
]


@with_options(_AS_IN_SELECT, defaults={})
def study(
    problems: Annotated[
        str, Option(help="Names of data sets, data files and TOML suites, separated by commas.")
    ],
    algorithms: Annotated[
        str,
        Option(help="Names, line-ups and FILE.py:CLASS. The first is tested against the others."),
    ],
    out: Annotated[Path, Option(help="The folder for results. Runs in it are not repeated.")],
    runs: Annotated[
        int | None, Option(min=1, help="Runs of each algorithm on each set [suite's, or 10].")
    ] = None,
    evals: Annotated[
        int | None, Option(min=1, help="Subsets that a run scores [suite's budget, or 2000].")
    ] = None,
    generations: Annotated[int | None, Option(min=1, help="A budget in generations.")] = None,
    seed: Annotated[int | None, Option(min=0, help="The first run's seed [suite's, or 1].")] = None,
    holdout: Annotated[
        float | None, Option(help="The share of rows or groups to hold out [suite's, or 0.3].")
    ] = None,
    outer_cv: Annotated[
        str | None, Option(metavar="N|NAME", help="Instead, folds that the runs hold out in turn.")
    ] = None,
    cv: Annotated[
        str | None, Option(metavar="N|NAME", help="The search's folds, share or splitter [5].")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="The model [suite's, or knn].")
    ] = None,
    scoring: Annotated[
        str | None, Option(metavar="NAME", help="The search's scorer [accuracy, or r2].")
    ] = None,
    metric: Annotated[
        list[str] | None, Option(metavar="NAME", help="A further scorer for each run's subset.")
    ] = None,
    cost: Annotated[
        list[str] | None, Option(metavar="COL=COST", help="A column's cost; any other costs 1.")
    ] = None,
    front: Annotated[
        Literal["evaluated", "population"] | None,
        Option(help="Judge a run by all that it evaluated, or by its final population."),
    ] = None,
    grid: Annotated[
        list[str] | None,
        Option(metavar="NAME=A,B", help="Vary a parameter of the first algorithm."),
    ] = None,
    test: Annotated[
        Literal["signed_rank", "rank_sum"], Option(help="The test behind the tables' +, = and -.")
    ] = "signed_rank",
    jobs: Annotated[int, Option(help="Local processes; -1 is one for each core.")] = 1,
    scheduler: Annotated[str | None, Option(help="The address of a Dask scheduler.")] = None,
    **options: Any,
) -> None:
    """Compare algorithms on data sets, with tables, statistics and a report.

    The options from --target on say how to read the data files, as for 'select'.
    """
    from pymoo_fs.study import run_study

    options |= {"generations": generations, "seed": seed, "holdout": holdout, "front": front}
    options |= {"estimator": model, "scoring": scoring, "metrics": metric}
    options |= {"cv": cv and _value(cv), "outer_cv": outer_cv and _value(outer_cv)}
    options["costs"] = cost and {name: _value(text) for name, text in _pairs(cost, "--cost")}
    settings = {name: value for name, value in options.items() if value not in (None, [])}
    varied = {n: list(map(_value, text.split(","))) for n, text in _pairs(grid or [], "--grid")}
    bar = console.progress_bar()
    task = bar.add_task("Runs")

    def show(done: int, total: int) -> None:
        bar.start()  # not before the input has been checked
        bar.update(task, completed=done, total=total, description=f"Runs {done}/{total}")

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FailedRunsNotice)  # they are listed below
            results = run_study(
                problems,
                algorithms,
                runs=runs,
                evals=evals,
                grid=varied,
                test=test,
                jobs=jobs,
                scheduler=scheduler,
                out=out,
                progress=show,
                **settings,
            )
    except KeyboardInterrupt:
        console.note("The finished runs are stored, and the same command does the rest.")
        raise
    finally:
        if bar.live.is_started:
            bar.stop()
    _print(results)
    if len(results.runs):
        console.out.print(
            f"{len(results.runs)} runs, {results.reused} of them from the store. "
            f"The report is {console.printable(out / 'report.html')}",
            soft_wrap=True,
        )
    seeds = defaultdict(list)
    for run in results.failed:
        seeds[f"{run.algorithm} on {run.case.name}", run.record].append(run.seed)
    for (which, failure), listed in seeds.items():
        console.err.print(console.printable(f"Failed: {which}, seeds {listed}: {failure}"))
    if len(results.failures) or results.missing:
        raise typer.Exit(1)


def _value(text: str) -> object:
    """A number, True, False or None; else the text itself."""
    try:
        return ast.literal_eval(text.strip().capitalize())
    except (ValueError, SyntaxError):
        return text.strip()


def _pairs(texts: list[str], option: str) -> list[tuple[str, str]]:
    if not all("=" in text for text in texts):
        raise typer.BadParameter("give a name, '=' and its value.", param_hint=option)
    return [(name, value) for name, _, value in (text.rpartition("=") for text in texts)]


def _print(results: "Study") -> None:
    from pymoo_fs.study.output import overview
    from pymoo_fs.study.tables import as_text

    for problem in filter(results.runs_on, results.cases):
        texts, _ = as_text(overview(results, problem).iloc[:, :6])
        header, *rows = (list(map(console.printable, row)) for row in texts)
        console.out.print(f"{console.printable(problem)}: means over runs")
        console.out.print(console.table(header, rows, right=range(1, len(header))), "")
    for notice in results.notices:
        console.note(notice)
