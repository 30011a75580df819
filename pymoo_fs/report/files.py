"""Writing files that are whole or absent, and CSV that a spreadsheet will not execute."""

import os
import uuid
from pathlib import Path
from typing import Any

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_bytes(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a crash leaves the old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """`write_bytes` for UTF-8 text."""
    write_bytes(path, text.encode("utf-8", "backslashreplace"))


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Write a table without its index. Text that looks like a formula gets a leading quote."""
    safe = table.astype(object).map(_as_text).rename(columns=_as_text)
    # With this terminator, cells that hold either kind of line break are quoted.
    write_text(path, safe.to_csv(index=False, lineterminator="\r\n"))


def _as_text(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
