"""The `pymoo-fs` command. A command imports the numerical stack only when it runs."""

import gc
import sys

import typer

from pymoo_fs.cli import demo, listings, predict, select, study
from pymoo_fs.cli.console import friendly

app = typer.Typer(
    help="Fast, honest wrapper feature selection.",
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


def main() -> None:
    # Imports make a million objects, and looking for cycles in them would take a second in all.
    gc.set_threshold(50_000)
    try:
        app()
    finally:
        gc.freeze()
        if crew := sys.modules.get("pymoo_fs.selection.crew"):
            crew.dismiss()  # or the exit would wait for any that is still starting
