"""`pymoo-fs select`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.progress import TaskID
from typer import Argument, Option

from pymoo_fs.cli import console
from pymoo_fs.cli.select_options import OPTIONS, with_options
from pymoo_fs.selection.settings import Settings

if TYPE_CHECKING:
    from pymoo_fs.selection.selection import Selection


@with_options(OPTIONS)
def select(
    file: Annotated[
        Path, Argument(metavar="FILE", help="CSV or other text, Excel, Parquet, ARFF or MAT.")
    ],
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write report.html, front.csv and result.json here."),
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Save the model for 'pymoo-fs predict'.")
    ] = None,
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Write the held-out predictions as CSV.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    **options: Any,
) -> None:
    """Find a short list of columns that predict a target, and test it on unseen rows.

    COL is a name, a position from 1, 'first' or 'last'; 'name:2' is never a position. Repeat an
    option for several columns.
    """
    started, settings = time.monotonic(), Settings(**options)
    if settings.max_time is not None and not 0 < settings.max_time < 1e9:
        raise typer.BadParameter("give a number of seconds above 0.", param_hint="--max-time")

    from pymoo_fs.selection import crew

    if settings.assess and settings.max_time is None and settings.algorithm == "guided":
        crew.call(settings.jobs or -1, settings.folds)  # they import while this process does

    from pymoo_fs.cli.select_screen import show
    from pymoo_fs.selection.from_table import Job
    from pymoo_fs.selection.outputs import Outputs

    bar, tasks = console.progress_bar(), dict[str, TaskID]()

    def advance(stage: str, share: float) -> None:
        bar.start()  # not before the options have been checked
        if stage not in tasks:
            tasks[stage] = bar.add_task(stage, total=1)
        bar.update(tasks[stage], completed=share)

    outputs = Outputs(out, save, predictions)
    job = Job(file, settings, outputs, console.note, advance, started)
    try:
        selection = job.run()
    except KeyboardInterrupt:
        console.err.print("Interrupted before there was a result.")
        raise
    finally:
        if bar.live.is_started:
            bar.stop()
    # A full disk must not cost the user the screen, nor a closed pipe the files.
    try:
        if json:
            typer.echo(selection.to_json(), nl=False)
        else:
            show(selection.result)
    finally:
        outputs.write(selection)
    _say_where(selection, out, save)
    if job.interrupts.received:
        raise typer.Exit(128 + job.interrupts.received)  # as a shell reports a signal


def _say_where(selection: "Selection", out: Path | None, save: Path | None) -> None:
    if out is not None:
        console.err.print(console.printable(f"The report is {out / 'report.html'}"))
    if save is not None:
        console.err.print(console.printable(f"The model is {save}"))
        if selection.model.form.holds_rows:
            console.note(
                "The model holds training rows, in the selected columns only; mind who gets it."
            )
