"""The public reader of data files."""

import os
from collections.abc import Iterable
from pathlib import Path

from pymoo_fs.data.assembly import assemble
from pymoo_fs.data.dataset import Dataset
from pymoo_fs.data.files import read_file, uncompressed
from pymoo_fs.data.roles import Roles, default_target
from pymoo_fs.data.source import NameOrPosition, Options

Several = NameOrPosition | Iterable[NameOrPosition]


def read_table(
    path: str | os.PathLike[str],
    *,
    target: NameOrPosition | None = None,
    groups: NameOrPosition | None = None,
    drop: Several = (),
    keep: Several = (),
    require: Several = (),
    categorical: Several = (),
    missing: str | Iterable[str] = (),
    header: bool | None = None,
    skip_rows: int = 0,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: NameOrPosition | None = None,
) -> Dataset:
    """Read a training table from delimited text, a workbook, Parquet, ARFF or a MAT file.

    A column is given by its name in any letter case, its position from 1, "first" or "last".
    Counters, identifiers, free text, dates, and empty or constant columns are left out, and so
    are rows without a target; the result lists them. The options from `categorical` on are needed
    only when an error asks for one.

    Args:
        path: The file. Its extension gives the format; any unknown one means delimited text.
        target: The column to predict. By default, the one named "class", "target" or "label",
            else the last attribute of an ARFF file or the Y of a MAT file.
        groups: The column that says which subject each row belongs to.
        drop: Columns to leave out.
        keep: Columns to use although they would be left out.
        require: Columns to keep, and to name in the result's `required` for `must_include`.
        categorical: Columns whose cells are categories as written, even numbers and "NA".
        missing: Further cell contents that mean missing, such as "-999".
        header: Whether the table's first row names the columns.
        skip_rows: How many rows at the top of the file to pass over.
        separator: The character between cells, or "tab" or "space".
        decimal: The decimal mark, "." or ",".
        encoding: The text encoding, if it is not Unicode or Windows-1252.
        sheet: The name, or position from 1, of a workbook's sheet.

    Raises:
        DataError: If the file cannot be read, is ambiguous or does not fit the options.
    """
    path = Path(path).expanduser()
    drop, keep, require, categorical = map(_several, (drop, keep, require, categorical))
    markers = tuple(str(marker).strip() for marker in _several(missing))
    named = (target, groups, *drop, *keep, *require, *categorical)
    mentioned = tuple(column.strip() for column in named if isinstance(column, str))
    options = Options(header, skip_rows, separator, decimal, encoding, sheet, markers, mentioned)

    source = read_file(path, options)
    required = {source.find(column, "--require") for column in require}
    roles = Roles(
        target=default_target(source) if target is None else source.find(target, "--target"),
        groups=None if groups is None else source.find(groups, "--groups"),
        drop={source.find(column, "--drop") for column in drop},
        keep={source.find(column, "--keep") for column in keep} | required,
        require=required,
        categorical={source.find(column, "--categorical") for column in categorical},
    )
    roles.check(source.names)
    return assemble(uncompressed(path).stem, source, roles, options)


def _several(columns: Several) -> list[NameOrPosition]:
    return [columns] if isinstance(columns, str | int) else list(columns)
