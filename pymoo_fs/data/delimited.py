"""CSV, TSV and their relatives."""

import csv
import io
import re
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from pymoo_fs.data.dataset import DataError
from pymoo_fs.data.dialect import Dialect, detect_dialect
from pymoo_fs.data.layout import find_table
from pymoo_fs.data.source import MAX_ROWS, Options, Source, check_size

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_LINES = 40
_LONG = 1000  # lines
# A last line that shows whether an open quote has swallowed the rest of the file. Strict parsing
# would show it too, but refuses a space after a closing quote.
_END = "\x1e"


def read_delimited(text: bytes, options: Options) -> Source:
    """Read the table in a UTF-8 text whose cells are parted by one character."""
    separator = _SEPARATOR_NAMES.get(options.separator or "", options.separator)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise DataError("--separator must be one character, 'tab' or 'space'.")
    skipped = options.skip_rows
    if hint := re.match(r'"?sep=(.)"?\1*[^\S\n]*\n', _first_line(text), re.IGNORECASE):
        separator, skipped = separator or hint[1], max(skipped, 1)
    if skipped:  # Blanked and not removed, so that messages count rows as an editor does.
        *above, text = text.split(b"\n", min(skipped, MAX_ROWS))
        text = b"\n" * len(above) + (text if len(above) == skipped else b"")
    head = [line[0].decode() for line in islice(re.finditer(b".+", text), _SAMPLE_LINES)]
    if not "".join(head).strip():
        raise DataError("The file has no rows to read.")
    dialect = detect_dialect(head, separator, options)
    check_size(columns=head[-1].count(dialect.delimiter) + 1)
    text, literal = _without_bare_na(text, head, dialect.delimiter)
    is_long = _suits_arrow(text, dialect, head[-1], options)
    rows = _split_long(text, dialect, head[-1]) if is_long else None
    source = find_table(*(rows or _split(text.decode(), dialect)), options)
    source.european, source.literal = dialect.delimiter == ";", literal
    return source


def _first_line(text: bytes) -> str:
    return io.BytesIO(text).readline().decode()


def _without_bare_na(text: bytes, head: list[str], separator: str) -> tuple[bytes, tuple[str, ...]]:
    """R writes a missing value as NA and the text as "NA", which the parsers do not tell apart.

    Where it matters, empty the first. Also return the second, if the file has both.
    """
    if '"' not in "".join(head[1:]) or b"NA" not in text:
        return text, ()
    quoted = b'"NA"' in text
    if not (quoted or re.search('"[A-Z]{2}"', "".join(head[1:]))):
        return text, ()
    inside = f"[^{re.escape(separator)}\n]"
    bare = f'("[^"]*")|(?<!{inside})NA(?!{inside})'
    emptied = re.sub(bare, lambda m: m[1] or '""', text.decode()).encode()
    return emptied, ("NA",) if quoted and emptied != text else ()


def _suits_arrow(text: bytes, dialect: Dialect, line: str, options: Options) -> bool:
    """Whether a text has many rows like `line`, and needs nothing that Arrow lacks."""
    separator, quote = dialect.delimiter, dialect.quotechar.encode()
    if len(text) <= _LONG * len(line) or not separator.isascii():
        return False
    if separator == " " or text.find(b" " + quote, 0, text.rfind(quote) + 1) >= 0:
        return False  # It does not skip the spaces before a cell.
    # Nor can it tell an empty line from a row of gaps, which new rows without extras may have.
    is_bare = options.schema and len(dialect.row(line)) <= len(options.schema.columns)
    return not (is_bare and b"\n\n" in text)


def _split(text: str, dialect: Dialect) -> tuple[pd.DataFrame, pd.Series]:
    """Return the padded rows and their widths. On a wide table this is faster than Arrow."""
    check_size(rows=text.count("\n"), cells=text.count(dialect.delimiter))
    records: list[list[str]] = []
    try:
        records += dialect.rows(chain(io.StringIO(text), [_END]))
    except csv.Error:  # The only one left to the parser is a cell past its size limit.
        records.append([])
    if records.pop() != [_END]:
        line = 1 + len(records) + sum(cell.count("\n") for cell in chain(*records))
        raise DataError(f"A quote in line {line} is never closed, or its cell is far too long.")
    return _padded(dict(enumerate(records, start=1)))


def _split_long(text: bytes, dialect: Dialect, line: str) -> tuple[pd.DataFrame, pd.Series] | None:
    """`_split` by Arrow, for rows mostly as wide as `line`. None if Arrow cannot do it."""
    # Quotes that close within the first line, as a header's do, need no care.
    top, odd = _first_line(text), {}
    is_open = "\n" in "".join(dialect.row(top))
    quoted = is_open or text.rfind(dialect.quotechar.encode()) >= len(top.encode())

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number] = dialect.row(row.text)
        return "skip"

    names = [str(j) for j in range(len(dialect.row(line)))]
    block = min(max(2**20, _LONG * len(line)), 2**30)
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(text + f"\n{_END}".encode() if quoted else text),
            pyarrow.csv.ReadOptions(column_names=names, block_size=block, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=dialect.quotechar,
                escape_char=dialect.escapechar or False,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    check_size(rows=len(table), columns=len(names))
    if quoted:
        if odd.pop(len(table) + len(odd), None) != [_END]:
            return None
        table = table[: len(table) - text.endswith(b"\n")]
    rows = table.to_pandas(types_mapper=pd.ArrowDtype, use_threads=False)
    rows.index = pd.RangeIndex(1, len(rows) + len(odd) + 1).drop(odd)
    rows.columns = range(len(names))
    widths = pd.Series(len(names), rows.index)
    if not odd:
        return rows, widths
    odd_rows, odd_widths = _padded(odd)
    check_size(rows=len(rows), columns=odd_rows.shape[1])
    rows = pd.concat([rows, odd_rows.astype(pd.ArrowDtype(pa.string()))])
    return rows.sort_index(), pd.concat([widths, odd_widths]).sort_index()


def _padded(records: dict[int, list[str]]) -> tuple[pd.DataFrame, pd.Series]:
    widths = pd.Series(map(len, records.values()), list(records), dtype=int)
    check_size(rows=len(records), columns=widths.max())
    cells = np.full((len(records), widths.max()), "", dtype=object)
    for row, record in zip(cells, records.values(), strict=True):
        row[: len(record)] = record
    return pd.DataFrame(cells, widths.index, dtype=object, copy=False), widths
