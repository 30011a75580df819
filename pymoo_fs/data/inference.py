"""The type of each column: numbers or categories."""

import re
import unicodedata
from functools import cache

import numpy as np

from pymoo_fs.data.cells import Parsed, are_whole
from pymoo_fs.data.dataset import DataError, listing, shorten
from pymoo_fs.data.notation import BLANKS, MISSING, WORD
from pymoo_fs.data.roles import Roles
from pymoo_fs.data.schema import Column
from pymoo_fs.data.screening import FEW_VALUES, names_subjects, screen_text
from pymoo_fs.data.source import Source


def infer_target(source: Source, cells: Parsed, j: int, roles: Roles, decimal: str) -> Column:
    """Return the type of the target."""
    name, numbers = source.names[j], cells.numbers[:, j]
    declared = j in roles.categorical or j in source.nominal
    # Beside grades such as 1, 2 and 3, "None" is a class.
    graded = (
        not cells.worded[j] and np.isnan(numbers).any() and len(np.unique(numbers)) <= FEW_VALUES
    )
    if cells.worded[j] or graded:
        values = present_values(cells.text(j).values, cells.missing, declared)
        if cells.worded[j] and not declared and j not in source.textual:
            source.notices += _check_stray_words(cells, j, name)
        if cells.worded[j] or "none" in map(str.lower, values):
            return Column(name, "category", levels=levels_of(values))
    finite = numbers[np.isfinite(numbers)]
    whole = are_whole(finite[:, None])[0] and (np.abs(finite) < 2**53).all()
    return Column(name, "integer" if whole else "number", decimal or None)


def infer_categories(
    source: Source, cells: Parsed, places: list[int], roles: Roles
) -> tuple[dict[int, Column], dict[int, str]]:
    """Return the type of each text column that is a feature, and why each other one is not."""
    columns, reasons = {}, {}
    # The columns of a wide table have few sets of values among them.
    present_in, levels_in = cache(present_values), cache(levels_of)
    has_numbers = ~np.isnan(cells.numbers[:, places]).all(axis=0)
    for j, mixed in zip(places, has_numbers.tolist(), strict=True):
        name, heading, text = source.names[j], source.headings[j], cells.text(j)
        declared = j in roles.categorical or j in source.nominal
        values = present_in(text.values, cells.missing, declared)
        reason = screen_text(values, text.rows_with(values), len(text.codes), heading)
        if j in roles.keep or (j in roles.categorical and reason not in ("empty", "constant")):
            reason = None
        # Measurements with a stray word are as scattered as identifiers: tell them apart.
        if mixed and not (declared or j in source.textual or (reason and names_subjects(heading))):
            notices = _check_stray_words(cells, j, name)
            source.notices += [] if reason else notices
        if reason:
            reasons[j] = reason
        else:
            columns[j] = Column(name, "category", levels=levels_in(values))
    return columns, reasons


def present_values(
    values: tuple[str, ...], missing: tuple[str, ...], declared: bool
) -> tuple[str, ...]:
    """Leave out the values that mean missing. In a `declared` category, "NA" does not."""
    markers = BLANKS if declared or _are_initials(values) else MISSING
    return tuple(value for value in values if value.lower() not in markers and value not in missing)


def levels_of(values: tuple[str, ...]) -> tuple[str, ...]:
    """Sort values. An accent may be stored within its letter or after it, and looks the same."""
    return tuple(sorted({unicodedata.normalize("NFC", value) for value in values}))


def _are_initials(values: tuple[str, ...]) -> bool:
    """Whether "NA" stands among codes like "EU" and "AS", and so is one of them."""
    others = (value for value in values if value not in BLANKS)
    if not all(re.fullmatch("[A-Z]{2}", value) for value in others):
        return False
    # In a genotype such as "AG" it does mean missing.
    return not set("".join(values)) <= set("ACGTBN?") and not {"NO", "OK"} & set(values)


def _check_stray_words(cells: Parsed, j: int, name: str) -> list[str]:
    """Refuse a numeric column with a few words in it. Return notices of other mixtures."""
    numbers = cells.numbers[~np.isnan(cells.numbers[:, j]), j]
    stray = np.flatnonzero(cells.forms[:, j] == WORD)
    if not len(numbers):
        return []
    if not len(stray):
        return [f"{name!r} has leading zeros, so it was read as codes and not as quantities."]
    words, levels = list(dict.fromkeys(cells.text(j).cells()[stray])), len(np.unique(numbers))
    rare = len(stray) <= max(1, 0.02 * len(cells.frame)) and len(numbers) > 2 * len(stray)
    if rare or (levels > FEW_VALUES and len(words) <= max(FEW_VALUES, levels / 10)):
        others = f" (and {len(stray) - 1:,} more cells)" if len(stray) > 1 else ""
        raise DataError(
            f"Row {cells.frame.index[stray[0]]} of the numeric column {name!r} "
            f"holds {shorten(words[0])!r}{others}. Correct it, name it with --missing, or "
            "give the column to --categorical or --drop."
        )
    return [f"{name!r} mixes numbers with words ({listing(words, 3)}), so it was read as text."]
