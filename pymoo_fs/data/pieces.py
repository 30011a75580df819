"""A long file a piece at a time, so that only the wanted columns are ever held whole."""

import io
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa

from pymoo_fs.data.dataset import failing_as
from pymoo_fs.data.delimited import read_delimited
from pymoo_fs.data.libsvm import is_libsvm
from pymoo_fs.data.source import Options, Source, check_size
from pymoo_fs.data.text import as_utf8, opened

PIECE_BYTES = 2**24
_TOP_LINES = 60
_AHEAD = 2  # pieces that are read at a time


class IrregularError(Exception):
    """The pieces of a file might not add up to what reading it whole would give."""


def text_pieces(path: Path, options: Options) -> Iterator[Source]:
    """The rows of a delimited text, in order.

    Each piece is read below the file's first lines, and above a copy of the last of those. So it
    shows the same dialect and header, and none of its rows is taken for a title or a footnote.
    """

    def read(text: bytes) -> Source:
        text, notices = as_utf8(text, options.encoding)
        if is_libsvm(text):
            raise IrregularError
        source = read_delimited(text, options)
        source.notices += notices
        return source

    with failing_as("The file cannot be read, or is cut short"), opened(path) as file:
        lines = [file.readline(PIECE_BYTES // _TOP_LINES) for _ in range(_TOP_LINES)]
        if b"\0" in (head := b"".join(lines)) or not all(line.endswith(b"\n") for line in lines):
            raise IrregularError
        if (top := read(head)).frame.index[-1] != _TOP_LINES:
            raise IrregularError
        skipped = 0
        with ThreadPoolExecutor(_AHEAD) as pool:  # the parser needs no GIL
            texts = _framed(file, head, lines[-1])
            coming = deque(pool.submit(read, text) for text in islice(texts, _AHEAD))
            while coming:
                piece = coming.popleft().result()
                coming.extend(pool.submit(read, text) for text in islice(texts, 1))
                if any(vars(piece)[k] != vars(top)[k] for k in ("headings", "notices", "literal")):
                    raise IrregularError
                frame, last = piece.frame, piece.frame.index[-1]
                frame = frame.iloc[len(top.frame) * bool(skipped) : len(frame) - bool(coming)]
                if (frame.dtypes == "object").any():  # as a short piece is read
                    frame = frame.astype(pd.ArrowDtype(pa.string()))
                piece.frame = frame.set_axis(frame.index + skipped)
                check_size(rows=(skipped := skipped + last - _TOP_LINES - 1))
                yield piece


def _framed(file: io.BufferedIOBase, head: bytes, foot: bytes) -> Iterator[bytes]:
    """Runs of lines that do not end within quotes, each below the head and above the foot.

    The last one has no foot.
    """
    while block := file.read(PIECE_BYTES):
        lines = [block, file.readline()]
        quotes = sum(part.count(b'"') for part in lines if b'"' in part)
        while quotes % 2:
            lines.append(file.readline())
            quotes += lines[-1].count(b'"')
            if len(lines) > _TOP_LINES:
                raise IrregularError
        yield b"".join([head, *lines, foot if file.peek(1) else b""])  # type: ignore[attr-defined]
