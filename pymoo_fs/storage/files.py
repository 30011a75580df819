"""Writing files that are whole or absent, and CSV that a spreadsheet will not execute."""

import os
import tempfile
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from pymoo_fs.messages import ParameterError

_FORMULA_STARTS = ("=", "+", "-", "@")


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
            safe.isetitem(position, table.iloc[:, position].map(_as_text, na_action="ignore"))
    # With this terminator, cells that hold either kind of line break are quoted.
    text = safe.to_csv(index=False, lineterminator="\r\n")
    return text_bytes(text if text.isascii() else "\ufeff" + text)  # the mark that Excel needs


def unquoted(cell: str) -> str:
    """A cell of `csv_bytes` as it was given."""
    return cell[1:] if _as_text(cell[1:]) == cell else cell


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
