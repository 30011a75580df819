"""Numbers and missing values as people write them.

Cells come in long flat Arrow arrays, so the table's shape does not affect speed.
"""

import math
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pymoo_fs.data.dataset import DataError

BLANKS = frozenset({"", "?"})
MISSING = BLANKS | {
    *("na", "n/a", "n.a.", "nan", "null", "<na>", "\\n"),
    *("#n/a", "#div/0!", "#value!", "#num!", "#null!"),
}
# Among words these may be categories in their own right.
MISSING_NUMBERS = frozenset({"none", "missing", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}"})

_EXPONENT = r"([eE][+-]?\d+)?"
_PLAIN = rf"^-?((0|[1-9]\d*)(\.\d*)?|\.\d+){_EXPONENT}$"
_CODE = r"^0\d+$"
_EITHER_MARK = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_SPACE = r"[ \x{a0}\x{202f}\x{2009}]"
_ONES = bytes.maketrans(b"23456789", b"11111111")
_TIDYING = (
    (rf"{_SPACE}?[$€£¥%]{_SPACE}?", ""),
    (r"\x{2212}", "-"),
    (r"^([\d.,]+)-$", r"-\1"),
    (r"^\(([\d.,]+)\)$", r"-\1"),
    (rf"(\d)(?:{_SPACE}|['\x{{2019}}])(\d\d)\B", r"\1\2"),
)


def _number_pattern(decimal: str, thousands: str) -> str:
    whole = rf"([1-9]\d{{0,2}}([{thousands}]\d{{3}})+|\d+)"
    return rf"(?i)^[+-]?(({whole}([{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}|inf|infinity)$"


def matching(cells: pa.Array, pattern: str) -> np.ndarray:
    """Return which cells match a regular expression."""
    return as_numpy(pc.match_substring_regex(cells, pattern))


def _shaped_like(cells: pa.Array, pattern: str) -> np.ndarray:
    """`matching`, for a pattern to which the digits 1 to 9 are alike.

    With those all written as 1, a million numbers have a few dozen shapes left to match.
    """
    nulls, offsets, text = cells.buffers()
    buffers = [nulls, offsets, pa.py_buffer(text.to_pybytes().translate(_ONES))]
    shapes = pa.Array.from_buffers(cells.type, len(cells), buffers, offset=cells.offset)
    shapes = shapes.dictionary_encode()
    return matching(shapes.dictionary, pattern).take(shapes.indices.to_numpy())


def among(cells: pa.Array, values: frozenset[str]) -> np.ndarray:
    """Return which cells are one of the values."""
    return as_numpy(pc.is_in(cells, pa.array(sorted(values), cells.type)))


def as_numpy(cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Copy an Arrow array of strings or flags into NumPy."""
    return np.array(cells.to_numpy(zero_copy_only=False))


def are_whole(numbers: np.ndarray) -> np.ndarray:
    """Return which columns hold no fraction."""
    whole = np.ones(numbers.shape[1], dtype=bool)
    for rows in (numbers[:100], numbers):  # The first rows spare most columns the full check.
        left = rows[:, whole]
        whole[whole] = ~(left > np.floor(left)).any(axis=0)
    return whole


def as_text(values: Iterable[object]) -> np.ndarray:
    """Write the values of a typed format as a text file would have them."""
    return np.array([_text(value) for value in values], dtype=object)


def _text(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value).strip()


class Cells:
    """The reading of a block of text cells, given row by row in chunks of whole rows.

    Attributes:
        numbers: Each cell's value, or NaN. "1,234" is 1.234 until `settle_thousands` is called.
        words: Which cells are neither a number nor a missing value.
        worded: Which columns are not plainly numeric.
    """

    def __init__(self, cells: pa.ChunkedArray, columns: int, missing: tuple[str, ...]) -> None:
        self._cells, self._formatted = cells, False
        self.numbers = np.full((len(cells) // columns, columns), np.nan)
        self.words = np.zeros(self.numbers.shape, dtype=bool)
        self._coded, self._doubtful = np.zeros((2, columns), dtype=bool)
        stop = 0
        for chunk in cells.chunks:
            start, stop = stop, stop + len(chunk) // columns
            self._read(chunk, slice(start, stop), missing)
        self.worded: np.ndarray = np.any(self.words, axis=0)
        self.worded[self._coded] |= are_whole(self.numbers[:, self._coded])
        self.worded[self._doubtful] |= np.isnan(self.numbers[:, self._doubtful]).all(axis=0)

    def _read(self, cells: pa.Array, rows: slice, missing: tuple[str, ...]) -> None:
        numbers, columns = self.numbers[rows].ravel(), self.numbers.shape[1]
        plain = _shaped_like(cells, _PLAIN)
        if missing:
            plain &= ~among(cells, frozenset(missing))
        numbers[plain] = pc.cast(cells.filter(plain), pa.float64())

        # The remaining cells need more work, which is done once for each distinct one.
        rest = cells.filter(~plain).dictionary_encode()
        distinct, index = rest.dictionary, rest.indices.to_numpy()
        lower = pc.utf8_lower(distinct)
        marked = among(distinct, frozenset(missing))
        values = np.where(marked, np.nan, _formatted_numbers(distinct))
        numbers[~plain] = values[index]
        self._formatted |= not np.isnan(values).all()

        def spread(flags: np.ndarray) -> np.ndarray:
            everywhere = np.zeros(len(cells), dtype=bool)
            everywhere[~plain] = flags[index]
            return everywhere.reshape(-1, columns)

        doubtful = among(lower, MISSING_NUMBERS)
        self.words[rows] = spread(np.isnan(values) & ~(marked | doubtful | among(lower, MISSING)))
        self._coded |= spread(matching(distinct, _CODE) & ~marked).any(axis=0)
        self._doubtful |= spread(doubtful).any(axis=0)

    def settle_thousands(self, decimal: str | None, rows: np.ndarray, *, european: bool) -> None:
        """Decide whether cells such as "1,234" and "1.234" are fractions or thousands.

        Other cells of the column decide, else `decimal`, else the other columns. Without any such
        evidence a point is a decimal point, unless the file looks `european`.
        """
        if not (self._formatted or european or decimal == ","):
            return
        shape = self.numbers.shape
        numeric = ~np.isnan(self.numbers) & (self.words.mean(axis=0) < 0.5)

        def where(pattern: str) -> np.ndarray:
            found = [_shaped_like(chunk, pattern) for chunk in self._cells.chunks]
            return np.concatenate(found).reshape(shape) & numeric

        either = where(r"^[^\d.,]*[1-9]\d{0,2}[.,]\d{3}[^\d.,]*$")
        if not either.any():
            return
        commas = where(",")
        shows_point = (where(r"^[^.]*\.[^.,]*$|,.*,") & ~either).any(axis=0)
        shows_comma = (where(r"^[^,]*,[^.,]*$|\..*\.") & ~either).any(axis=0)
        if decimal is None and shows_point.any() != shows_comma.any():
            decimal = "," if shows_comma.any() else "."
        undecided = shows_point == shows_comma
        if decimal is None:
            unclear = either & undecided & (commas | european | shows_comma.any())
            if unclear.any():
                row, column = np.argwhere(unclear)[0]
                raise DataError(
                    f"{self._cells[row * shape[1] + column].as_py()!r} in row {rows[row]}, column "
                    f"{column + 1} could be a fraction or thousands. "
                    "Give the decimal mark with --decimal '.' or --decimal ','."
                )
        thousands = either & (commas != np.where(undecided, decimal == ",", shows_comma))
        self.numbers[thousands] = np.round(self.numbers[thousands] * 1000, 6)


def _formatted_numbers(cells: pa.Array) -> np.ndarray:
    """Read decimal commas, thousands separators, currency and percentages; NaN for words."""
    values = np.full(len(cells), np.nan)
    hopeful = matching(cells, r"^[^\pL]+([eE][+-]?\d+)?$|^[+-]?(?i:inf|infinity)$")
    if not hopeful.any():
        return values
    tidy = cells = cells.filter(hopeful)
    for pattern, replacement in _TIDYING:
        if matching(tidy, pattern).any():
            tidy = pc.replace_substring_regex(tidy, pattern, replacement)
    found = np.full(len(cells), np.nan)
    either = matching(tidy, _EITHER_MARK)
    for decimal, thousands in (".,", ",."):
        fits = matching(tidy, _number_pattern(decimal, thousands)) & np.isnan(found)
        fits &= ~(either & as_numpy(pc.match_substring(tidy, thousands)))
        digits = pc.replace_substring(tidy.filter(fits), thousands, "")
        found[fits] = pc.cast(pc.replace_substring(digits, decimal, "."), pa.float64())
    found[as_numpy(pc.ends_with(cells, "%"))] /= 100
    values[hopeful] = found
    return values
