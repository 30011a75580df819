"""Numbers and missing values as people write them. Each function takes an Arrow array of text."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

BLANKS = frozenset({"", "?"})
_MARKER = r"(?i:\??|na|n/a|n\.a\.|nan|null|<na>|\\n|#n/a|#div/0!|#value!|#num!|#null!)"
# Any other error of a spreadsheet, in any language, or a column too narrow for its number.
_ERROR = r"#[¡¿]?[A-ZÀ-Ý/0]{2,}[!?]|#N/D|#NV|#GETTING_DATA|Err:\d{3}|#{5,}"
_MISSING = re.compile(f"^({_MARKER}|{_ERROR})$")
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
    return bool(_MISSING.match(cell))


def gaps(cells: pa.Array, missing: Collection[str]) -> np.ndarray:
    """Return which cells mean missing, by a common marker or by one of the user's."""
    return matching(cells, _MISSING.pattern) | _among(cells, missing)


def cast_all(
    cells: pa.ChunkedArray, cast: Callable[[pa.ChunkedArray], pa.ChunkedArray]
) -> pa.ChunkedArray | None:
    """Cast every cell, if need be without padding and common gaps. Return None if one fails."""

    def without_gaps(cells: pa.ChunkedArray) -> pa.ChunkedArray:
        cells = pc.ascii_trim_whitespace(cells)
        return pc.if_else(pc.is_in(cells, pa.array([*BLANKS, "NA"])), None, cells)

    for prepare in (lambda cells: cells, without_gaps):
        with suppress(ValueError):
            cast(prepare(cells[:200]))  # A cast is slow to fail, so try a few.
            return cast(prepare(cells))
    return None


def point_numbers(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cast cells such as "-1.5" and "2e3"."""
    return cells.cast(pa.float64())


def comma_numbers(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cast cells such as "-1,5". A point or an exponent beside them may mean thousands."""
    if pc.any(pc.not_equal(pc.ascii_ltrim(cells, "-0123456789,"), "")).as_py():
        raise ValueError("Not every cell is a number with a decimal comma.")
    return point_numbers(pc.replace_substring(cells, ",", ".", max_replacements=1))


def leading_zeros(cells: pa.Array) -> np.ndarray:
    """Return which cells are like "007"."""
    # Two comparisons spare the expression all cells but these and the padded ones.
    coded = pc.and_(pc.greater_equal(cells, "00"), pc.less(cells, "0:"))
    found = np.array(pc.or_(coded, pc.less(cells, "!")))
    found[found] = matching(cells.filter(found), r"^\s*0\d+\s*$")
    return found


def read_numbers(cells: pa.Array, missing: Collection[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's value or NaN, and what it holds. "1,234" is read as a fraction."""
    values, absent = np.full(len(cells), np.nan), gaps(cells, missing)
    hopeful = matching(cells, rf"^[^\pL:]+{_EXPONENT}$|^[+-]?(?i:inf|infinity)$") & ~absent
    plain = hopeful.copy()
    plain[hopeful] = matching(cells.filter(hopeful), _PLAIN)
    values[plain] = cells.filter(plain).cast(pa.float64())
    if (formatted := hopeful & ~plain).any():
        values[formatted] = _formatted_numbers(cells.filter(formatted))
    forms = {
        GAP: absent,
        DASH: _among(pc.utf8_lower(cells), MISSING_NUMBERS),
        WORD: np.isnan(values),
        CODE: leading_zeros(cells),
        FORMATTED: formatted,
    }
    return values, np.select(list(forms.values()), list(forms), PLAIN).astype(np.uint8)


def _among(cells: pa.Array, markers: Collection[str]) -> np.ndarray:
    if not markers:
        return np.zeros(len(cells), dtype=bool)
    return np.array(pc.is_in(cells, pa.array(list(markers), cells.type)))


def _formatted_numbers(cells: pa.Array) -> np.ndarray:
    """Read decimal commas, thousands separators, currency and percentages; NaN for the rest."""
    if (wide := matching(cells, _FULL_WIDTH)).any():
        cells = pc.if_else(wide, pc.utf8_normalize(cells, "NFKC"), cells)
    tidy, values = cells, np.full(len(cells), np.nan)
    for pattern, replacement in _TIDYING:
        tidy = pc.replace_substring_regex(tidy, pattern, replacement)
    for decimal, thousands in (".,", ",."):
        whole = rf"([1-9]\d{{0,2}}([{thousands}]\d{{3}})+|\d+)"
        number = rf"({whole}([{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}"
        fits = matching(tidy, rf"(?i)^[+-]?({number}|inf|infinity)$") & np.isnan(values)
        fits &= ~matching(tidy, rf"^[+-]?[1-9]\d{{0,2}}[{thousands}]\d{{3}}{_EXPONENT}$")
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
