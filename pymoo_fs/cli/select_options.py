"""How `pymoo-fs select` and `predict` show their options. `Settings` has the defaults."""

from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from pymoo_fs.models.names import MODELS, SYNONYMS
from pymoo_fs.selection.settings import Settings


def _text(metavar: str, purpose: str, kind: Any = str | None) -> Any:
    return Annotated[kind, Option(metavar=metavar, help=purpose)]


def _column(purpose: str) -> Any:
    return _text("COL", purpose)


def _columns(purpose: str) -> Any:
    return _text("COL", purpose, list[str] | None)


def _count(least: int, purpose: str, most: int | None = None) -> Any:
    return Annotated[int | None, Option(min=least, max=most, metavar="N", help=purpose)]


def _choice(purpose: str, *choices: str) -> Any:
    return Annotated[Literal[choices] | None, Option(help=purpose)]


OPTIONS: dict[str, Any] = {
    "target": _column("The column to predict."),
    "groups": _column("The column that names each row's subject."),
    "time": _column("The column of dates; tests then run forward in time."),
    "split": _choice("'rows' says that the rows are independent.", "auto", "rows"),
    "weights": _column("The column that says how much each row counts."),
    "positive": _text("LABEL", "The positive class; else 1 or True, else the rarer."),
    "drop": _columns("Leave this column out."),
    "keep": _columns("Consider this column although it would be left out."),
    "require": _columns("Have this column in every subset."),
    "max_features": _count(1, "The most features to select."),
    "model": _choice("The model; else one is chosen with the subset.", *MODELS, *SYNONYMS),
    "task": _choice(
        "Whether the target is classes or a quantity.", "auto", "classification", "regression"
    ),
    "scoring": _text("NAME", "A scikit-learn scorer; else accuracy, balanced_accuracy or r2."),
    "algorithm": _text("NAME", "The search; see 'pymoo-fs algorithms'."),
    "pick": _choice(
        "The rule that recommends a subset.", "auto", "min_error", "one_se", "weighted", "stable"
    ),
    "evals": _count(1, "Subsets that a selection scores; else 2000."),
    "max_time": _text("SECONDS", "A limit for the whole command.", float | None),
    "folds": _count(2, "Folds, in the search and in the assessment."),
    "max_rows": _count(100, "Search a sample of a longer table."),
    "seed": _count(0, "Seeds everything.", 2**32 - 1),
    "jobs": _count(1, "Cores to use; else all."),
    "assess": Annotated[bool, Option(help="Estimate the error on rows that no search saw.")],
    "validation": _text("FILE", "A cohort of your own to test the selection on.", Path | None),
    "labels": _text("FILE", "A table that has the target, by sample name.", Path | None),
    "transpose": Annotated[bool | None, Option(help="Whether the samples are the file's columns.")],
    "categorical": _columns("Read this column as categories, even numbers."),
    "missing": _text("TEXT", "A further marker of a missing value.", list[str] | None),
    "header": Annotated[bool | None, Option(help="Whether the first row names the columns.")],
    "skip_rows": _count(0, "Rows to pass over at the top of the file."),
    "separator": _text("CHAR", "Between cells; also 'tab' or 'space'."),
    "decimal": _text("CHAR", "The decimal mark, '.' or ','."),
    "encoding": _text("NAME", "The text encoding, such as cp1251."),
    "sheet": _text("NAME", "A workbook's sheet, or its position."),
}


def with_options(
    names: Iterable[str], defaults: Mapping[str, object] = vars(Settings())
) -> Callable[[Any], Any]:
    """Put these options in the place of a command's `**options`, where Typer looks for them."""

    def add(command: Any) -> Any:
        own = list(signature(command).parameters.values())[:-1]
        added = [
            Parameter(
                name, Parameter.KEYWORD_ONLY, default=defaults.get(name), annotation=OPTIONS[name]
            )
            for name in names
        ]
        command.__signature__ = signature(command).replace(parameters=own + added)
        command.__annotations__ = {p.name: p.annotation for p in own + added}
        return command

    return add
