"""Workbooks, Parquet and MATLAB files."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pymoo_fs.data.cells import Cells, as_text
from pymoo_fs.data.dataset import DataError, failing_as, listing
from pymoo_fs.data.grid import in_batches, table_from_rows
from pymoo_fs.data.table import TARGET_NAMES, Column, Options, Table, check_size

_MAT_FEATURES = ("x", "fea", "features", "data")
_MAT_TARGETS = ("y", "gnd", "labels", *TARGET_NAMES)


def read_workbook(path: Path, options: Options) -> Table:
    """Read one sheet of an Excel or OpenDocument workbook."""
    from python_calamine import CalamineWorkbook

    with (
        failing_as("The file is not a readable workbook"),
        CalamineWorkbook.from_path(path) as book,
    ):
        sheet = _choose_sheet(book, options.sheet)
        check_size(rows=sheet.total_height, columns=sheet.total_width)
        rows = sheet.to_python(skip_empty_area=False)
    return table_from_rows(in_batches(as_text(row).tolist() for row in rows), options)


def _choose_sheet(book: Any, wanted: Column | None) -> Any:
    names = book.sheet_names
    if wanted is None:
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
        tables = [sheet for sheet in sheets if sheet.height > 2 and sheet.width > 1]
        if len(tables) > 1:
            choices = listing([sheet.name for sheet in tables])
            raise DataError(f"Several sheets hold a table: {choices}. Choose one with --sheet.")
        return (tables or sheets)[0]
    choices_by_key = {str(position): name for position, name in enumerate(names, start=1)}
    if isinstance(wanted, str):
        choices_by_key |= {name.casefold(): name for name in names}
    if name := choices_by_key.get(str(wanted).casefold()):
        return book.get_sheet_by_name(name, load_merged_cells=False)
    raise DataError(f"--sheet: there is no sheet {wanted!r}. The sheets are {listing(names)}.")


def read_parquet(path: Path, options: Options) -> Table:
    """Read a Parquet file, trusting its column types."""
    import pyarrow.parquet as pq

    with failing_as("The file is not readable as Parquet"), pq.ParquetFile(path) as file:
        check_size(rows=file.metadata.num_rows, columns=file.metadata.num_columns)
        content = file.read()
        content.validate(full=True)
    columns = content.columns
    table = Table(
        [name if not name.startswith("__index_level_") else "" for name in content.column_names],
        numbers=np.full(content.shape, np.nan, order="F"),
        worded=np.ones(len(columns), dtype=bool),
        text=lambda j: as_text(columns[j].to_pylist()),
        row_numbers=np.arange(content.num_rows) + 1,
    )
    for j, (name, column) in enumerate(zip(content.column_names, columns, strict=True)):
        kind = column.type
        if name.startswith("__index_level_"):
            table.unusable[j] = "row counter"
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
            table.numbers[:, j] = column.cast(pa.float64(), safe=False).to_numpy()
            table.worded[j] = False
        elif pa.types.is_temporal(kind):
            table.unusable[j] = "dates"
        elif pa.types.is_nested(kind):
            table.unusable[j] = "lists or records"
        elif pa.types.is_dictionary(kind):
            table.nominal.add(j)
        elif kind in (pa.string(), pa.large_string()) and len(column):
            # One stray word is enough for a numeric column to be stored as strings.
            text = pc.utf8_trim_whitespace(column.fill_null(""))
            cells = Cells(text, 1, options.missing)
            cells.settle_thousands(options.decimal, table.row_numbers, european=False)
            table.numbers[:, j], table.worded[j] = cells.numbers[:, 0], cells.worded[0]
    return table


def read_mat(path: Path, options: Options) -> Table:
    """Read a MATLAB file with a matrix X and a vector Y, or with one matrix that holds both."""
    from scipy.io import loadmat
    from scipy.sparse import issparse

    with failing_as("The file is not a readable MAT file of version 7 or older"):
        variables = {name: value for name, value in loadmat(path).items() if name[:2] != "__"}
    by_name = {name.lower(): name for name in variables}
    x_name = next((by_name[name] for name in _MAT_FEATURES if name in by_name), None)
    y_name = next((by_name[name] for name in _MAT_TARGETS if name in by_name), None)
    if x_name is None:
        raise DataError(f"Expected the variables X and Y, but found: {listing(list(variables))}.")

    def dense(name: str) -> np.ndarray:
        value = variables[name]
        if issparse(value):
            check_size(rows=value.shape[0], columns=value.shape[1])
            return value.toarray()
        return value

    X = dense(x_name)
    if X.ndim != 2 or X.dtype.kind not in "biuf":
        raise DataError(f"{x_name} must be a matrix of real numbers.")
    labels = np.empty(0) if y_name is None else _mat_vector(dense(y_name), y_name)
    is_text = labels.dtype.kind not in "biuf"
    notices = []
    if y_name is not None and len(labels) != len(X):
        if len(labels) != X.shape[1]:
            raise DataError(f"{x_name} has {len(X):,} rows, but {y_name} has {len(labels):,}.")
        X = X.T
        notices.append(f"{x_name} has one column for each label, so it was transposed.")
    check_size(rows=X.shape[0], columns=X.shape[1])
    headings = [""] * X.shape[1] + ([y_name] if y_name else [])
    numbers = np.full((len(X), len(headings)), np.nan)
    numbers[:, : X.shape[1]] = X
    if y_name and not is_text:
        numbers[:, -1] = labels
    worded = (np.arange(len(headings)) == X.shape[1]) & is_text
    return Table(
        headings,
        numbers,
        worded,
        text=lambda j: as_text(labels if worded[j] else numbers[:, j]),
        row_numbers=np.arange(len(X)) + 1,
        target=X.shape[1] if y_name else None,
        notices=notices,
    )


def _mat_vector(value: np.ndarray, name: str) -> np.ndarray:
    if value.size != max(value.shape) or value.dtype.kind not in "biufUO":
        raise DataError(f"{name} must hold one label for each row, but has shape {value.shape}.")
    if value.dtype == object:  # A cell array: each label is an array of its own.
        return as_text(cell.flat[0] if cell.size else None for cell in value.ravel())
    return value.ravel()
