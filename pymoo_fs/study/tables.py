"""Tables as text: rounded cells, Markdown and LaTeX."""

import re
from typing import Any

import pandas as pd

_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_LATEX_WORDS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
# After a line break, LaTeX would take a bare "[" or "*" for its option.
_LATEX = str.maketrans(_LATEX_WORDS | {c: f"\\{c}" for c in "&%$#_{}"} | {"[": "{[}", "*": "{*}"})


def cell(value: Any, decimals: int = 4) -> str:
    """A value on one line. A number too small or large for the decimals gets an exponent."""
    if not isinstance(value, float):
        return " ".join(str(value).split())
    if pd.isna(value):
        return ""
    is_extreme = 1e-14 < abs(value) < 10**-decimals or abs(value) >= 1e6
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


def to_markdown(table: pd.DataFrame) -> str:
    rows, numeric = as_text(table)
    rows = [[_MARKDOWN_SPECIAL.sub(r"\\\g<0>", text) for text in row] for row in rows]
    rows.insert(1, ["---:" if is_number else "---" for is_number in numeric])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def to_latex(table: pd.DataFrame) -> str:
    """A `tabular` with the rules of the booktabs package."""
    rows, numeric = as_text(table)
    header, *body = (" & ".join(text.translate(_LATEX) for text in row) + r" \\" for row in rows)
    alignment = "".join("r" if is_number else "l" for is_number in numeric)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
