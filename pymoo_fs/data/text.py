"""Delimited text and ARFF files."""

import bz2
import csv
import gzip
import io
import lzma
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pymoo_fs.data.cells import as_text, matching
from pymoo_fs.data.dataset import DataError, failing_as
from pymoo_fs.data.grid import in_batches, table_from_rows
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
    lines = _read_lines(path, options.encoding)
    separator = _SEPARATOR_NAMES.get(options.separator or "", options.separator)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise DataError("--separator must be one character, 'tab' or 'space'.")
    skipped = options.skip_rows
    if hint := re.fullmatch(r'"?sep=(.)"?\1*\s*', lines[0].as_py(), re.IGNORECASE):
        separator, skipped = separator or hint[1], max(skipped, 1)
    # Blanked and not removed, so that messages count rows as an editor does.
    lines = pa.concat_arrays(
        [pa.repeat("", min(skipped, len(lines))).cast(lines.type), lines[skipped:]]
    )
    dialect = _dialect(lines, separator)
    check_size(columns=pc.max(pc.count_substring(lines, dialect["delimiter"])).as_py() + 1)
    return table_from_rows(_split(lines, dialect), options, european=dialect["delimiter"] == ";")


def read_arff(path: Path, options: Options) -> Table:
    """Read Weka's format, dense or sparse. By its convention the target comes last."""
    import arff

    lines = _read_lines(path, options.encoding).to_pylist()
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


def _read_lines(path: Path, encoding: str | None) -> pa.Array:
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
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read().removeprefix("\ufeff")
    # Fixed-width exports pad with NUL.
    return pc.split_pattern(pa.array([text.replace("\0", "")], pa.large_string()), "\n").flatten()


def _dialect(lines: pa.Array, separator: str | None) -> dict[str, Any]:
    import clevercsv

    head = lines.filter(pc.not_equal(lines, ""))[:_SAMPLE_LINES].to_pylist()
    if not head:
        raise DataError("The file has no rows to read.")
    with failing_as("The file is not a table"):
        found = clevercsv.Detector().detect(
            "\n".join(map(_clip, head)), [separator] if separator else _SEPARATORS
        )
    separator = separator or (found.delimiter if found else None)
    if not separator:
        raise DataError("No columns were found. Give the character between them with --separator.")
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


def _split(lines: pa.Array, dialect: dict[str, Any]) -> Iterator[pa.Array]:
    """Cut lines into cells. Those after the last quote need no parser, which is much faster."""
    marks = [
        dialect["quotechar"],
        dialect["escapechar"],
        " " if dialect["delimiter"] == " " else None,
    ]
    special = np.flatnonzero(matching(lines, "|".join(re.escape(mark) for mark in marks if mark)))
    parsed = special[-1] + 1 if len(special) else 0
    yield from in_batches(_records(lines[:parsed].to_pylist(), dialect))
    yield pc.split_pattern(lines[parsed:], dialect["delimiter"])


def _records(lines: list[str], dialect: dict[str, Any]) -> Iterator[list[str]]:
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
