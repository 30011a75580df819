"""Delimited text and ARFF files."""

import bz2
import csv
import gzip
import io
import lzma
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from pymoo_fs.data.cells import as_text
from pymoo_fs.data.dataset import DataError, failing_as
from pymoo_fs.data.grid import table_from_rows
from pymoo_fs.data.table import MAX_BYTES, Options, Table, check_size

COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

# A table has too little prose to tell the legacy code pages apart, so only one is a candidate.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SEPARATORS = [",", ";", "\t", "|", " "]
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_LINES, _SAMPLE_WIDTH = 40, 500
_END = "\uffff"
_ARFF_TYPE = re.compile(
    r"""^(\s*@attribute\s+('[^']*'|"[^"]*"|\S+)\s+)(date|integer)\b.*""", re.IGNORECASE
)


def read_delimited(path: Path, options: Options) -> Table:
    """Read CSV, TSV and their relatives."""
    import clevercsv

    stream = _open_text(path, options.encoding)
    head = list(islice(stream, options.skip_rows + _SAMPLE_LINES))
    separator = _SEPARATOR_NAMES.get(options.separator or "", options.separator)
    if separator is not None and len(separator) != 1:
        raise DataError("--separator must be one character, 'tab' or 'space'.")
    if hint := re.fullmatch(r'"?sep=(.)"?\1*\s*', "".join(head[:1]), re.IGNORECASE):
        separator, head[0] = separator or hint[1], "\n"
    sample = "\n".join(_clip(line) for line in head[options.skip_rows :] if line.strip())
    if not sample:
        raise DataError(
            "The file has no rows" + (" after --skip-rows." if options.skip_rows else ".")
        )
    dialect = clevercsv.Detector().detect(sample, [separator] if separator else _SEPARATORS)
    separator = separator or (dialect.delimiter if dialect else None)
    if not separator:
        raise DataError("No columns were found. Give the character between them with --separator.")
    quote = "'" if dialect and dialect.quotechar == "'" else '"'
    escape = "\\" if dialect and dialect.escapechar == "\\" else None
    records = _records(chain(head, stream), delimiter=separator, quotechar=quote, escapechar=escape)
    return table_from_rows(records, options, european=separator == ";")


def read_arff(path: Path, options: Options) -> Table:
    """Read Weka's format, dense or sparse. By its convention the target comes last."""
    import arff

    lines = _open_text(path, options.encoding).readlines()
    dates = set()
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
    )


def _open_text(path: Path, encoding: str | None) -> TextIO:
    import chardet

    opener = COMPRESSIONS.get(path.suffix.lower(), open)
    with failing_as("The file cannot be read, or is cut short"), opener(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    check_size(size=len(content), rows=content.count(b"\n"))
    if encoding is None:
        found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
        encoding = found["encoding"]
    if encoding is None:
        raise DataError("The file is not text. Does its extension match its format?")
    with failing_as(f"The file is not {encoding} text; give its --encoding"):
        text = content.decode(encoding).removeprefix("\ufeff")
    # StringIO would hold four bytes for each character.
    return io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8")


def _clip(line: str) -> str:
    """Shorten a line for the dialect detector, whose time grows with its sample."""
    clipped = line.rstrip("\n")[:_SAMPLE_WIDTH]
    if len(line) > _SAMPLE_WIDTH and clipped.count('"') % 2:
        return clipped + '"'
    return clipped


def _records(lines: Iterable[str], **dialect: Any) -> Iterator[list[str]]:
    # Strict parsing would refuse a space after a closing quote. Instead, an end mark shows
    # whether an open quote has swallowed the rest of the file.
    reader = csv.reader(chain(lines, [_END]), skipinitialspace=True, **dialect)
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
