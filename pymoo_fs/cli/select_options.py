"""The options of `pymoo-fs select`. Each field is the option of the same name."""

import re
import shlex
from dataclasses import dataclass, fields
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


class Model(StrEnum):
    KNN = "knn"
    WEIGHTED_KNN = "weighted-knn"
    KERNEL_ELM = "kernel-elm"
    LOGISTIC = "logistic"
    SVM = "svm"
    FOREST = "forest"


class Task(StrEnum):
    AUTO = "auto"
    CLASSIFICATION = "classification"
    REGRESSION = "regression"


def _column(purpose: str) -> Any:
    return Option(metavar="COL", help=purpose)


def _text(metavar: str, purpose: str) -> Any:
    return Option(metavar=metavar, help=purpose)


def _count(least: int, purpose: str) -> Any:
    return Option(min=least, metavar="N", help=purpose)


_Names = list[str] | None


@dataclass(frozen=True)
class SelectOptions:
    file: Annotated[
        Path, Argument(metavar="FILE", help="CSV or other text, Excel, Parquet, ARFF or MAT.")
    ]
    target: Annotated[str | None, _column("The column to predict.")] = None
    groups: Annotated[str | None, _column("The column that names each row's subject.")] = None
    drop: Annotated[_Names, _column("Leave this column out.")] = None
    keep: Annotated[_Names, _column("Consider this column although it would be left out.")] = None
    require: Annotated[_Names, _column("Have this column in every subset.")] = None
    max_features: Annotated[int | None, _count(1, "The most features to select.")] = None

    model: Annotated[Model, Option(help="The model that judges a subset.")] = Model.KNN
    task: Annotated[Task, Option(help="Whether the target is classes or a quantity.")] = Task.AUTO
    scoring: Annotated[
        str | None, _text("NAME", "A scikit-learn scorer; else accuracy, balanced_accuracy or r2.")
    ] = None
    algorithm: Annotated[str, _text("NAME", "The search; see 'pymoo-fs algorithms'.")] = "guided"
    evals: Annotated[int | None, _count(1, "Subsets that a search scores; else 2000.")] = None
    max_time: Annotated[float | None, _text("SECONDS", "A limit for the whole command.")] = None
    folds: Annotated[int, _count(2, "Folds, in the search and in the assessment.")] = 5
    max_rows: Annotated[int, _count(100, "Search a sample of a longer table.")] = 5000
    seed: Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="Seeds everything.")] = 0
    jobs: Annotated[int | None, _count(1, "Cores to use; else all.")] = None

    assess: Annotated[bool, Option(help="Estimate the error on rows that no search saw.")] = True
    json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False
    out: Annotated[
        Path | None, _text("DIR", "Write report.html, front.csv and result.json here.")
    ] = None

    categorical: Annotated[_Names, _column("Read this column as categories, even numbers.")] = None
    missing: Annotated[_Names, _text("TEXT", "A further marker of a missing value.")] = None
    header: Annotated[bool | None, Option(help="Whether the first row names the columns.")] = None
    skip_rows: Annotated[int, _count(0, "Rows to pass over at the top of the file.")] = 0
    separator: Annotated[str | None, _text("CHAR", "Between cells; also 'tab' or 'space'.")] = None
    decimal: Annotated[str | None, _text("CHAR", "The decimal mark, '.' or ','.")] = None
    encoding: Annotated[str | None, _text("NAME", "The text encoding, such as cp1251.")] = None
    sheet: Annotated[str | None, _text("NAME", "A workbook's sheet, or its position.")] = None

    def settings(self) -> dict[str, Any]:
        """The options that can affect the result."""
        return {name: v for name, v in vars(self).items() if name not in ("file", "json", "out")}

    def command(self) -> str:
        """A command line that gives the same result."""
        defaults = {field.name: field.default for field in fields(self)} | {"seed": None}
        words = ["pymoo-fs", "select", str(self.file)]
        for name, value in self.settings().items():
            if value == defaults[name]:
                continue
            option = name.replace("_", "-")
            if isinstance(value, bool):
                words.append(f"--{option}" if value else f"--no-{option}")
            else:
                for item in value if isinstance(value, list) else [value]:
                    words += [f"--{option}", str(item)]
        return shlex.join(words)


_LIBRARY_TERMS = {
    **{name: "--" + name.replace("_", "-") for name in ("max_features", "max_rows", "max_time")},
    "must_include": "--require",
    "n_evals": "--evals",
    "scoring": "--scoring",
    "task": "--task",
    "cv": "--folds",
    "the budget": "--evals",
    "raise it, or give no termination": "raise it or leave it out",
    "sklearn.metrics.get_scorer_names() lists the names": "give one of scikit-learn's scorers",
    "the estimator": "--model",
    "y": "the target",
    "X": "the table",
}
_TERM = re.compile(rf"'[^']*'|(?<![\w-])({'|'.join(map(re.escape, _LIBRARY_TERMS))})(?!\w)(=?)")


def in_command_terms(message: object) -> str:
    """Reword a message of the library: `max_features=3` becomes `--max-features 3`."""

    def reword(found: re.Match[str]) -> str:
        is_quoted = found[1] is None  # so it may be the user's own word
        return found[0] if is_quoted else _LIBRARY_TERMS[found[1]] + " " * len(found[2])

    return _TERM.sub(reword, " ".join(str(message).split()))
