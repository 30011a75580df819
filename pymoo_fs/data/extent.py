"""How far a sheet of an .xlsx file reaches. The parser allocates every cell up to its last one."""

import re
import zipfile
from functools import reduce
from pathlib import Path
from xml.etree import ElementTree

from pymoo_fs.data.dataset import DataError
from pymoo_fs.data.source import check_size

_MOST_CELLS, _LEAST_FILLED = 20_000_000, 0.02
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def check_extent(path: Path, sheet: str) -> None:
    """Refuse a sheet whose few stray values would make it take gigabytes."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if (member := _member(archive, sheet)) is None:
            return
        check_size(size=member.file_size)
        cells = _FILLED_CELL.findall(archive.read(member))
    letters = max({column for column, _ in cells}, key=lambda c: (len(c), c), default=b"")
    width = reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)
    height = max(map(int, {row for _, row in cells}), default=0)
    if width * height > max(_MOST_CELLS, len(cells) / _LEAST_FILLED):
        raise DataError(
            f"The sheet {sheet!r} has {len(cells):,} values, but they reach to column "
            f"{letters.decode()} and row {height:,}. Delete the stray ones, or save it as CSV."
        )


def _member(archive: zipfile.ZipFile, sheet: str) -> zipfile.ZipInfo | None:
    parts = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    if not set(parts) <= set(archive.namelist()):
        return None
    book, links = (ElementTree.fromstring(archive.read(part)) for part in parts)
    ids = {
        v for s in book.iterfind(".//{*}sheet") if s.get("name") == sheet for v in s.attrib.values()
    }
    targets = tuple(link.get("Target", "").lstrip("/") for link in links if link.get("Id") in ids)
    return next((info for info in archive.infolist() if info.filename.endswith(targets)), None)
