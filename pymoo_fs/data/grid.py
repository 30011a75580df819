"""Finding the table among the rows of a text file or a worksheet."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pymoo_fs.data.cells import Cells, as_numpy
from pymoo_fs.data.dataset import DataError, shorten
from pymoo_fs.data.header import is_header
from pymoo_fs.data.table import Options, Table, check_size

_BATCH_CELLS = 250_000
_SAMPLE_CELLS = 200_000
_TOTALS = {"total", "totals", "grand total", "sum"}


class Grid:
    """Rows of any length, held as flat arrays of trimmed cells, one for each batch of rows.

    Attributes:
        widths: The number of cells in each row.
        filled: The number of those that are not empty.
        extents: The position, from 1, of each row's last cell that is not empty.
    """

    def __init__(self, batches: Iterable[pa.Array]) -> None:
        self._parts: list[pa.Array] = []
        measures = []
        for batch in batches:
            # The last cell is the padding for short rows.
            cells = pa.concat_arrays([pc.utf8_trim_whitespace(batch.flatten()), pa.array([""])])
            self._parts.append(cells)
            measures.append(_measure(cells, batch.value_lengths().to_numpy()))
        if not any(part[2].any() for part in measures):
            raise DataError("The file is empty.")
        self._bounds = np.cumsum([0, *(part.shape[1] for part in measures)])
        self._starts, self.widths, self.filled, self._indents, self.extents = np.hstack(measures)

    def columns(self, rows: np.ndarray) -> np.ndarray:
        """Return the columns that these rows use, without the empty ones at either side."""
        return np.arange(self._indents[rows].min(), self.extents[rows].max())

    def block(self, rows: np.ndarray, columns: np.ndarray) -> pa.ChunkedArray:
        """Return a rectangle of cells, row by row. Rows and columns must be in order."""
        check_size(rows=len(rows), columns=len(columns))
        chunks, cuts = [], np.searchsorted(rows, self._bounds)
        for part in np.flatnonzero(np.diff(cuts)):
            cells, its_rows = self._parts[part], rows[cuts[part] : cuts[part + 1], None]
            absent = columns >= self.widths[its_rows]
            if absent.size == len(cells) - 1 and not absent.any():
                chunks.append(cells[:-1])  # All of the batch, which needs no copy.
            else:
                index = np.where(absent, len(cells) - 1, self._starts[its_rows] + columns)
                chunks.append(cells.take(index.ravel()))
        return pa.chunked_array(chunks, pa.string())

    def row(self, row: int) -> list[str]:
        """Return one row, from its first filled cell to its last."""
        rows = np.array([row])
        return self.block(rows, self.columns(rows)).to_pylist()


def _measure(cells: pa.Array, widths: np.ndarray) -> np.ndarray:
    """Each row's start, width, filled cells, empty cells at its left, and extent."""
    starts = np.cumsum(widths) - widths
    occupied = np.append(np.flatnonzero(as_numpy(pc.not_equal(cells, ""))), len(cells))
    ends = np.searchsorted(occupied, starts + widths)
    filled = np.diff(ends, prepend=0)
    extents = np.where(filled > 0, occupied[ends - 1] - starts + 1, 0)
    return np.array([starts, widths, filled, occupied[ends - filled] - starts, extents])


def in_batches(rows: Iterable[Sequence[str]]) -> Iterator[pa.Array]:
    """Pack rows into Arrow lists a few at a time, since Python's strings take far more memory."""
    cells: list[str] = []
    ends = [0]
    for row in rows:
        cells += row
        ends.append(len(cells))
        if len(cells) > _BATCH_CELLS:
            yield pa.ListArray.from_arrays(ends, pa.array(cells, pa.string()))
            cells, ends = [], [0]
    yield pa.ListArray.from_arrays(ends, pa.array(cells, pa.string()))


def table_from_rows(
    batches: Iterable[pa.Array], options: Options, *, european: bool = False
) -> Table:
    """Read batches of rows of text, leaving out titles, empty rows and footnotes."""
    grid = Grid(batches)
    rows = np.flatnonzero(grid.filled)
    rows = rows[rows >= options.skip_rows]
    if len(rows) < 2:
        raise DataError("The file needs at least two rows of data.")
    header, body = _split(grid, rows, options)
    if not len(body):
        raise DataError("The file has a header but no rows of data.")
    _check_widths(grid, header, body)
    columns = grid.columns(body if header is None else np.append(body, header))
    notices = []
    headings = [""] * len(columns)
    if header is not None:
        headings = _headings(grid, header, body, columns)
        body = _without_repeats(grid, header, body)
    others = rows[~np.isin(rows, body, kind="table")]
    others = others[others != header]
    if len(others):
        notices.append(
            f"Left out {len(others):,} row(s) of titles, notes or totals, from row "
            f"{others[0] + 1}: {shorten(' '.join(grid.row(others[0])))!r}."
        )
    cells = Cells(grid.block(body, columns), len(columns), options.missing)
    cells.settle_thousands(options.decimal, body + 1, european=european)
    return Table(
        headings,
        cells.numbers,
        cells.worded,
        text=_column_reader(grid, body, columns, cells.worded),
        row_numbers=body + 1,
        notices=notices,
    )


def _column_reader(
    grid: Grid, body: np.ndarray, columns: np.ndarray, worded: np.ndarray
) -> Callable[[int], np.ndarray]:
    """Columns of words are all fetched at once, as there may be thousands, and share strings."""
    coded = grid.block(body, columns[worded]).dictionary_encode().combine_chunks()
    distinct, places = as_numpy(coded.dictionary), np.cumsum(worded) - 1
    codes = coded.indices.to_numpy().reshape(len(body), worded.sum())

    def text(j: int) -> np.ndarray:
        if worded[j]:
            return distinct[codes[:, places[j]]]
        return as_numpy(grid.block(body, columns[j : j + 1]))

    return text


def _commonest(values: np.ndarray) -> int:
    """The mode; the largest one in a tie, since titles and notes are narrower than the table."""
    counts = np.bincount(values)
    return len(counts) - 1 - int(counts[::-1].argmax())


def _split(grid: Grid, rows: np.ndarray, options: Options) -> tuple[int | None, np.ndarray]:
    """Return the header row, if there is one, and the rows of data."""
    tabular = rows[grid.filled[rows] > 1]
    if len(tabular) < 2:
        raise DataError(
            "Only one column was found, but a target and a feature are needed. "
            "If the file has more, give the character between them with --separator."
        )
    width, filled = _commonest(grid.widths[tabular]), _commonest(grid.filled[tabular])
    spanning = (grid.filled[rows] > max(1, filled / 2)) | (grid.filled[rows] >= filled)
    full = grid.widths[rows] >= min(width, _commonest(grid.extents[tabular]))

    def is_prose(index: int) -> bool:
        first = grid.row(rows[index])[0]
        return any(map(str.isalpha, first)) or not any(map(str.isdigit, first))

    start, stop = 0, len(rows)
    while start < stop - 1 and not (spanning[start] and full[start]) and is_prose(start):
        start += 1
    while stop - 1 > start and (
        (grid.filled[rows[stop - 1]] == 1 and is_prose(stop - 1))
        or grid.row(rows[stop - 1])[0].lower().rstrip(":") in _TOTALS
    ):
        stop -= 1

    found = _has_header(grid, rows[start:stop], options)
    # A header with too few names looks like a title, and must not be passed over as one.
    above = start > 0 and spanning[start - 1] and options.header is not False
    if found is False and above and _has_header(grid, rows[start - 1 : stop], options):
        return rows[start - 1], rows[start:stop]
    if options.header is not None:
        found = options.header
    if found is None:
        raise DataError(
            f"Row {rows[start] + 1} ({shorten(', '.join(grid.row(rows[start])))}) could be "
            "column names or data. Say which with --header or --no-header."
        )
    return rows[start] if found else None, rows[start + found : stop]


def _has_header(grid: Grid, rows: np.ndarray, options: Options) -> bool | None:
    count = np.clip(_SAMPLE_CELLS // grid.extents[rows].max(), 12, 1000)
    # Spread out, because a file sorted by class shows only one class at its top.
    sample = rows[np.unique(np.geomspace(1, len(rows), count).round().astype(int) - 1)]
    sample = rows if len(rows) <= count else sample
    columns = grid.columns(sample)
    block = grid.block(sample, columns)
    text = as_numpy(block).reshape(len(sample), -1)
    return is_header(text, Cells(block, len(columns), options.missing), options.mentioned)


def _check_widths(grid: Grid, header: int | None, body: np.ndarray) -> None:
    """Refuse a ragged row: its cells may have moved into the wrong columns."""
    widths, extents = grid.widths[body], grid.extents[body]
    usual = _commonest(widths)
    needed = extents[widths == usual].max()
    if header is not None and grid.extents[header] <= usual:
        needed = max(needed, grid.extents[header])
    ragged = body[(widths < needed) | (extents > needed)]
    if len(ragged):
        row = ragged[0]
        cause = (
            "Is the file cut short?"
            if row == body[-1] and grid.widths[row] < needed
            else "Look for a missing cell or an unquoted separator, or set --separator."
        )
        raise DataError(
            f"Row {row + 1} has {grid.widths[row]:,} cell(s), but the table has {needed:,} "
            f"columns. {cause}"
        )


def _headings(grid: Grid, header: int, body: np.ndarray, columns: np.ndarray) -> list[str]:
    headings = grid.block(np.array([header]), columns).to_pylist()
    shortfall = columns[-1] + 1 - grid.widths[header]
    if shortfall == 1:
        # R writes no heading above its row names.
        first = grid.block(body, columns[:1])
        if len(first.unique()) == len(body) and not pc.any(pc.match_substring(first, ".")).as_py():
            return ["", *headings[:-1]]
    if shortfall > 0 or grid.extents[header] > grid.widths[body].max():
        raise DataError(
            f"The header in row {header + 1} has {grid.extents[header]:,} names, but the rows have "
            f"{_commonest(grid.widths[body]):,} cells. Check --separator, or pass over a title "
            "with --skip-rows."
        )
    return headings


def _without_repeats(grid: Grid, header: int, body: np.ndarray) -> np.ndarray:
    """Leave out the copies of the header that joining several files leaves behind."""
    names = grid.row(header)
    last = np.array([grid.extents[header] - 1])
    suspects = body[as_numpy(pc.equal(grid.block(body, last), names[-1]))]
    if not any(map(str.isalpha, names[-1])):
        return body
    repeats = [row for row in suspects if grid.row(row) == names]
    return body[~np.isin(body, repeats)]
