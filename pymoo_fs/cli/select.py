"""`pymoo-fs select`."""

import inspect
import time
from typing import TYPE_CHECKING, Any

import typer

from pymoo_fs.cli import console
from pymoo_fs.cli.select_options import SelectOptions

if TYPE_CHECKING:
    from pymoo_fs.data import Dataset

INTERRUPTED = 130  # as a shell reports Ctrl-C


def select(**given: Any) -> None:
    """Find a short list of columns that predict a target, and test it on unseen rows.

    COL is a name, a position from 1, 'first' or 'last'. Repeat an option for several columns.
    """
    started, options = time.monotonic(), SelectOptions(**given)
    if options.max_time is not None and not 0 < options.max_time < 1e9:
        raise typer.BadParameter("give a number of seconds above 0.", param_hint="--max-time")

    from pymoo_fs.report.selection_files import as_json, check_folder, write_results

    if options.out is not None:
        check_folder(options.out, options.file)
    data = _read(options)
    for notice in data.notices:
        console.note(notice)

    from pymoo_fs.cli.select_result import describe_file, summarise
    from pymoo_fs.cli.select_run import Run
    from pymoo_fs.cli.select_screen import show

    file = describe_file(options.file)
    run = Run(data, options, started)
    run.carry_out()
    result = summarise(run, file)
    try:
        if options.out is not None:
            write_results(options.out, result, run.assessment)
    finally:  # a full disk must not cost the user the result
        if options.json:
            typer.echo(as_json(result), nl=False)
        else:
            show(result)
    if options.out is not None:
        console.err.print(console.printable(f"The report is {options.out / 'report.html'}"))
    if run.brake.is_pressed:
        raise typer.Exit(INTERRUPTED)


# Typer builds a command's options from its signature.
select.__signature__ = inspect.signature(SelectOptions)  # type: ignore[attr-defined]
select.__annotations__ = SelectOptions.__annotations__


def _read(options: SelectOptions) -> "Dataset":
    from pymoo_fs.data import read_table

    known = inspect.signature(read_table).parameters
    given = {name: v for name, v in options.settings().items() if name in known and v is not None}
    return read_table(options.file, **given)
