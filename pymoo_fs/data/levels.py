"""The values of a category, however they are spelled."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import TypeVar

import numpy as np

from pymoo_fs.data.cells import Parsed, as_text
from pymoo_fs.data.notation import BLANKS, means_missing
from pymoo_fs.data.schema import Level

# Case carries meaning in genotypes such as "Aa" and "AaBb", and in symbols such as "mW".
_CASED_CODE = re.compile(r"(?i:(?:([a-z])\1)+)|[A-Za-z]{0,2}[a-z][A-Z][A-Za-z]?")
_MOST_GRADES = 6  # A to F. More single letters than these, in both cases, are an alphabet.
_NUMBER = re.compile(r"[+-]?\d+(\.\d*|,(?!\d{3}$)\d+)?")

Key = TypeVar("Key")


def present_values(cells: Parsed, j: int) -> tuple[str, ...]:
    """Return the distinct cells of a column, without those that mean missing."""
    values = cells.text(j).values
    if not cells.gappy[j]:
        return values
    kept = (value for value in values if value not in BLANKS and value not in cells.missing)
    if j in cells.declared or _are_initials(values):
        return tuple(kept)
    return tuple(value for value in kept if value in cells.literal or not means_missing(value))


def _are_initials(values: Sequence[str]) -> bool:
    """Whether "NA" stands among codes like "EU" and "AS", and so is one of them."""
    others = (value for value in values if value not in BLANKS)
    if not all(re.fullmatch("[A-Z]{2}", value) for value in others):
        return False
    # In a genotype such as "AG" it does mean missing.
    return not set("".join(values)) <= set("ACGTBN?") and not {"NO", "OK"} & set(values)


def sorted_levels(values: Iterable[str]) -> tuple[str, ...]:
    """Sort distinct values. An accent within its letter or after it is the same accent."""
    return tuple(sorted({_composed(value) for value in values}))


def spelled_alike(levels: Sequence[str]) -> list[list[str]]:
    """Return the sets of levels that differ only in letter case, width or a last full stop."""
    spellings = _grouped(levels, _folded)
    alike = {key: group for key, group in spellings.items() if len(group) > 1}
    letters = {key for key in alike if len(key) == 1}
    if len(letters) <= _MOST_GRADES and len(spellings) > 1:
        letters.clear()
    return [
        group
        for key, group in alike.items()
        if key not in letters and not any(map(_CASED_CODE.fullmatch, group))
    ]


def match_levels(
    values: Sequence[str], levels: Sequence[Level], missing: Sequence[str]
) -> tuple[np.ndarray, list[str]]:
    """Return the code of each value, or -1, and the unseen values, whose codes come last.

    A value is the level that it equals, else the only one that it spells in another way, else the
    only one that is the same number.
    """
    exact = {as_text(level): code for code, level in enumerate(levels)}
    spellings, numbers = _grouped(exact, _folded), _grouped(exact, _number)
    unseen: dict[str, int] = {}

    def code_of(value: str) -> int:
        if value in BLANKS or value in missing:
            return -1
        if value in exact:
            return exact[value]
        if len(alike := spellings.get(_folded(value), [])) == 1:
            return exact[alike[0]]
        if means_missing(value):
            return -1
        if len(equal := numbers.get(_number(value), [])) == 1:
            return exact[equal[0]]
        return unseen.setdefault(value, len(levels) + len(unseen))

    return np.array([code_of(_composed(value)) for value in values], np.int32), list(unseen)


def _composed(value: str) -> str:
    return unicodedata.normalize("NFC", value)


def _folded(value: str) -> str:
    return unicodedata.normalize("NFKC", value).casefold().removesuffix(".")


def _number(value: str) -> Decimal | str:
    """The number that a value stands for, exactly, or else the value."""
    value = {"true": "1", "false": "0"}.get(value.lower(), value)
    return Decimal(value.replace(",", ".")) if _NUMBER.fullmatch(value) else value


def _grouped(values: Iterable[str], key: Callable[[str], Key]) -> dict[Key, list[str]]:
    groups = defaultdict(list)
    for value in values:
        groups[key(value)].append(value)
    return groups
