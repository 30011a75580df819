"""The public reader of data files."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from pymoo_fs.data.binary import read_mat, read_parquet, read_workbook
from pymoo_fs.data.dataset import DataError, Dataset
from pymoo_fs.data.roles import Roles, assemble, default_target
from pymoo_fs.data.table import Column, Options, Table, check_size
from pymoo_fs.data.text import COMPRESSIONS, read_arff, read_delimited

_READERS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    ".arff": read_arff,
    ".mat": read_mat,
}


def read_table(
    path: str | os.PathLike[str],
    *,
    target: Column | None = None,
    groups: Column | None = None,
    drop: Column | Iterable[Column] = (),
    keep: Column | Iterable[Column] = (),
    require: Column | Iterable[Column] = (),
    categorical: Column | Iterable[Column] = (),
    missing: str | Iterable[str] = (),
    header: bool | None = None,
    skip_rows: int = 0,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: Column | None = None,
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
    if decimal not in (None, ".", ","):
        raise DataError("--decimal must be '.' or ','.")
    if skip_rows < 0:
        raise DataError("--skip-rows must be 0 or more.")
    drop, keep, require, categorical = map(_several, (drop, keep, require, categorical))
    markers = tuple(str(marker).strip() for marker in _several(missing))
    named = (target, groups, *drop, *keep, *require, *categorical)
    mentioned = tuple(column.strip() for column in named if isinstance(column, str))
    options = Options(header, skip_rows, separator, decimal, encoding, sheet, markers, mentioned)

    plain = path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path
    _check_file(path)
    table = _READERS.get(plain.suffix.lower(), read_delimited)(path, options)
    if not table.numbers.size:
        raise DataError("The file has no rows of data.")
    _blank_out(table, markers)
    required = {table.find(column, "--require") for column in require}
    roles = Roles(
        target=default_target(table) if target is None else table.find(target, "--target"),
        groups=None if groups is None else table.find(groups, "--groups"),
        drop={table.find(column, "--drop") for column in drop},
        keep={table.find(column, "--keep") for column in keep} | required,
        require=required,
        categorical={table.find(column, "--categorical") for column in categorical},
    )
    _check_one_role_each(table, roles)
    return assemble(plain.stem, table, roles, markers)


def _several(columns: Column | Iterable[Column]) -> list[Column]:
    return [columns] if isinstance(columns, str | int) else list(columns)


def _check_file(path: Path) -> None:
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        raise DataError(f"There is no file {path}.") from None
    except OSError as error:
        raise DataError(f"Cannot open {path}: {error.strerror}.") from None
    if path.is_dir():
        raise DataError(f"{path} is a folder, not a file.")
    if size == 0 and path.is_file():
        raise DataError(f"{path} is empty.")
    check_size(size=size)


def _blank_out(table: Table, markers: tuple[str, ...]) -> None:
    """Apply markers such as -999 by value, so that they match -999.0 and typed formats too."""
    for marker in markers:
        with suppress(ValueError):
            table.numbers[table.numbers == float(marker)] = np.nan


def _check_one_role_each(table: Table, roles: Roles) -> None:
    taken = {roles.target: "--target"}
    groups = () if roles.groups is None else (roles.groups,)
    others = {
        "--drop": roles.drop,
        "--require": roles.require,
        "--keep": roles.keep - roles.require,
    }
    for option, columns in {"--groups": groups, **others}.items():
        for j in columns:
            if taken.setdefault(j, option) != option:
                raise DataError(f"{table.names[j]!r} cannot be both {taken[j]} and {option}.")
