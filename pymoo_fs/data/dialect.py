"""How a text file parts and quotes its cells."""

import csv
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pymoo_fs.data.dataset import DataError, failing_as
from pymoo_fs.data.notation import matching, read_numbers
from pymoo_fs.data.source import Options

_SEPARATORS = [",", ";", "\t", "|", " "]
_NO_SEPARATOR = "\x1f"  # No file has it, so each line is one cell.
_SAMPLE_WIDTH = 500


class Dialect(NamedTuple):
    """The arguments of `csv.reader`."""

    delimiter: str
    quotechar: str = '"'
    escapechar: str | None = None

    def rows(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """Cut lines into cells."""
        return csv.reader(lines, skipinitialspace=True, **self._asdict())

    def row(self, line: str) -> list[str]:
        """Cut one line into cells."""
        try:
            return next(self.rows([line]), [])
        except csv.Error:  # A cell past the parser's size limit.
            return [line]


def detect_dialect(head: list[str], separator: str | None, options: Options) -> Dialect:
    """Judge a file by its first lines."""
    import clevercsv

    candidates = [separator] if separator else _expected(head, options) or _SEPARATORS
    # The detector's time grows with its sample.
    clipped = (line[:_SAMPLE_WIDTH] for line in head)
    sample = "\n".join(s + '"' * (len(s) == _SAMPLE_WIDTH and s.count('"') % 2) for s in clipped)
    with failing_as("The file is not a table"):
        found = clevercsv.Detector().detect(sample, candidates)
    quote = "'" if found and found.quotechar == "'" else '"'
    escape = "\\" if found and found.escapechar == "\\" else None
    if len(candidates) == 1:
        return Dialect(candidates[0], quote, escape)
    dialect = _against_rivals(
        Dialect((found and found.delimiter) or "", quote, escape), head, options
    )
    if not (dialect.delimiter or options.schema):
        raise DataError("No columns were found. Give the character between them with --separator.")
    return dialect._replace(delimiter=dialect.delimiter or _NO_SEPARATOR)


def _expected(head: list[str], options: Options) -> list[str]:
    """The separators that show the columns of a schema, by their names or else by their number."""
    schema, best, separators = options.schema, 0, []
    if schema is None or options.transpose:
        return []
    for line in head[: 1 if schema.width else None]:
        rows = {s: Dialect(s).row(line) for s in _SEPARATORS if s in line}
        counts = {s: options.count_known(row) for s, row in rows.items() if len(row) > 1}
        counts[_NO_SEPARATOR] = options.count_known([line.strip(' "')])
        if (most := max(counts.values())) > best:
            best, separators = most, [s for s, count in counts.items() if count == most]
        if best >= len(schema.columns):
            break
    if separators or not schema.width or len(head) > 2:  # More lines are enough for the detector.
        return separators
    # A comma may be a decimal mark and a space may be padding, so the others go first.
    return [s for s in ";\t|, " if 0 <= schema.width - len(Dialect(s).row(head[-1])) <= 1][:1]


def _against_rivals(found: Dialect, head: list[str], options: Options) -> Dialect:
    """If several separators fit every line, take the one that leaves the others in fewest words."""
    lines = head[len(head) // 8 :] if len(head) > 16 else head  # Past any titles.
    rivals = [
        found._replace(delimiter=s) for s in _SEPARATORS[:-1] if all(s in line for line in lines)
    ]
    if len(rivals) < 2:
        return found
    merits = {}
    for rival in rivals:
        rows = [rival.row(line) for line in lines]
        if len({len(row) for row in rows}) == 1 and len(rows[0]) > 1:
            cells = pa.array([cell.strip() for row in rows for cell in row])
            unparted = matching(cells, r"[,;\t|]") & np.isnan(read_numbers(cells, ())[0])
            known = max(options.count_known(rival.row(line)) for line in head[:5])
            merits[rival] = (-unparted.mean(), known)
    if len(merits) < 2 or (found.delimiter and found not in merits):
        return found
    best, *tied = (rival for rival, merit in merits.items() if merit == max(merits.values()))
    if tied:
        raise DataError(
            f"Both {best.delimiter!r} and {tied[0].delimiter!r} part every line into the same "
            "number of cells. Say which is meant with --separator."
        )
    return best
