"""The text of a file."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Callable
from pathlib import Path

from pymoo_fs.data.dataset import DataError, failing_as, shorten
from pymoo_fs.data.source import MAX_BYTES, check_size

COMPRESSIONS: dict[str, Callable[..., io.BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
# A table has too little prose to tell the legacy code pages apart, so only one is a candidate.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def read_text(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    """Return the file's text, and a notice if its encoding cannot be known from its bytes."""
    import chardet

    opener = COMPRESSIONS.get(path.suffix.lower(), open)
    with failing_as("The file cannot be read, or is cut short"), opener(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    check_size(size=len(content))
    used = (
        encoding
        or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)[
            "encoding"
        ]
    )
    if used is None:
        raise DataError("The file is not text, or needs --encoding. Is its extension right?")
    with failing_as(f"The file is not {used} text; give its --encoding"):
        text = content.decode(used)
    notices = []
    if not (encoding or text.isascii() or used.lower().startswith("utf")):
        word = re.search(r"\w{0,20}[^\0-\x7f]+\w*", text)
        notices.append(
            f"The file is not Unicode, and was read as Western European ({used}). If "
            f"{shorten(word[0] if word else text)!r} looks wrong, give its --encoding."
        )
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:  # Fixed-width exports pad with it.
        text = text.replace("\0", "")
    return text.removeprefix("\ufeff"), notices
