"""The `pymoo-fs` command. A command imports the numerical stack only when it runs."""

import gc
import signal
import sys
from typing import Annotated

import typer

from pymoo_fs import __version__
from pymoo_fs.cli import demo, listings, predict, select, study
from pymoo_fs.cli.console import friendly

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    select.select,
    predict.predict,
    demo.demo,
    study.study,
    listings.algorithms,
    listings.datasets,
):
    app.command()(friendly(command))


def _show_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"pymoo-fs {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Fast, honest wrapper feature selection."""


def main() -> None:
    # Imports make a million objects, and looking for cycles in them would take a second in all.
    gc.set_threshold(50_000)
    signal.signal(signal.SIGTERM, lambda kind, _: sys.exit(128 + kind))  # so that workers end too
    try:
        app()
    finally:
        gc.freeze()
