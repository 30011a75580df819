"""Workbooks, Parquet and MATLAB files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook

from pymoo_fs.data.dataset import DataError, failing_as, listing
from pymoo_fs.data.layout import find_table
from pymoo_fs.data.source import TARGET_NAMES, NameOrPosition, Options, Source, check_size

_MAT_FEATURES = ("x", "fea", "features", "data")
_MAT_TARGETS = ("y", "gnd", "labels", *TARGET_NAMES)


def read_workbook(path: Path, options: Options) -> Source:
    """Read one sheet of an Excel or OpenDocument workbook."""
    with (
        failing_as("The file is not a readable workbook"),
        CalamineWorkbook.from_path(path) as book,
    ):
        sheet = _choose_sheet(book, options.sheet)
        check_size(rows=sheet.total_height, columns=sheet.total_width)
        rows = pd.DataFrame(sheet.to_python(skip_empty_area=False), dtype=object)
    rows.index += 1
    return find_table(rows, pd.Series(rows.shape[1], rows.index), options)


def _choose_sheet(book: CalamineWorkbook, wanted: NameOrPosition | None) -> CalamineSheet:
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


def read_parquet(path: Path, options: Options) -> Source:
    """Read a Parquet file, trusting its column types."""
    import pyarrow.parquet as pq

    with failing_as("The file is not readable as Parquet"), pq.ParquetFile(path) as file:
        check_size(rows=file.metadata.num_rows, columns=file.metadata.num_columns)
        table = file.read()
        table.validate(full=True)
        frame = table.to_pandas(ignore_metadata=True)
    headings = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    source = Source(frame.set_axis(headings, axis=1).set_axis(frame.index + 1))
    for j, column in enumerate(table.schema):
        if column.name != headings[j]:
            source.unusable[j] = "row counter"
        elif pa.types.is_temporal(column.type):
            source.unusable[j] = "dates"
        elif pa.types.is_nested(column.type):
            source.unusable[j] = "lists or records"
        elif pa.types.is_dictionary(column.type):
            source.nominal.add(j)
    return source


def read_mat(path: Path, options: Options) -> Source:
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

    X, notices = dense(x_name), []
    if X.ndim != 2 or X.dtype.kind not in "biuf":
        raise DataError(f"{x_name} must be a matrix of real numbers.")
    y = None if y_name is None else _mat_vector(dense(y_name), y_name)
    if y is not None and len(y) != len(X):
        if len(y) != X.shape[1]:
            raise DataError(f"{x_name} has {len(X):,} rows, but {y_name} has {len(y):,}.")
        X = X.T
        notices.append(f"{x_name} has one column for each label, so it was transposed.")
    check_size(rows=X.shape[0], columns=X.shape[1])
    frame = pd.DataFrame(X, range(1, len(X) + 1), [""] * X.shape[1], dtype=float)
    if y is None:
        return Source(frame)
    frame[y_name], last = y, X.shape[1]
    return Source(
        frame, textual=set() if y.dtype == float else {last}, target=last, notices=notices
    )


def _mat_vector(value: np.ndarray, name: str) -> np.ndarray:
    if value.size != max(value.shape) or value.dtype.kind not in "biufUO":
        raise DataError(f"{name} must hold one label for each row, but has shape {value.shape}.")
    if value.dtype == object:  # A cell array: each label is an array of its own.
        return np.array([cell.flat[0] if cell.size else None for cell in value.flat], dtype=object)
    return value.ravel().astype(object if value.dtype.kind == "U" else float)
