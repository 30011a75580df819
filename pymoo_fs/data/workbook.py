"""Excel and OpenDocument workbooks."""

import datetime
from pathlib import Path

import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from pymoo_fs.data.dataset import DataError, failing_as, listing
from pymoo_fs.data.extent import check_extent
from pymoo_fs.data.layout import find_table
from pymoo_fs.data.source import NameOrPosition, Options, Source, check_size

_TOP_ROWS = 40


def read_workbook(path: Path, options: Options) -> Source:
    """Read the sheet that holds a table, or the one that the options name."""
    with (
        failing_as("The file is not a readable workbook"),
        CalamineWorkbook.from_path(path) as book,
    ):
        sheet = (
            _only_table(path, book, options)
            if options.sheet is None
            else _load(path, book, _named(book, options.sheet))
        )
        check_size(rows=sheet.total_height, columns=sheet.total_width)
        # One stray cell can make a sheet a million rows long. New rows may be empty, and count.
        numbered = enumerate(sheet.iter_rows() if sheet.height else (), start=1)
        records = {n: row for n, row in numbered if options.schema or row.count("") < len(row)}
    rows = pd.DataFrame(list(records.values()), list(records), dtype=object)
    if any(datetime.timedelta in map(type, row) for row in records.values()):
        rows = rows.apply(_as_durations)
    return find_table(rows, pd.Series(rows.shape[1], rows.index), options)


def _only_table(path: Path, book: CalamineWorkbook, options: Options) -> CalamineSheet:
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = [_load(path, book, name) for name in visible or book.sheet_names]
    tables = [sheet for sheet in sheets if sheet.height > 2 and sheet.width > 1]
    if options.schema:
        tops = [sheet.to_python(nrows=_TOP_ROWS) for sheet in sheets]
        found = [max(map(options.count_known, top), default=0) for top in tops]
        tables = [s for s, n in zip(sheets, found, strict=True) if n == max(found) > 0] or tables
    if len(tables) > 1:
        choices = listing([sheet.name for sheet in tables])
        raise DataError(f"Several sheets hold a table: {choices}. Choose one with --sheet.")
    return (tables or sheets)[0]


def _named(book: CalamineWorkbook, wanted: NameOrPosition) -> str:
    names = book.sheet_names
    at = {str(position): name for position, name in enumerate(names, start=1)}.get(str(wanted))
    named = {name.casefold(): name for name in names}.get(str(wanted).casefold())
    named = named if isinstance(wanted, str) else None
    if at and named and at != named and not at.isdecimal():
        raise DataError(
            f"--sheet {wanted} could be the sheet of that name, or {at!r} in that position. "
            f"Give {names.index(named) + 1} for the first, or {at!r} for the second."
        )
    if name := named or at:
        return name
    raise DataError(f"--sheet: there is no sheet {wanted!r}. The sheets are {listing(names)}.")


def _load(path: Path, book: CalamineWorkbook, name: str) -> CalamineSheet:
    check_extent(path, name)
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _as_durations(cells: pd.Series) -> pd.Series:
    """Among durations, those under a day may be stored as times of day."""
    if datetime.timedelta not in map(type, cells):
        return cells
    spans = [pd.Timedelta(str(cell)) if isinstance(cell, datetime.time) else cell for cell in cells]
    return pd.Series(spans, cells.index, object)
