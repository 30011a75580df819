"""Writing files that are whole or absent, and CSV that a spreadsheet will not execute."""

import codecs
import io
import os
import tempfile
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from pymoo_fs.messages import ParameterError

STUDY_REPORT = b"<title>Feature selection study</title>"  # a selection's has the same file name
_FORMULA_STARTS = ("=", "+", "-", "@")
_LONG = 20_000  # rows


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write all files beside the earlier ones, and only then put each in its place."""
    drafts = {path: path.with_name(f".{uuid.uuid4().hex}.tmp") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()


def check_outputs(parameter: str, outputs: Iterable[Path], inputs: Iterable[object]) -> None:
    """Refuse files that cannot be written, or that are among the inputs. Nothing is created."""
    name = f"{{{parameter}}}"
    sources = [
        Path(source).expanduser() for source in inputs if isinstance(source, str | os.PathLike)
    ]
    folders = set()
    try:
        for path in outputs:
            if path.is_dir():
                raise ParameterError(
                    name + ": {} is a folder, so it cannot be replaced.", str(path)
                )
            for source in sources if path.exists() else ():
                if source.exists() and path.samefile(source):
                    raise ParameterError(name + " would overwrite the input {}.", str(source))
            folders.add(next(p for p in path.absolute().parents if p.exists() or p.is_symlink()))
        for folder in folders:
            if not folder.is_dir():
                raise ParameterError(name + ": {} is not a folder.", str(folder))
            tempfile.TemporaryFile(dir=folder).close()
    except OSError as cause:
        raise ParameterError(name + ": cannot write there: {}.", cause.strerror) from cause


def check_csv(parameter: str, path: Path) -> None:
    """Refuse to write CSV under a name that promises another format."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet", ".json", ".tsv", ".gz", ".zip"):
        raise ParameterError(f"{{{parameter}}} writes CSV, so it cannot end in {path.suffix}.")


def text_bytes(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """A table without its index. Text that looks like a formula gets a leading quote."""
    safe = table.rename(columns=_as_text)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, _defused(table.iloc[:, position]))
    body = _quickly(safe) if len(safe) > _LONG and safe.shape[1] > 1 else b""
    # With this terminator, cells that hold either kind of line break are quoted.
    text = text_bytes(safe[: 0 if body else None].to_csv(index=False, lineterminator="\r\n")) + body
    return text if text.isascii() else codecs.BOM_UTF8 + text  # the mark that Excel needs


def _quickly(table: pd.DataFrame) -> bytes:
    """The rows by Arrow, which writes numbers ten times faster; nothing if a cell needs quotes."""
    flags = table.select_dtypes("bool").columns
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    try:
        arrays = pa.Table.from_pandas(table.astype(dict.fromkeys(flags, str)), preserve_index=False)
        pyarrow.csv.write_csv(arrays, buffer := io.BytesIO(), options)
    except (pa.ArrowException, ValueError):
        return b""
    return buffer.getvalue().replace(b"\n", b"\r\n")


def _defused(cells: pd.Series) -> pd.Series:
    is_text = len(cells) > _LONG and pd.api.types.is_string_dtype(cells)
    if is_text and not cells.str.lstrip().str.startswith(_FORMULA_STARTS).any():
        return cells
    return cells.map(_as_text, na_action="ignore")


def unquoted(cell: str) -> str:
    """A cell of `csv_bytes` as it was given."""
    return cell[1:] if _as_text(cell[1:]) == cell else cell


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
