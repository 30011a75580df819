"""Numbers and missing values as people write them. Each function takes an Arrow array of text."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

BLANKS = frozenset({"", "?"})
_MISSING = BLANKS | {
    *("na", "n/a", "n.a.", "nan", "null", "<na>", "\\n"),
    *("#n/a", "#div/0!", "#value!", "#num!", "#null!"),
}
# Any other error of a spreadsheet, in any language, or a column too narrow for its number.
_ERROR = r"^(#[¡¿]?[A-ZÀ-Ý/0]{2,}[!?]|#N/D|#NV|#GETTING_DATA|Err:\d{3}|#{5,})$"
# Among words these may be categories in their own right.
MISSING_NUMBERS = frozenset({"none", "missing", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}"})

# What a cell holds. A CODE has leading zeros, and a DASH is any of MISSING_NUMBERS.
PLAIN, FORMATTED, CODE, GAP, DASH, WORD = range(6)
# What a number tells of the decimal mark. "1,234" has an UNCLEAR_COMMA.
POINT, COMMA, UNCLEAR_POINT, UNCLEAR_COMMA = range(1, 5)

_EXPONENT = r"([eE][+-]?\d+)?"
_PLAIN = rf"^[+-]?(\d+\.?\d*|\.\d+){_EXPONENT}$"
_SPACE = r"[ \x{a0}\x{202f}\x{2009}]"
_FULL_WIDTH = r"^[\x{ff01}-\x{ff5e}]+$"
_TIDYING = (
    (rf"^([$€£¥]{_SPACE}*-|-{_SPACE}*[$€£¥])$", "0"),  # An accountant's zero.
    (rf"{_SPACE}*[$€£¥%]{_SPACE}*", ""),
    (r"\x{2212}", "-"),
    (r"^([\d.,]+)-$", r"-\1"),
    (r"^\(([\d.,]+)\)$", r"-\1"),
    (rf"(\d)(?:{_SPACE}|['\x{{2019}}])(\d\d)\B", r"\1\2"),
)


def matching(cells: pa.Array, pattern: str) -> np.ndarray:
    """Return which cells match a regular expression."""
    return np.array(pc.match_substring_regex(cells, pattern))


def means_missing(cell: str) -> bool:
    """Whether a cell is a marker such as "NA" or "#REF!"."""
    return cell.lower() in _MISSING or (
        cell.startswith(("#", "Err")) and bool(re.match(_ERROR, cell))
    )


def plain_numbers(cells: pa.ChunkedArray) -> np.ndarray | None:
    """Read cells the fast way if all are plain numbers or common gaps. Else return None."""

    def without_gaps(cells: pa.ChunkedArray) -> pa.ChunkedArray:
        cells = pc.ascii_trim_whitespace(cells)
        return pc.if_else(pc.is_in(cells, pa.array([*BLANKS, "NA"])), None, cells)

    for prepare in (lambda cells: cells, without_gaps):
        with suppress(pa.ArrowInvalid):
            prepare(cells[:200]).cast(pa.float64())  # A cast is slow to fail, so try a few.
            return prepare(cells).cast(pa.float64()).to_numpy()
    return None


def leading_zeros(cells: pa.Array) -> np.ndarray:
    """Return which cells are like "007"."""
    cells = pc.ascii_trim_whitespace(cells)
    found = np.array(pc.and_(pc.greater_equal(cells, "00"), pc.less(cells, "0:")))
    found[found] = matching(cells.filter(found), r"^\d+$")
    return found


def read_numbers(cells: pa.Array, missing: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's value or NaN, and what it holds. "1,234" is read as a fraction."""

    def among(cells: pa.Array, markers: Iterable[str]) -> np.ndarray:
        return np.array(pc.is_in(cells, pa.array(list(markers), cells.type)))

    values, marked = np.full(len(cells), np.nan), among(cells, missing)
    hopeful = matching(cells, rf"^[^\pL]+{_EXPONENT}$|^[+-]?(?i:inf|infinity)$") & ~marked
    plain = hopeful.copy()
    plain[hopeful] = matching(cells.filter(hopeful), _PLAIN)
    values[plain] = cells.filter(plain).cast(pa.float64())
    if (formatted := hopeful & ~plain).any():
        values[formatted] = _formatted_numbers(cells.filter(formatted))
    lower = pc.utf8_lower(cells)
    forms = {
        GAP: marked | among(lower, _MISSING) | matching(cells, _ERROR),
        DASH: among(lower, MISSING_NUMBERS),
        WORD: np.isnan(values),
        CODE: leading_zeros(cells),
        FORMATTED: formatted,
    }
    return values, np.select(list(forms.values()), list(forms), PLAIN).astype(np.uint8)


def _formatted_numbers(cells: pa.Array) -> np.ndarray:
    """Read decimal commas, thousands separators, currency and percentages; NaN for the rest."""
    if (wide := matching(cells, _FULL_WIDTH)).any():
        cells = pc.if_else(wide, pc.utf8_normalize(cells, "NFKC"), cells)
    tidy, values = cells, np.full(len(cells), np.nan)
    for pattern, replacement in _TIDYING:
        if matching(tidy, pattern).any():
            tidy = pc.replace_substring_regex(tidy, pattern, replacement)
    for decimal, thousands in (".,", ",."):
        whole = rf"([1-9]\d{{0,2}}([{thousands}]\d{{3}})+|\d+)"
        number = rf"({whole}([{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}"
        fits = matching(tidy, rf"(?i)^[+-]?({number}|inf|infinity)$") & np.isnan(values)
        fits &= ~matching(tidy, rf"^[+-]?[1-9]\d{{0,2}}[{thousands}]\d{{3}}$")
        digits = pc.replace_substring(tidy.filter(fits), thousands, "")
        values[fits] = pc.replace_substring(digits, decimal, ".").cast(pa.float64())
    values[np.array(pc.ends_with(cells, "%"))] /= 100
    return values


def decimal_signs(cells: pa.Array) -> np.ndarray:
    """Return what each number tells of the decimal mark, or 0."""
    signs = {
        UNCLEAR_POINT: r"^[^\d.,]*[1-9]\d{0,2}\.\d{3}[^\d.,]*$",
        UNCLEAR_COMMA: r"^[^\d.,]*[1-9]\d{0,2},\d{3}[^\d.,]*$",
        POINT: r"^[^.]*\.[^.,]*$|,.*,",
        COMMA: r"^[^,]*,[^.,]*$|\..*\.",
    }
    return np.select([matching(cells, sign) for sign in signs.values()], list(signs), 0)
