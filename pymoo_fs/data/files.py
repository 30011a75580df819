"""Choosing the reader of a file."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from pymoo_fs.data.dataset import DataError, failing_as
from pymoo_fs.data.delimited import read_delimited
from pymoo_fs.data.frames import from_frame, transposed
from pymoo_fs.data.libsvm import is_libsvm, read_libsvm
from pymoo_fs.data.matlab import read_mat
from pymoo_fs.data.pieces import PIECE_BYTES, IrregularError, text_pieces
from pymoo_fs.data.source import Options, Source, check_size
from pymoo_fs.data.text import COMPRESSIONS, read_text
from pymoo_fs.data.weka import read_arff
from pymoo_fs.data.workbook import read_workbook

PathOrFrame: TypeAlias = str | os.PathLike[str] | pd.DataFrame

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_source(path: PathOrFrame, options: Options) -> Source:
    """Read a file or a DataFrame so that it has a row for each sample."""
    is_frame = isinstance(path, pd.DataFrame)
    source = from_frame(path) if is_frame else _read_file(Path(path).expanduser(), options)
    if options.transpose and source.sparse is not None:
        raise DataError("--transpose cannot turn so large a sparse matrix.")
    if source.frame.empty:
        raise DataError(f"The {'DataFrame' if is_frame else 'file'} has no rows of data.")
    source = transposed(source) if options.transpose else source
    source.typed = is_frame
    return source


def read_pieces(path: PathOrFrame, options: Options) -> Iterator[Source]:
    """The rows of a long text or Parquet file, in pieces. Anything else is irregular."""
    if isinstance(path, pd.DataFrame) or options.transpose:
        raise IrregularError
    size = _size_of(path := Path(path).expanduser())
    suffix, plain = _uncompressed(path).suffix.lower(), _uncompressed(path) == path
    if suffix in (*_WORKBOOKS, ".mat", ".arff") or size < PIECE_BYTES * (2 if plain else 0.5):
        raise IrregularError
    return (
        _parquet_pieces(path, PIECE_BYTES // 8) if _is_parquet(path) else text_pieces(path, options)
    )


def table_name(path: PathOrFrame) -> str:
    """Return a file's name without its extensions."""
    if isinstance(path, pd.DataFrame):
        return "table"
    return _uncompressed(Path(path)).stem.removesuffix(".parquet")


def _read_file(path: Path, options: Options) -> Source:
    check_size(size=_size_of(path))
    suffix = _uncompressed(path).suffix.lower()
    if suffix in _WORKBOOKS:
        return read_workbook(path, options)
    if suffix == ".mat":
        return read_mat(path, options)
    if suffix in (".parquet", ".pq") or _is_parquet(path):
        return next(_parquet_pieces(path))
    text, notices = read_text(path, options.encoding)
    if suffix == ".arff":
        source = read_arff(text.decode())
    elif options.separator is None and is_libsvm(text):
        source = read_libsvm(text, options)
    else:
        source = read_delimited(text, options)
    source.notices += notices
    return source


def _is_parquet(path: Path) -> bool:
    """Parquet files have names such as "a.parquet.gzip" and "part-0", but all start alike."""
    if not path.is_file():  # A pipe can be read only once.
        return False
    with failing_as("The file cannot be read"), path.open("rb") as file:
        return file.read(5) == b"PAR1\x15"


def _parquet_pieces(path: Path, cells: int | None = None) -> Iterator[Source]:
    """Pieces of about so many cells, or the whole file as one."""
    import pyarrow.parquet as pq

    with failing_as("The file is not readable as Parquet"), pq.ParquetFile(path) as file:
        check_size(rows=file.metadata.num_rows, columns=file.metadata.num_columns)
        start, rows = 1, cells and 1 + cells // file.metadata.num_columns
        for table in file.iter_batches(rows) if rows else [file.read()]:
            table.validate(full=True)
            source = from_frame(table.to_pandas(date_as_object=False), counters=True)
            source.frame.index = pd.RangeIndex(start, start := start + len(table))
            yield source


def _uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def _size_of(path: Path) -> int:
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
    return size
