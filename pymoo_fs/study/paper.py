"""The field's usual table: a row for each data set and a column for each algorithm."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pymoo_fs.study.latex import LINE_CHARACTERS, fitted, latex_text, tabular
from pymoo_fs.study.metrics import OF_ONE_CLASS, Column
from pymoo_fs.study.results import Study
from pymoo_fs.study.statistics import ALPHA, check_test, denoised
from pymoo_fs.study.tables import cell, markdown_lines, markdown_text

_MARKS = {"loss": "+", "tie": "=", "win": "-"}  # by the outcome for the first algorithm
_LINES = 51  # on a page of LaTeX's article class, beside a caption


class Entry(NamedTuple):
    text: str
    mark: str = ""
    is_best: bool = False


@dataclass(frozen=True)
class PaperTable:
    """`body` and `foot` have each row's entries by its label.

    `caption` comes in pieces, because a label may be mathematics.
    """

    name: str
    caption: list[str]
    header: list[str]
    body: dict[str, list[Entry]]
    foot: dict[str, list[Entry]]
    math: Set[str]

    def sections(
        self, escape: Callable[[str], str] = str, show: Callable[[Entry], str] | None = None
    ) -> list[list[list[str]]]:
        """The rows of the header, the body and the foot, as text."""
        show = show or (lambda entry: f"{entry.text} {entry.mark}".strip())
        rows = (
            [[escape(label), *map(show, entries)] for label, entries in part.items()]
            for part in (self.body, self.foot)
        )
        return [[list(map(escape, self.header))], *rows]

    def legend(self, escape: Callable[[str], str] = cell) -> str:
        return " ".join(map(escape, filter(None, self.caption)))

    def to_frame(self) -> pd.DataFrame:
        (header,), body, foot = self.sections()
        return pd.DataFrame(body + foot, columns=header)

    def to_markdown(self) -> str:
        def escape(text: str) -> str:
            return markdown_text(cell(text), self.math)

        def show(entry: Entry) -> str:
            return f"{f'**{entry.text}**' if entry.is_best else entry.text} {entry.mark}".strip()

        rows = [row for section in self.sections(escape, show) for row in section]
        lines = markdown_lines(rows, [False] + [True] * (len(self.header) - 1))
        return f"{lines}\n{self.legend(escape)}\n"

    def to_latex(self) -> str:
        """Floats that fit the page. Further algorithms and problems go into further blocks."""

        def escape(text: str) -> str:
            return latex_text(cell(text), self.math)

        floats: list[list[str]] = []
        room = 0
        for block in self._blocks(escape):
            if (lines := block.count("\\\\\n") + 4) > room:  # with its rules
                floats.append([])
                room = _LINES
            floats[-1].append(block)
            room -= lines
        first = f"\\caption{{{self.legend(escape)}}}\\label{{tab:{self.name}}}"
        further = r"\addtocounter{table}{-1}\caption[]{(continued)}"
        return "% Needs the packages booktabs and graphicx.\n" + "".join(
            f"\\begin{{table*}}[tp]\n{further if number else first}\n"
            "\\centering\\scriptsize\\setlength{\\tabcolsep}{3pt}\n"
            f"{''.join(blocks)}\\end{{table*}}\n"
            for number, blocks in enumerate(floats)
        )

    def _blocks(self, escape: Callable[[str], str]) -> Iterator[str]:
        (header,), body, foot = self.sections(escape, _latex_entry)
        rows = [row for section in self.sections(cell) for row in section]
        first, *widths = (max(map(len, column)) + 1 for column in zip(*rows, strict=True))
        fitting = max(1, (LINE_CHARACTERS - min(first, 30)) // max(widths))
        for columns in _even_parts(len(widths), fitting):
            for lines in _even_parts(len(body), _LINES - 7):
                ending = foot if lines.stop >= len(body) else []
                sections = (
                    [[row[0], *row[1:][columns]] for row in section]
                    for section in ([header], body[lines], ending)
                )
                yield r"\medskip" + fitted(tabular("l" + "r" * len(widths[columns]), *sections))


def _even_parts(count: int, most: int) -> list[slice]:
    parts = np.array_split(np.arange(count), math.ceil(count / most))
    return [slice(part[0], part[-1] + 1) for part in parts]


def _latex_entry(entry: Entry) -> str:
    text = re.sub("[+-]", r"$\g<0>$", entry.text).replace(" ± ", r"$\pm$")
    mark = entry.mark and rf"\,${entry.mark}$"
    return rf"\textbf{{{text}}}{mark}" if entry.is_best else text + mark


def paper_table(study: Study, metric: str | None = None, test: str = "signed_rank") -> PaperTable:
    """A metric's mean ± deviation, marked against the first algorithm, with totals and mean ranks.

    The table has the methods `to_latex`, `to_markdown` and `to_frame`.
    """
    check_test(test)
    metric = study.checked(metric)
    column, summary, tests = study.columns[metric], study.summary(metric), study.compare(metric)
    marks = tests[tests.runs > 0].set_index(["problem", "rival"])[test].map(_MARKS).to_dict()
    body = {
        problem: _entries(
            summary.loc[(problem, "mean"), :].to_numpy(float),
            summary.loc[(problem, "std"), :].to_numpy(float),
            [marks.get((problem, label), "") for label in study.algorithms],
            column,
        )
        for problem in summary.index.unique("problem")
    }
    counts = study.runs.dropna(subset=metric).groupby(["problem", "algorithm"]).size()
    runs = " to ".join(map(str, sorted({counts.min(), counts.max()})))
    caption = [
        f"{column.title}: mean ± standard deviation over {runs} run{'s' * (runs != '1')}.",
        f"{'Higher' if column.higher_is_better else 'Lower'} is better, and the best is bold.",
        *_shared_facts(study, metric, body),
    ]
    foot = {}
    if marks:
        caption += [
            "The marks +, = and - say that an algorithm is better than, not shown to differ from, "
            "or worse than",
            study.algorithms[0],
            f"(Wilcoxon {test.replace('_', '-')} test with Holm's correction, p < {ALPHA}).",
            study.power_notices.get(test, ""),
        ]
        given = [[entry.mark for entry in entries] for entries in zip(*body.values(), strict=True)]
        totals = ("/".join(str(own.count(mark)) for mark in "+=-") for own in given[1:])
        foot["Total +/=/-"] = [Entry(""), *map(Entry, totals)]
        with suppress(ValueError):
            ranking = study.ranking(metric)
            ranks = ranking.ranks.reindex(study.algorithms)
            title = "Mean rank over runs" if ranking.block_kind == "splits" else "Mean rank"
            foot[title] = [Entry(cell(rank, 2), "", rank == ranks.min()) for rank in ranks]
    header = ["Function" if metric == "value" else "Data set", *study.algorithms]
    return PaperTable(metric, caption, header, body, foot, study.math)


def _shared_facts(study: Study, metric: str, problems: Iterable[str]) -> Iterator[str]:
    """What a reader must know of the protocol, as far as the problems agree on it."""
    wanted = ["Error"] * metric.endswith("error") + ["Model", "Held out", "Budget"]
    if metric.removeprefix("test_") in OF_ONE_CLASS:
        wanted.insert(0, "Positive class")
    for fact in wanted:
        values = {study.cases[problem].facts.get(fact) for problem in problems}
        if len(values) > 1:
            yield f"{fact}: by problem."
        elif value := values.pop():
            yield f"{fact}: {value}."


def _entries(
    means: np.ndarray, deviations: np.ndarray, marks: list[str], column: Column
) -> list[Entry]:
    """One problem's, all in the same notation."""
    largest = abs(means[np.isfinite(means)]).max(initial=0)
    is_extreme = column.exact or 0 < largest < 1e-3 or largest >= 1e5
    style = ".2e" if is_extreme else ".1f" if largest >= 100 else ".2f" if largest > 1.5 else ".4f"
    losses = denoised(column.sign * means, column.exact)
    is_best = losses == np.fmin.reduce(losses)
    texts = (
        " ± ".join(f"{number:{style}}" for number in pair if not np.isnan(number)) or "n/a"
        for pair in zip(means, deviations, strict=True)
    )
    return list(map(Entry, texts, marks, is_best.tolist()))
