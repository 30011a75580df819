"""Choosing the reader of a file."""

from pathlib import Path

from pymoo_fs.data.binary import read_mat, read_parquet, read_workbook
from pymoo_fs.data.dataset import DataError
from pymoo_fs.data.delimited import read_delimited
from pymoo_fs.data.source import Options, Source, check_size
from pymoo_fs.data.text import COMPRESSIONS, read_text
from pymoo_fs.data.weka import read_arff

_BINARY_READERS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    ".mat": read_mat,
}


def read_file(path: Path, options: Options) -> Source:
    """Read a file in the format that its extension gives. An unknown one means delimited text."""
    _check_file(path)
    suffix = uncompressed(path).suffix.lower()
    if suffix in _BINARY_READERS:
        source = _BINARY_READERS[suffix](path, options)
    else:
        text, notices = read_text(path, options.encoding)
        source = (read_arff if suffix == ".arff" else read_delimited)(text, options)
        source.notices += notices
    if source.frame.empty:
        raise DataError("The file has no rows of data.")
    return source


def uncompressed(path: Path) -> Path:
    """Return a path without its ".gz" or the like."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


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
