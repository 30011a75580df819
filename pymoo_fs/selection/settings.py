"""The options of `select_features` and of `pymoo-fs select`. It imports no numerical library."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

Column = str | int
Columns = Column | Sequence[Column] | None

READER_OPTIONS = (
    *("target", "groups", "time", "weights", "labels", "transpose", "drop", "keep", "require"),
    *("categorical", "missing", "header", "skip_rows", "separator", "decimal", "encoding", "sheet"),
)
_SPELLINGS = {
    "must_include": "--require",
    "n_evals": "--evals",
    "termination": "--evals",
    "cv": "--folds",
    "estimator": "--model",
    "sample_weight": "--weights",
    "random_state": "--seed",
    "n_jobs": "--jobs",
    "X": "the table",
    "y": "the target",
}


def as_option(parameter: str, given: Mapping[str, object]) -> str:
    """Spell a parameter of the library as the command does."""
    option = _SPELLINGS.get(parameter, "--" + parameter.replace("_", "-"))
    return f"{option} {shlex.quote(str(given[parameter]))}" if parameter in given else option


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each field is the option of the same name, which docs/command_line.md describes."""

    target: Column | None = None
    groups: Column | None = None
    time: Column | None = None
    split: str = "auto"
    weights: Column | None = None
    positive: object = None
    drop: Columns = None
    keep: Columns = None
    require: Columns = None
    max_features: int | None = None
    model: Any = None
    task: str = "auto"
    scoring: Any = None
    algorithm: Any = "guided"
    pick: str | int = "auto"
    evals: int | None = None
    max_time: float | None = None
    folds: int = 5
    max_rows: int = 5000
    seed: int = 0
    jobs: int | None = None
    assess: bool = True
    validation: Any = None
    labels: Any = None
    transpose: bool = False
    categorical: Columns = None
    missing: str | Sequence[str] | None = None
    header: bool | None = None
    skip_rows: int = 0
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: Column | None = None

    @property
    def for_reader(self) -> dict[str, Any]:
        return {name: v for name in READER_OPTIONS if (v := getattr(self, name)) is not None}

    def as_json(self) -> dict[str, object]:
        return {name: _plain(value) for name, value in vars(self).items()}

    def command(self, file: object) -> str:
        """A command line that gives the same result."""
        defaults = {field.name: field.default for field in fields(self)} | {"seed": None}
        words = ["pymoo-fs", "select", str(_plain(file))]
        for name, value in self.as_json().items():
            option = name.replace("_", "-")
            if value == defaults[name]:
                continue
            if isinstance(value, bool) and name != "positive":
                words.append(f"--{option}" if value else f"--no-{option}")
            else:
                for item in value if isinstance(value, list) else [value]:
                    words += [f"--{option}", str(item)]
        return shlex.join(words)


def _plain(value: object) -> object:
    """A setting in JSON's types. A table is only named, as a result holds no rows."""
    if hasattr(value, "columns"):
        return "TABLE"
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | set):
        return list(map(_plain, value))
    if value is None or isinstance(value, str | bool | int | float):
        return value
    return os.fspath(value) if isinstance(value, os.PathLike) else repr(value)
