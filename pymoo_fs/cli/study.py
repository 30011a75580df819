"""`pymoo-fs study`."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from pymoo_fs.cli import console
from pymoo_fs.messages import FailedRunsNotice

if TYPE_CHECKING:
    from pymoo_fs.study import Study


def study(
    problems: Annotated[
        str, Option(help="Names of data sets, data files and TOML suites, separated by commas.")
    ],
    algorithms: Annotated[
        str, Option(help="Names and TOML line-ups. The first is tested against the others.")
    ],
    out: Annotated[Path, Option(help="The folder for results. Runs in it are not repeated.")],
    runs: Annotated[
        int | None, Option(min=1, help="Runs of each algorithm on each set [suite's, or 10].")
    ] = None,
    evals: Annotated[
        int | None, Option(min=1, help="Subsets that a run scores [suite's budget, or 2000].")
    ] = None,
    holdout: Annotated[
        float | None, Option(help="The share of rows or groups to hold out [suite's, or 0.3].")
    ] = None,
    target: Annotated[str | None, Option(help="In data files, the column to predict.")] = None,
    groups: Annotated[str | None, Option(help="In data files, the column of subjects.")] = None,
    drop: Annotated[list[str] | None, Option(help="In data files, a column to leave out.")] = None,
    jobs: Annotated[int, Option(help="Local processes; -1 is one for each core.")] = 1,
    scheduler: Annotated[str | None, Option(help="The address of a Dask scheduler.")] = None,
) -> None:
    """Compare algorithms on data sets, with tables, statistics and a report."""
    from pymoo_fs.study import run_study

    options = {"holdout": holdout, "target": target, "groups": groups, "drop": drop or None}
    settings: dict = {name: value for name, value in options.items() if value is not None}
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
                jobs=jobs,
                scheduler=scheduler,
                out=out,
                progress=show,
                **settings,
            )
    finally:
        if bar.live.is_started:
            bar.stop()
    _print(results)
    console.out.print(
        f"{len(results.runs)} runs, {results.reused} of them from the store. "
        f"The report is {out / 'report.html'}",
        soft_wrap=True,
    )
    if len(results.failures):
        for (problem, algorithm, cause), seeds in results.failures.groupby(
            ["problem", "algorithm", "cause"], sort=False
        ).seed:
            line = f"Failed: {algorithm} on {problem}, seeds {seeds.tolist()}: {cause}"
            console.err.print(console.printable(line))
        raise typer.Exit(1)


def _print(results: "Study") -> None:
    from pymoo_fs.study.output import overview
    from pymoo_fs.study.tables import as_text

    for problem in filter(results.runs_on, results.cases):
        (header, *rows), _ = as_text(overview(results, problem).iloc[:, :6])
        console.out.print(f"{console.printable(problem)}: means over runs")
        console.out.print(console.table(header, rows, right=range(1, len(header))), "")
    for notice in results.notices:
        console.note(notice)
