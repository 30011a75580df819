"""Tables as text: rounded cells, and Markdown."""

import re
from collections.abc import Callable, Set

import pandas as pd

from pymoo_fs.messages import visible

_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def cell(value: object, decimals: int = 4) -> str:
    """A value on one line. A number too small or large for the decimals gets an exponent."""
    if not isinstance(value, float):
        return visible(" ".join(str(value).split()))
    if pd.isna(value):
        return ""
    is_extreme = 0 < abs(value) < 10**-decimals or abs(value) >= 1e6
    return f"{value:.1e}" if is_extreme else f"{value:.{decimals}f}"


def as_text(table: pd.DataFrame) -> tuple[list[list[str]], list[bool]]:
    """The header and rows as text, and which columns hold numbers.

    A column has four decimals, or two if it holds sizes or the like: many values above 1.
    """
    numeric = [kind.kind in "iuf" for kind in table.dtypes]
    decimals = [
        2 if is_number and (column.abs() > 1).sum() > column.count() / 3 else 4
        for is_number, (_, column) in zip(numeric, table.items(), strict=True)
    ]
    rows = [table.columns, *table.itertuples(index=False, name=None)]
    return [list(map(cell, row, decimals)) for row in rows], numeric


def around_math(
    text: str, math: Set[str], words: Callable[[str], str], formula: Callable[[str], str] = str
) -> str:
    """Escape a cell's `words`: all of it, unless it is one of the labels that are `math`."""
    parts = text.split("$") if text in map(cell, math) else [text]
    return "".join(f"${formula(part)}$" if i % 2 else words(part) for i, part in enumerate(parts))


def markdown_text(text: str, math: Set[str] = frozenset()) -> str:
    def formula(part: str) -> str:
        return part.replace("|", r"\vert ").replace("<", r"\lt ").replace(">", r"\gt ")

    return around_math(text, math, lambda part: _MARKDOWN_SPECIAL.sub(r"\\\g<0>", part), formula)


def markdown_lines(rows: list[list[str]], numeric: list[bool]) -> str:
    """A table of cells that are Markdown already."""
    rule = ["---:" if is_number else "---" for is_number in numeric]
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], rule, *rows[1:]])


def to_markdown(table: pd.DataFrame, math: Set[str] = frozenset()) -> str:
    rows, numeric = as_text(table)
    return markdown_lines([[markdown_text(text, math) for text in row] for row in rows], numeric)
