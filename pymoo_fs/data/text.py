"""The text of a file."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import pyarrow as pa

from pymoo_fs.data.dataset import DataError, failing_as, shorten
from pymoo_fs.data.source import MAX_BYTES, check_size

COMPRESSIONS: dict[str, Callable[..., io.BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
# A table has too little prose to tell the legacy code pages apart, so only one is a candidate.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def opened(path: Path) -> io.BufferedIOBase:
    return COMPRESSIONS.get(path.suffix.lower(), open)(path, "rb")


def read_text(path: Path, encoding: str | None) -> tuple[bytes, list[str]]:
    """Return the file's text as UTF-8, and a notice if its bytes do not show their encoding."""
    with failing_as("The file cannot be read, or is cut short"), opened(path) as file:
        step = max(path.stat().st_size, 2**24)  # A read allocates all that it is asked for.
        content = b"".join(islice(iter(partial(file.read, step), b""), MAX_BYTES // step + 1))
    check_size(size=len(content))
    return as_utf8(content, encoding)


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    import chardet

    # All bytes count. The detector copies them twice under any lower limit, even their length.
    detect = partial(chardet.detect, max_bytes=sys.maxsize, include_encodings=_ENCODINGS)
    used = encoding or detect(content)["encoding"]
    if used is None:
        raise DataError("The file is not text, or needs --encoding. Is its extension right?")
    with failing_as(f"The file is not {used} text; give its --encoding"):
        if encoding or used not in ("ascii", "utf-8"):
            content = content.decode(used).encode()
        elif used == "utf-8":  # The detector forgives a last character that is cut short.
            pa.scalar(content).cast(pa.string())
    notices = []
    if not (encoding or used.lower().startswith(("ascii", "utf")) or content.isascii()):
        line = next(line for line in io.BytesIO(content) if not line.isascii())
        word = re.findall(r"\w{0,20}[^\0-\x7f]+\w*", line.decode())[0]
        notices.append(
            f"The file is not Unicode, and was read as Western European ({used}). If "
            f"{shorten(word)!r} looks wrong, give its --encoding."
        )
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in content:  # Fixed-width exports pad with it.
        content = content.replace(b"\0", b"")
    return content.removeprefix(codecs.BOM_UTF8), notices
