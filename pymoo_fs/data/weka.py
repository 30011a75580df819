"""ARFF, the format of Weka.

Weka accepts more than the parser does, so each line is first brought to the parser's form.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

import pandas as pd

from pymoo_fs.data.dataset import DataError, failing_as, shorten
from pymoo_fs.data.roles import TARGET_WORDS
from pymoo_fs.data.screening import name_words
from pymoo_fs.data.source import Source, check_size

_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_COMMENT = re.compile(rf"({_QUOTED})|(?:^|(?<=[\s}}]))%.*")
_GAP = re.compile(rf"({_QUOTED})|\s*,\s*|\s+")
_WEIGHT = re.compile(r",?\s*\{\s*(\d*\.?\d+(?:[eE][+-]?\d+)?|\d+\.)\s*\}$")
_ATTRIBUTE = re.compile(
    rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(?:\{{((?:{_QUOTED}|[^}}])*)\}}|(\w+))"
)
_MEKA_LABELS = re.compile(r"(?i)@relation.*[\s:]-C\s+(-?\d+)")
# The parser refuses dates, and truncates the fractions that Weka allows under "integer".
_TYPES = {"date": "string", "integer": "numeric"}


class _Lines:
    """The lines of a file in the parser's form, and what that form has no place for."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.number = 0  # Of the line that the parser has reached.
        self.dated: list[bool] = []
        self.weights: dict[int, float | None] = {}  # By the number of each line of data.
        self.label_count = 0  # As MEKA declares it: the first ones, or if negative the last.

    def __iter__(self) -> Iterator[str]:
        rewrite = self._declaration
        for line in self.lines:
            self.number += 1
            if line := (_COMMENT.sub(r"\1", line) if "%" in line else line).strip():
                yield rewrite(line)
                rewrite = self._row if line.lower() == "@data" else rewrite

    def _declaration(self, line: str) -> str:
        if line.lower().startswith("@relation"):
            self.label_count = int(found[1]) if (found := _MEKA_LABELS.match(line)) else 0
            return "@relation data"
        if not (found := _ATTRIBUTE.match(line)):
            return line
        name, values, kind = found[1], found[2], (found[3] or "").lower()
        self.dated.append(kind == "date")
        kind = _TYPES.get(kind, kind) or f"{{{_with_commas(values.strip())}}}"
        return f"@attribute {name} {kind}"

    def _row(self, line: str) -> str:
        weight = _WEIGHT.search(line, max(1, len(line) - 40))
        self.weights[self.number] = float(weight[1]) if weight else None
        line = line[: weight.start()].strip() if weight else line
        return line if line.startswith("{") else _with_commas(line)


def read_arff(text: str) -> Source:
    """Read dense or sparse ARFF, with its instance weights."""
    import arff

    lines = _Lines(text)
    with failing_as("The file is not valid ARFF"):
        try:
            content = arff.load(iter(lines), return_type=arff.DENSE_GEN)
            names, kinds = zip(*content["attributes"], strict=True)
            check_size(rows=len(lines.lines) - len(names), columns=len(names))
            frame = pd.DataFrame(list(content["data"]), list(lines.weights), names)
        except arff.ArffException as error:
            # The parser does not count the lines of data, and is not shown the others.
            cause = shorten(re.sub(r",? (at|in) line -?\d+", "", str(error)), 160).rstrip(".")
            raise DataError(
                f"The file is not valid ARFF in line {lines.number} ({cause})."
            ) from error
    weighted = any(weight is not None for weight in lines.weights.values())
    if weighted:
        weights = pd.Series(lines.weights, dtype=float, name="instance weight").fillna(1)
        frame = pd.concat([frame, weights], axis=1)
    return Source(
        frame,
        nominal={j for j, kind in enumerate(kinds) if isinstance(kind, list)},
        textual={j for j, kind in enumerate(kinds) if kind == "STRING"},
        unusable={j: "dates" for j, dated in enumerate(lines.dated) if dated}
        | ({len(names): "instance weights"} if weighted else {}),
        targets=_labels(names, kinds, lines.label_count),
        weights=len(names) if weighted else None,
        added=int(weighted),
    )


def _with_commas(values: str) -> str:
    """Weka parts values by spaces and tabs as well."""
    return _GAP.sub(lambda gap: gap[1] or ",", values) if re.search(r"\s", values) else values


def _labels(names: Sequence[str], kinds: Sequence[str | list[str]], declared: int) -> list[int]:
    """The last attribute, or the several that a multi-label file has."""
    places = list(range(len(names)))
    if declared:
        return places[:declared] if declared > 0 else places[declared:]
    binary = [isinstance(kind, list) and set(kind) == {"0", "1"} for kind in kinds]
    stems = [re.sub(r"\d+$", "", name) for name in names]
    run = list(takewhile(binary.__getitem__, reversed(places)))[::-1]
    numbered = [j for j in run if stems[j] == stems[-1]]
    if len(numbered) > 1 and stems[0] != stems[-1]:
        return numbered
    # The only switches of the file, after its measurements, and none named as the outcome.
    apart = 3 <= len(run) == sum(binary) <= len(names) / 2
    return run if apart and not TARGET_WORDS & set(name_words(names[-1])) else places[-1:]
