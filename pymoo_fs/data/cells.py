"""The cells of a DataFrame as numbers and as text, before any column has a type.

Short columns are handled many at a time, so that a wide table costs little work per column.
"""

import copy
import datetime
import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pymoo_fs.data import notation
from pymoo_fs.data.notation import (
    CODE,
    COMMA,
    DASH,
    FORMATTED,
    GAP,
    PLAIN,
    POINT,
    UNCLEAR_COMMA,
    UNCLEAR_POINT,
    WORD,
)

_BATCH_CELLS = 200_000
_LONG_ROWS = 20_000
_TOP_ROWS = 200


class Text(NamedTuple):
    """A column's distinct cells, trimmed, and which of them each row has."""

    values: tuple[str, ...]
    codes: np.ndarray

    def cells(self) -> np.ndarray:
        """Return the cell of each row."""
        return np.array(self.values, dtype=object)[self.codes]

    def rows_with(self, values: Collection[str]) -> int:
        """Return how many rows have one of some of the values."""
        if len(values) == len(self.values):
            return len(self.codes)
        wanted = set(values)
        return int(np.array([value in wanted for value in self.values])[self.codes].sum())


class Parsed:
    """What each cell of a frame says.

    Args:
        missing: The user's markers of a missing value.
        only: The columns to read, if not all.
        textual: Columns that are text even if they hold numbers.
        declared: Those of them in which only an empty cell or "?" is missing.
        literal: Markers such as "NA" that are text in this file.
        skim: Columns in which only gaps are looked for, if a sample shows `scattered` words.

    Attributes:
        numbers: Each cell's value, or NaN. "1,234" is 1.234 until `settle_decimals` is called.
        forms: What each cell holds, in the terms of `notation`.
        worded: Which columns are not numeric.
        mixed: Which of those have numbers too.
        gappy: Which columns have a cell that may mean missing.
        marks: The decimal mark of each column, or "" if it is unknown.
        skimmed: The columns of `skim` that were not read in full.
        unsettled: Which cells could still be a fraction or thousands.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        missing: tuple[str, ...] = (),
        *,
        only: Sequence[int] | None = None,
        textual: Collection[int] = (),
        declared: Collection[int] = (),
        literal: Collection[str] = (),
        skim: Collection[int] = (),
    ) -> None:
        self.positions = range(frame.shape[1]) if only is None else only
        self.frame = frame = frame if only is None else frame.iloc[:, only]
        self.missing, self.declared, self.literal = missing, declared, literal
        self.numbers = np.empty(frame.shape, order="F")
        self.forms = np.zeros(frame.shape, np.uint8, order="F")
        self.unsettled = np.zeros(frame.shape, bool, order="F")
        self.worded = np.isin(range(frame.shape[1]), list(textual))
        self.marks = np.full(frame.shape[1], ".")
        self._texts: dict[int, Text] = {}
        self.skimmed: set[int] = set()
        self._plain = np.zeros(frame.shape[1], bool)
        numeric = are_numeric(frame) & ~self.worded
        dated = np.array([dtype.kind == "M" for dtype in frame.dtypes.tolist()])
        self.numbers[:, numeric] = frame.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan)
        self.numbers[:, dated], self.worded[dated] = np.nan, True
        self.forms[:, dated] = np.where(frame.iloc[:, dated].isna(), GAP, WORD)
        self._written = np.flatnonzero(~(numeric | dated))
        for columns in self._batches():
            cells, j = flatten(frame.iloc[:, columns]), columns[0]
            if not (self._read_plain(cells, columns) or (j in skim and self._skim(cells, j))):
                self._read(cells, columns)
        for marker in missing:  # By value too, so that -999 matches -999.0.
            with suppress(ValueError):
                self.numbers[self.numbers == float(marker)] = np.nan
        self.forms[np.isnan(self.numbers) & (self.forms < GAP)] = GAP
        self.gappy = np.array((self.forms == GAP).any(axis=0))
        self.mixed = self.worded & (self.forms.min(axis=0) < GAP)

    def text(self, j: int) -> Text:
        """Return a column as it is written."""
        if j not in self._texts:
            self._texts[j] = text_of(self.frame, j)
        return self._texts[j]

    def scattered(self, j: int) -> tuple[str, ...]:
        """Return a sample of a long column's values if it shows that they hardly repeat, else ().

        If each value came twice, 10 sqrt(n) random rows of n would hold about 50 pairs. With a
        quarter of them empty they would hold 37, so fewer than 5 is no accident.
        """
        if (rows := len(self.frame)) <= _LONG_ROWS:
            return ()
        picks = _picks(rows)
        codes, distinct = encode(self.frame.iloc[:, [j]].iloc[picks])
        filled = ~notation.gaps(distinct, self.missing)
        present = filled[codes].sum()
        if present < 0.75 * len(picks) or present - filled.sum() >= 5:
            return ()
        return tuple(distinct.filter(filled).to_pylist())

    def take(self, rows: np.ndarray) -> Self:
        """Return the same for the rows that a mask selects."""
        part = copy.copy(self)
        part.frame, part.numbers = self.frame[rows], self.numbers[rows]
        part.forms, part.unsettled, part._texts = self.forms[rows], self.unsettled[rows], {}
        for j, (values, codes) in self._texts.items():
            codes, used = pd.factorize(codes[rows])
            part._texts[j] = Text(tuple(values[code] for code in used), codes)
        return part

    def settle_decimals(self, given: str | None, *, european: bool) -> None:
        """Decide whether cells such as "1,234" and "1.234" are fractions or thousands.

        Other cells of the column decide, else the `given` mark, else the other columns. Without
        any such evidence a point is a decimal point, unless the file looks `european`.
        """
        if not (european or given == "," or (self.forms == FORMATTED).any()):
            return
        signs = (POINT, COMMA, UNCLEAR_COMMA)
        point, comma, unclear = ((self._signs == sign).any(axis=0) for sign in signs)
        marks = np.where(point == comma, given or self.shown_mark(), np.where(point, ".", ","))
        if not (european or comma.any()):
            marks[(marks == "") & ~unclear] = "."
        self.unsettled = self._signs >= UNCLEAR_POINT
        for j in np.flatnonzero(self.unsettled.any(axis=0) & (self.frame.dtypes == "object")):
            # A workbook's numbers are not text, and leave no doubt.
            self.unsettled[:, j] &= [isinstance(cell, str) for cell in self.frame.iloc[:, j]]
        self.assume(marks)

    def assume(self, marks: np.ndarray) -> np.ndarray:
        """Settle cells by a mark for each column, or "". Return which of them were thousands."""
        others = np.select([marks == ".", marks == ","], [UNCLEAR_COMMA, UNCLEAR_POINT], 0)
        thousands = self.unsettled & (self._signs == others.astype(np.uint8))
        if thousands.any():
            self.numbers[thousands] = np.round(self.numbers[thousands] * 1000, 6)
        self.marks, self.unsettled = marks, self.unsettled & (marks == "")
        return thousands

    def shown_mark(self) -> str:
        """Return the decimal mark that the numbers show, or "" if they show none or both."""
        point, comma = (self._signs == POINT).any(), (self._signs == COMMA).any()
        return "" if point == comma else "." if point else ","

    @cached_property
    def _signs(self) -> np.ndarray:
        """What each number in a mostly numeric column tells of the decimal mark."""
        signs = np.zeros_like(self.forms)

        def look(rows: slice, columns: np.ndarray) -> bool:
            """Fill in some rows' signs. Return whether each column's first rows show a mark."""
            forms = self.forms[rows, columns]
            if (counted := (forms < GAP) & ((forms == WORD).mean(axis=0) < 0.5)).any():
                codes, distinct = encode(self.frame.iloc[rows, columns])
                signs[rows, columns] = notation.decimal_signs(distinct)[codes] * counted
            return bool(np.isin(signs[:_TOP_ROWS, columns], (POINT, COMMA)).any(axis=0).all())

        for columns in self._batches():
            # Plain numbers all have one mark, which the first of them nearly always show.
            if not (self._plain[columns].all() and look(slice(_TOP_ROWS), columns)):
                look(slice(None), columns)
        return signs

    def _batches(self) -> Iterator[np.ndarray]:
        columns, rows = self._written, len(self.frame)
        size = 1 if rows > _LONG_ROWS else max(1, _BATCH_CELLS // rows)
        return (columns[start : start + size] for start in range(0, len(columns), size))

    def _read_plain(self, cells: pa.ChunkedArray, columns: np.ndarray) -> bool:
        """Read cells the fast way, if all are plain numbers or common gaps."""
        if self.worded[columns].any():
            return False
        plain, form = notation.cast_all(cells, notation.point_numbers), PLAIN
        if plain is None and "," not in "".join(self.missing):
            plain, form = notation.cast_all(cells, notation.comma_numbers), FORMATTED
        if plain is None:
            return False
        self.numbers[:, columns] = plain.to_numpy().reshape(len(columns), -1).T
        if are_whole(self.numbers, columns).any() and notation.leading_zeros(cells).any():
            return False
        self.forms[:, columns], self._plain[columns] = form, True
        return True

    def _skim(self, cells: pa.ChunkedArray, j: int) -> bool:
        """Take all cells but the gaps for words, if a sample shows names or timestamps."""
        if not (sample := self.scattered(j)):
            return False
        if (notation.read_numbers(pa.array(sample), ())[1] == WORD).mean() < 0.9:
            return False
        self.numbers[:, j], self.forms[:, j], self.worded[j] = np.nan, WORD, True
        self.forms[notation.gaps(pc.utf8_trim_whitespace(cells), self.missing), j] = GAP
        self.skimmed.add(j)
        return True

    def _read(self, cells: pa.ChunkedArray, columns: np.ndarray) -> None:
        """Read each distinct cell once, whatever it holds."""
        codes, distinct = _encode(cells, len(columns))
        values, forms = notation.read_numbers(distinct, self.missing)
        forms, has_numbers = forms.take(codes.T).T, not np.isnan(values).all()
        self.forms[:, columns] = forms
        self.numbers[:, columns] = values.take(codes.T).T if has_numbers else np.nan
        words, coded, dashed = (np.equal(forms, form).any(axis=0) for form in (WORD, CODE, DASH))
        coded[coded] = are_whole(self.numbers, columns[coded])
        dashed[dashed] = np.isnan(self.numbers[:, columns[dashed]]).all(axis=0)
        self.worded[columns] |= words | coded | dashed
        if (worded := self.worded[columns]).any():
            texts = _by_column(codes, distinct)
            self._texts |= {j: texts[k] for k, j in enumerate(columns.tolist()) if worded[k]}


@lru_cache(2)
def _picks(rows: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(rows, 10 * math.isqrt(rows), replace=False))


def are_numeric(frame: pd.DataFrame) -> np.ndarray:
    """Return which columns have a type of real numbers."""
    return np.array([dtype.kind in "iuf" for dtype in frame.dtypes.tolist()], dtype=bool)


def are_whole(numbers: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
    """Return which of the columns, by default of all, hold no fraction."""
    columns = np.arange(numbers.shape[1]) if columns is None else columns
    top = numbers[:_TOP_ROWS, columns]  # The first rows spare most columns the full check.
    whole = ~(top > np.floor(top)).any(axis=0)
    if len(numbers) > _TOP_ROWS:
        whole[whole] = [not (numbers[:, j] > np.floor(numbers[:, j])).any() for j in columns[whole]]
    return whole


def as_text(cell: object) -> str:
    """Write a typed cell as a text file would have it. A duration is a number of hours."""
    if isinstance(cell, datetime.timedelta):
        cell = cell / datetime.timedelta(hours=1)
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    if isinstance(cell, bytes):
        cell = cell.decode(errors="backslashreplace")
    return "" if cell is None or cell is pd.NA or cell is pd.NaT else str(cell).strip()


def text_of(frame: pd.DataFrame, j: int) -> Text:
    """Return one column of a frame as it is written."""
    return _by_column(*encode(frame.iloc[:, [j]]))[0]


def flatten(frame: pd.DataFrame) -> pa.ChunkedArray:
    """Return all cells as text, column after column. A missing one is empty."""
    if all(dtype == pd.ArrowDtype(pa.string()) or dtype == "str" for dtype in set(frame.dtypes)):
        columns = [pa.chunked_array(pa.array(cells)) for _, cells in frame.items()]
        chunks = [chunk.cast(pa.string()) for column in columns for chunk in column.chunks]
    else:
        cells = frame.to_numpy(dtype=object).ravel(order="F")
        try:
            chunks = pa.chunked_array(pa.array(cells, pa.string(), from_pandas=True)).chunks
        except pa.ArrowException:
            chunks = pa.chunked_array(pa.array(map(as_text, cells), pa.string())).chunks
    flat = pa.chunked_array(chunks, pa.string())
    return flat.fill_null("") if flat.null_count else flat


def encode(frame: pd.DataFrame) -> tuple[np.ndarray, pa.Array]:
    """Return a matrix of codes, and the distinct trimmed cells that they stand for."""
    return _encode(flatten(frame), frame.shape[1])


def _encode(cells: pa.ChunkedArray, columns: int) -> tuple[np.ndarray, pa.Array]:
    coded = cells.dictionary_encode().combine_chunks()
    codes, distinct = coded.indices.to_numpy(), pc.utf8_trim_whitespace(coded.dictionary)
    if distinct != coded.dictionary:
        coded = distinct.dictionary_encode()
        codes, distinct = coded.indices.to_numpy()[codes], coded.dictionary
    return codes.reshape(columns, -1).T, distinct


def _by_column(codes: np.ndarray, distinct: pa.Array) -> list[Text]:
    """Give each column codes and values of its own."""
    values, count = distinct.to_numpy(zero_copy_only=False), codes.shape[1]
    if count == 1:
        return [Text(tuple(values.tolist()), codes[:, 0])]
    # Pairs of column and cell are numbered as they appear, so each column's numbers form a run.
    numbers, pairs = pd.factorize((codes + len(values) * np.arange(count)).ravel(order="F"))
    numbers, listed = numbers.reshape(count, -1), values[pairs % len(values)].tolist()
    runs = pairwise([*numbers[:, 0].tolist(), len(pairs)])
    own = numbers - numbers[:, :1]
    return [Text(tuple(listed[a:b]), column) for (a, b), column in zip(runs, own, strict=True)]
