"""Tables as LaTeX that pdflatex compiles, with the rules of the booktabs package."""

import itertools
import unicodedata
from collections.abc import Set

import pandas as pd

from pymoo_fs.study.tables import around_math, as_text

LINE_CHARACTERS = 96  # of LaTeX's article class, in \scriptsize
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma "
    "sigma tau upsilon varphi chi psi omega"
)
_COMMANDS = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum"} | {
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}
_SPELLINGS = (
    {char: rf"\{command}{{}}" for char, command in _COMMANDS.items()}
    | {char: f"\\{char}" for char in "&%$#_{}"}
    | {"[": "{[}", "*": "{*}"}  # after a line break, LaTeX would take these for its option
    | {chr(0x3B1 + i): rf"$\{name}$" for i, name in enumerate(_GREEK.split()) if name != "-"}
    | {"±": r"$\pm$"}
)
_IN_EVERY_FONT = "ßæÆøØœŒłŁ°µ²³\N{EN DASH}\N{EM DASH}\N{LATIN SMALL LETTER DOTLESS I}"
_LONG_TEXT = 45  # characters, above which a column is set as a paragraph


def _spelled(char: str) -> str:
    """A character that pdflatex's own fonts lack becomes its code point."""
    parts = unicodedata.normalize("NFD", char)
    is_accented = parts[0].isascii() and ord(char) < 0x180 and "\N{COMBINING OGONEK}" not in parts
    known = char if is_accented or char in _IN_EVERY_FONT else f"(U+{ord(char):04X})"
    return _SPELLINGS.get(char, known)


def latex_text(text: str, math: Set[str] = frozenset()) -> str:
    return around_math(text, math, lambda part: "".join(map(_spelled, part)))


def tabular(columns: str, *sections: list[list[str]]) -> str:
    """Rows of cells that are LaTeX already, with a rule between the sections."""
    body = "\\midrule\n".join(
        "".join(" & ".join(row) + " \\\\\n" for row in rows) for rows in sections if rows
    )
    return f"\\begin{{tabular}}{{{columns}}}\n\\toprule\n{body}\\bottomrule\n\\end{{tabular}}\n"


def fitted(table: str) -> str:
    """A paragraph of a table, shrunk by the graphicx package if it is wider than the line."""
    return (
        f"\\noindent\\sbox0{{{table.rstrip()}}}%\n"
        r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi\par"
        "\n"
    )


def to_latex(table: pd.DataFrame, math: Set[str] = frozenset(), is_wide: bool = False) -> str:
    """A bare `tabular`. One that `is_wide` or has long texts is set small, to fit the line."""
    rows, numeric = as_text(table)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    long = [j for j, width in enumerate(widths) if width > _LONG_TEXT]
    rest = 1 - sum(width + 4 for width in widths if width <= _LONG_TEXT) / LINE_CHARACTERS
    share = max(rest - 0.1, 0.45) / max(len(long), 1)  # any narrower, it outgrows the page
    paragraph = rf"\parbox[t]{{{share:.2f}\linewidth}}"
    cells = [[latex_text(text, math) for text in row] for row in rows]
    for row, j in itertools.product(cells, long):
        row[j] = rf"{paragraph}{{\raggedright {row[j]}\strut}}"
    text = tabular(
        "".join("r" if is_number else "l" for is_number in numeric), cells[:1], cells[1:]
    )
    return f"{{\\scriptsize\n{fitted(text)}}}\n" if long or is_wide else text
