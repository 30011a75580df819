"""The terminal: results on standard output, progress and messages on standard error."""

import functools
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table

from pymoo_fs.messages import ParameterError, visible
from pymoo_fs.selection.settings import as_option

# Users' names and labels are printed as they are, never as markup.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def printable(text: object) -> str:
    """Spell out control characters, which a terminal would obey, and what it cannot encode."""
    return visible(text).encode(out.encoding, "backslashreplace").decode(out.encoding)


def note(message: object) -> None:
    err.print(printable(f"Note: {message}"))


def table(
    header: Iterable[str], rows: Iterable[Iterable[object]], right: Iterable[int] = ()
) -> Table:
    """A plain table; the columns numbered in `right` are aligned for numbers."""
    made = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for number, name in enumerate(header):
        made.add_column(name, justify="right" if number in right else "left", overflow="fold")
    for row in rows:
        made.add_row(*map(str, row))
    return made


def progress_bar() -> Progress:
    text = TextColumn("{task.description}", markup=False)
    return Progress(text, BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), console=err)


def friendly(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's warnings into notes, and its errors into a message and exit status 1."""

    @functools.wraps(command)
    def run(*args: Any, **kwargs: Any) -> None:
        shown = set()

        def note_once(message: Warning | str, *_: Any, **__: Any) -> None:
            if str(message) not in shown:
                shown.add(str(message))
                note(message)

        try:
            with warnings.catch_warnings():
                warnings.showwarning = note_once
                command(*args, **kwargs)
        except (ValueError, OSError, ImportError, MemoryError) as cause:
            if isinstance(cause, ParameterError):
                cause.spelling = as_option
            lines = f"Error: {str(cause) or type(cause).__name__}".split("\n")
            err.print(*map(printable, lines), sep="\n")
            raise typer.Exit(1) from cause

    return run
