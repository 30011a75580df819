"""Delimited text and ARFF files."""

import bz2
import csv
import gzip
import io
import lzma
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pymoo_fs.data.cells import as_text
from pymoo_fs.data.dataset import DataError, failing_as, shorten
from pymoo_fs.data.grid import in_batches, table_from_rows
from pymoo_fs.data.table import MAX_BYTES, MAX_ROWS, Options, Table, check_size

COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

# A table has too little prose to tell the legacy code pages apart, so only one is a candidate.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SEPARATORS = [",", ";", "\t", "|", " "]
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_LINES, _SAMPLE_WIDTH = 40, 500
_PIECE = 2**21  # characters that are cut into cells at a time
_END = "\uffff"
_ARFF_TYPE = re.compile(
    r"""^(\s*@attribute\s+('[^']*'|"[^"]*"|\S+)\s+)(date|integer)\b.*""", re.IGNORECASE
)


def read_delimited(path: Path, options: Options) -> Table:
    """Read CSV, TSV and their relatives."""
    text, notices = _read_text(path, options.encoding)
    separator = _SEPARATOR_NAMES.get(options.separator or "", options.separator)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise DataError("--separator must be one character, 'tab' or 'space'.")
    skipped = options.skip_rows
    if hint := re.match(r'"?sep=(.)"?\1*[^\S\n]*\n', text, re.IGNORECASE):
        separator, skipped = separator or hint[1], max(skipped, 1)
    if skipped:  # Blanked and not removed, so that messages count rows as an editor does.
        *above, text = text.split("\n", min(skipped, MAX_ROWS))
        text = "\n" * len(above) + (text if len(above) == skipped else "")
    dialect = _dialect(text, separator)
    batches = _split(text, dialect)
    del text  # so that it is freed once it has been cut up
    table = table_from_rows(batches, options, european=dialect["delimiter"] == ";")
    table.notices += notices
    return table


def read_arff(path: Path, options: Options) -> Table:
    """Read Weka's format, dense or sparse. By its convention the target comes last."""
    import arff

    text, notices = _read_text(path, options.encoding)
    lines, dates = text.split("\n"), set()
    for number, line in enumerate(lines):
        # The parser refuses dates, and truncates the fractions that Weka allows under "integer".
        if declared := _ARFF_TYPE.match(line):
            is_date = declared[3].lower() == "date"
            lines[number] = declared[1] + ("string" if is_date else "numeric")
            if is_date:
                dates.add(declared[2].strip("'\""))
    with failing_as("The file is not valid ARFF"):
        content = arff.load(lines, return_type=arff.DENSE_GEN)
        names, kinds = zip(*content["attributes"], strict=True)
        check_size(rows=len(lines) - len(names), columns=len(names))
        values = np.array(list(content["data"]), dtype=object).reshape(-1, len(names))
    worded = np.array([kind not in ("NUMERIC", "REAL") for kind in kinds])
    numbers = np.full(values.shape, np.nan)
    numbers[:, ~worded] = values[:, ~worded].astype(float)
    return Table(
        names,
        numbers,
        worded,
        text=lambda j: as_text(values[:, j]),
        row_numbers=np.arange(len(values)) + 1,
        nominal={j for j, kind in enumerate(kinds) if isinstance(kind, list)},
        unusable={j: "dates" for j, name in enumerate(names) if name in dates},
        target=len(names) - 1,
        notices=notices,
    )


def _read_text(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    """Return the file's text, and a notice if its encoding cannot be known from its bytes."""
    import chardet

    opener = COMPRESSIONS.get(path.suffix.lower(), open)
    with failing_as("The file cannot be read, or is cut short"), opener(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    check_size(size=len(content), rows=content.count(b"\n"))
    used = (
        encoding
        or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)[
            "encoding"
        ]
    )
    if used is None:
        raise DataError("The file is not text, or needs --encoding. Is its extension right?")
    with failing_as(f"The file is not {used} text; give its --encoding"):
        text = io.TextIOWrapper(io.BytesIO(content), used).read()
    notices = []
    if not (encoding or text.isascii() or used.lower().startswith("utf")):
        word = re.search(r"\w{0,20}[^\0-\x7f]+\w*", text)
        notices.append(
            f"The file is not Unicode, and was read as Western European ({used}). If "
            f"{shorten(word[0] if word else text)!r} looks wrong, give its --encoding."
        )
    # Fixed-width exports pad with NUL.
    return text.removeprefix("\ufeff").replace("\0", ""), notices


def _dialect(text: str, separator: str | None) -> dict[str, Any]:
    import clevercsv

    head = [line[0] for line in islice(re.finditer(".+", text), _SAMPLE_LINES)]
    if not head:
        raise DataError("The file has no rows to read.")
    with failing_as("The file is not a table"):
        found = clevercsv.Detector().detect(
            "\n".join(map(_clip, head)), [separator] if separator else _SEPARATORS
        )
    separator = separator or (found.delimiter if found else None)
    if not separator:
        raise DataError("No columns were found. Give the character between them with --separator.")
    check_size(columns=max(line.count(separator) for line in head) + 1, cells=text.count(separator))
    return {
        "delimiter": separator,
        "quotechar": "'" if found and found.quotechar == "'" else '"',
        "escapechar": "\\" if found and found.escapechar == "\\" else None,
    }


def _clip(line: str) -> str:
    """Shorten a line for the dialect detector, whose time grows with its sample."""
    clipped = line[:_SAMPLE_WIDTH]
    if len(line) > _SAMPLE_WIDTH and clipped.count('"') % 2:
        return clipped + '"'
    return clipped


def _split(text: str, dialect: dict[str, Any]) -> Iterator[pa.Array]:
    """Cut lines into cells. Those after the last quote need no parser, which is much faster."""
    marks = [
        dialect["quotechar"],
        dialect["escapechar"],
        " " if dialect["delimiter"] == " " else None,
    ]
    last = max(text.rfind(mark) for mark in marks if mark)
    plain = 0 if last < 0 else _next_line(text, last)
    yield from in_batches(_records(chain.from_iterable(_lines(text, 0, plain)), dialect))
    for lines in _lines(text, plain, len(text)):
        yield pc.split_pattern(pa.array(lines, pa.string()), dialect["delimiter"])


def _next_line(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)


def _lines(text: str, start: int, stop: int) -> Iterator[list[str]]:
    while start < stop:
        end = min(_next_line(text, start + _PIECE), stop)
        yield text[start:end].removesuffix("\n").split("\n")
        start = end


def _records(lines: Iterator[str], dialect: dict[str, Any]) -> Iterator[list[str]]:
    # Strict parsing would refuse a space after a closing quote. Instead, an end mark shows
    # whether an open quote has swallowed the rest of the file.
    ended = chain((line + "\n" for line in lines), [_END])
    reader = csv.reader(ended, skipinitialspace=True, **dialect)
    line = 0
    try:
        for record in reader:
            if record and record[-1].endswith(_END):
                if record == [_END]:
                    return
                break
            line = reader.line_num
            yield record
    except csv.Error:
        pass  # The only error left to the parser is a cell past its size limit.
    raise DataError(f"A quote in line {line + 1} is never closed, or its cell is far too long.")
