"""`pymoo-fs predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from pymoo_fs.cli import console
from pymoo_fs.cli.select_options import with_options

_READING = (
    "transpose",
    "missing",
    "header",
    "skip_rows",
    "separator",
    "decimal",
    "encoding",
    "sheet",
)


@with_options(_READING, defaults={})
def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="What 'select --save' wrote.")],
    file: Annotated[Path, Argument(metavar="FILE", help="A table with the selected columns.")],
    out: Annotated[Path | None, Option(metavar="FILE.csv", help="Else they are printed.")] = None,
    **options: Any,
) -> None:
    """Apply a saved selection to new rows, and give the predictions as CSV."""
    from pymoo_fs.selection.selection import load_selection
    from pymoo_fs.storage.files import check_csv, check_outputs, csv_bytes, write_files

    if out is not None:
        check_outputs("out", [out := out.expanduser()], [model, file])
        check_csv("out", out)
    given = {name: value for name, value in options.items() if value is not None}
    table = load_selection(model).predict(file, **given)
    content = csv_bytes(table)
    if out is not None:
        write_files({out: content})
        console.err.print(console.printable(f"Wrote {len(table):,} prediction(s) to {out}"))
    elif console.out.is_terminal:
        typer.echo("\n".join(map(console.printable, content.decode("utf-8-sig").splitlines())))
    else:
        typer.echo(content, nl=False)
