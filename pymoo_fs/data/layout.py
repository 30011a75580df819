"""Finding the table among the rows of a text file or a worksheet."""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pymoo_fs.data.cells import as_text, flatten
from pymoo_fs.data.dataset import DataError, shorten
from pymoo_fs.data.header import is_header
from pymoo_fs.data.schema import Schema
from pymoo_fs.data.source import Options, Source

_SAMPLE_CELLS = 200_000
_TOP_ROWS = 40
_TOTALS = {"total", "totals", "grand total", "sum"}


def find_table(rows: pd.DataFrame, widths: pd.Series, options: Options) -> Source:
    """Leave out titles, empty rows and footnotes, and take the headings from the header.

    Args:
        rows: All rows, padded to one width and indexed by their number from 1.
        widths: How many cells each had before it was padded.
    """
    rows = _without(rows, rows.index <= options.skip_rows)
    are_new = options.schema is not None and not options.transpose
    if options.schema and are_new:
        rows, start, stop, has_header = _new_bounds(rows, widths, options, options.schema)
        widths = widths.clip(lower=1)
    else:
        rows = _without(rows, _empty(rows))
        start, stop, has_header = _bounds(rows, widths, options)
    header, body = rows.iloc[start : start + has_header], rows.iloc[start + has_header : stop]
    if body.empty:
        raise DataError("The file has a header but no rows of data.")
    _check_widths(header, body, widths)
    used = np.flatnonzero(used_columns(body) | used_columns(header))
    if are_new and not has_header:  # Positions count, those of empty columns too.
        used = np.arange(_commonest(widths[body.index]))
    columns = slice(used[0], used[-1] + 1)
    headings = [""] * (used[-1] + 1 - used[0])
    if has_header:
        headings = _headings(header, body, widths, columns)
        body = _without(body, _repeats(header, body))
    source = Source(body.iloc[:, columns].set_axis(headings, axis=1), positional=not has_header)
    if len(header) + len(body) < len(rows):
        others = rows.index.difference(body.index).difference(header.index)
        source.notices.append(
            f"Left out {len(others):,} row(s) of titles, notes or totals, from row "
            f"{others[0]}: {shorten(' '.join(_words(rows.loc[others[0]])))!r}."
        )
    inner = widths.loc[body.index[0] : body.index[-1]] if are_new else widths[:0]
    if len(empty := inner.index[inner > 1].difference(rows.index)):
        source.notices.append(f"Left out {len(empty):,} empty row(s), from row {empty[0]}.")
    return source


def _bounds(rows: pd.DataFrame, widths: pd.Series, options: Options) -> tuple[int, int, bool]:
    """Return where the table starts and stops, and whether its first row is a header."""
    if len(rows) < 2:
        raise DataError("The file needs at least two rows of data.")
    sample = _sample(rows)
    filled = _filled(sample)
    tabular = filled.sum(axis=1) > 1
    if tabular.sum() < 2 - options.transpose:
        raise DataError(
            "Only one column was found, but a target and a feature are needed. "
            "If the file has more, give the character between them with --separator."
        )
    usual = _commonest(filled.sum(axis=1)[tabular])
    width = min(_commonest(widths[sample.index[tabular]]), _commonest(_extents(filled)[tabular]))
    words = cache(lambda i: _words(rows.iloc[i]))

    def spans(i: int) -> bool:
        # The corner above the features' names may be empty.
        count = len(words(i)) + (options.transpose and not as_text(rows.iat[i, 0]))
        return count > max(1, usual / 2) or count >= usual

    def is_title(i: int) -> bool:
        return not (spans(i) and widths[rows.index[i]] >= width) and _is_prose(words(i))

    def is_footer(i: int) -> bool:
        return (len(words(i)) == 1 and _is_prose(words(i))) or _is_total(words(i))

    def starts_with_header(start: int) -> bool | None:
        # Spread out, because a file sorted by class shows only one class at its top.
        return is_header(_sample(rows.iloc[start:stop], top_heavy=True), options)

    start, stop = 0, len(rows)
    while start < stop - 1 and is_title(start):
        start += 1
    while stop - 1 > start and is_footer(stop - 1):
        stop -= 1
    found = options.transpose or starts_with_header(start)
    # A header with too few names looks like a title, and must not be passed over as one.
    above = start > 0 and spans(start - 1) and options.header is not False
    if above and (options.transpose or (found is False and starts_with_header(start - 1))):
        return start - 1, stop, True
    found = found if options.header is None else options.header
    if found is None:
        raise DataError(
            f"Row {rows.index[start]} ({shorten(', '.join(words(start)))}) could be "
            "column names or data. Say which with --header or --no-header."
        )
    return start, stop, found


def _new_bounds(
    rows: pd.DataFrame, widths: pd.Series, options: Options, schema: Schema
) -> tuple[pd.DataFrame, int, int, bool]:
    """`_bounds` for new rows, and those rows without the empty ones that are not data.

    There may be one row and one column, so only the schema shows the header, and a row is data
    unless it is plainly not.
    """
    empty = _empty(rows)
    if empty.all():
        raise DataError("The file has no rows of data.")
    full = np.flatnonzero(~empty)
    words = cache(lambda i: _words(rows.iloc[i]))
    levels = {level for column in schema.columns for level in column.levels}
    width = _commonest(widths[rows.index[full[:_SAMPLE_CELLS]]])

    def is_note(i: int) -> bool:
        if width == 1 or empty[i] or words(i)[0] in levels:
            return False
        is_sentence = widths[rows.index[i]] < width or " " in words(i)[0]
        return _is_total(words(i)) or (len(words(i)) == 1 and is_sentence and _is_prose(words(i)))

    start, known = next((i for i in map(int, full) if not is_note(i)), full[0]), 0
    for i in full[: 0 if options.header is False else _TOP_ROWS]:
        if (count := options.count_known(words(i))) > known:
            start, known = i, count
        if known == len(schema.columns) or schema.width:
            break
    has_header = options.header
    if has_header is None:
        sample = _sample(rows.iloc[full[full >= start]], top_heavy=True)
        has_header = bool(known or not schema.width) or (
            len(sample) > 1 and levels.isdisjoint(words(start)) and bool(is_header(sample, options))
        )
    if has_header and start + 1 < full[-1] and levels.isdisjoint(words(start + 1)):
        empty[start + 1] = not any(map(str.isalnum, "".join(words(start + 1))))  # a rule of dashes
    # If the file has nothing but the schema's columns, a row of empty cells is a row of gaps.
    below = (np.arange(len(rows)) > start) & (known == len(words(start)))
    lengths = widths[rows.index].to_numpy()
    is_gap = (lengths >= width) | ((width == 1) & (np.arange(len(rows)) < full[-1]))
    kept = ~empty | (below & is_gap)
    stop = np.flatnonzero(kept)[-1] + 1
    while stop - 1 > start and (is_note(stop - 1) or not kept[stop - 1]):
        stop -= 1
    return _without(rows, ~kept), kept[:start].sum(), kept[:stop].sum(), has_header


def _is_prose(words: list[str]) -> bool:
    return any(map(str.isalpha, words[0])) or not any(map(str.isdigit, words[0]))


def _is_total(words: list[str]) -> bool:
    return words[0].lower().rstrip(":") in _TOTALS


def _check_widths(header: pd.DataFrame, body: pd.DataFrame, widths: pd.Series) -> None:
    """Refuse a ragged row: its cells may have moved into the wrong columns."""
    if widths.min() == widths.max():
        return
    widths = widths[body.index]
    odd = widths.to_numpy() != (usual := _commonest(widths))
    if not odd.any():
        return
    needed = _extents(np.array([used_columns(body[~odd]), used_columns(header)]))
    needed = needed[needed <= usual].max()
    ragged = widths[odd][(widths[odd] < needed) | (_extents(_filled(body[odd])) > needed)]
    for row, width in ragged.items():
        cause = "Look for a missing cell or an unquoted separator, or set --separator."
        if row == body.index[-1] and width < needed:
            cause = "Is the file cut short?"
        raise DataError(
            f"Row {row} has {width:,} cell(s), but the table has {needed:,} columns. {cause}"
        )


def _headings(
    header: pd.DataFrame, body: pd.DataFrame, widths: pd.Series, columns: slice
) -> list[str]:
    headings = [as_text(cell) for cell in header.iloc[0].tolist()[columns]]
    named, count = widths[header.index[0]], _extents(_filled(header))[0]
    if columns.stop - named == 1:  # R writes no heading above its row names.
        first = body.iloc[:, columns.start]
        if first.is_unique and first.str.fullmatch(r"\s*-?\d*\.\d+").mean() < 0.5:
            return ["", *headings[:-1]]
    if columns.stop > named or (count > widths[body.index[0]] and count > widths[body.index].max()):
        raise DataError(
            f"The header in row {header.index[0]} has {count:,} names, but the rows have "
            f"{_commonest(widths[body.index]):,} cells. Check --separator, or pass over a title "
            "with --skip-rows."
        )
    return headings


def _repeats(header: pd.DataFrame, body: pd.DataFrame) -> np.ndarray:
    """Which rows are the copies of the header that joining several files leaves behind."""
    names, last = _words(header.iloc[0]), _extents(_filled(header))[0] - 1
    found = np.array(pc.match_substring(flatten(body.iloc[:, [last]]), names[-1]))
    found &= any(map(str.isalpha, names[-1]))
    if found.any():
        found[found] = [_words(row) == names for row in body[found].to_numpy()]
    return found


def _words(row: pd.Series | np.ndarray) -> list[str]:
    return [word for word in map(as_text, row.tolist()) if word]


def _filled(rows: pd.DataFrame) -> np.ndarray:
    cells = flatten(rows)
    filled = pc.and_not(pc.not_equal(cells, ""), pc.utf8_is_space(cells))
    return np.array(filled, dtype=bool).reshape(rows.shape, order="F")


def _empty(rows: pd.DataFrame) -> np.ndarray:
    """Which rows are empty. The first column shows that most are not."""
    empty = np.array(~_filled(rows.iloc[:, :1]).any(axis=1))
    if empty.any():
        empty[empty] = ~_filled(rows[empty]).any(axis=1)
    return empty


def used_columns(rows: pd.DataFrame) -> np.ndarray:
    """Which columns hold anything. The first row shows that most do."""
    used = np.array(_filled(rows.iloc[:1]).any(axis=0))
    used[~used] = _filled(rows.iloc[:, ~used]).any(axis=0)
    return used


def _extents(filled: np.ndarray) -> np.ndarray:
    """The position, from 1, of each row's last filled cell."""
    return (filled.shape[1] - filled[:, ::-1].argmax(axis=1)) * filled.any(axis=1)


def _without(rows: pd.DataFrame, unwanted: np.ndarray) -> pd.DataFrame:
    return rows[~unwanted] if unwanted.any() else rows


def _sample(rows: pd.DataFrame, *, top_heavy: bool = False) -> pd.DataFrame:
    count = np.clip(_SAMPLE_CELLS // rows.shape[1], 12, 1000)
    picks = (np.geomspace if top_heavy else np.linspace)(1, len(rows), count)
    return rows if len(rows) <= count else rows.iloc[np.unique(picks.round().astype(int) - 1)]


def _commonest(values: pd.Series | np.ndarray) -> int:
    """The mode; the largest one in a tie, since titles and notes are narrower than the table."""
    counts = np.bincount(values)
    return len(counts) - 1 - int(counts[::-1].argmax())
