"""How problems and algorithms are listed: in TOML files, lists and dicts, under labels."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pymoo_fs.data import UnavailableError
from pymoo_fs.messages import visible
from pymoo_fs.plots import Math


def is_toml(item: object) -> bool:
    return isinstance(item, str | Path) and str(item).lower().endswith(".toml")


def read_entries(path: str | Path, key: str) -> list[dict[str, Any]]:
    """The entries that a TOML file lists under `key`, each with the file's other keys as defaults.

    An entry is a table, or a string that stands for its "name".
    """
    try:
        shared = tomllib.loads(Path(path).expanduser().read_text("utf-8-sig"))
    except (OSError, ValueError) as cause:
        raise ValueError(f"cannot read {path}: {cause}") from cause
    entries = shared.pop(key, None)
    if not (isinstance(entries, list) and all(isinstance(e, str | dict) for e in entries)):
        raise ValueError(f"{path} needs a list named {key!r}, of names or tables")
    return [shared | ({"name": entry} if isinstance(entry, str) else entry) for entry in entries]


def beside(path: str | Path, file: object) -> Path:
    """A file that the TOML file at `path` names."""
    return Path(path).expanduser().parent / Path(str(file)).expanduser()


def labelled_items(given: Any) -> list[tuple[dict[str, object], Any]]:
    """Each item of a dict, a list or comma-separated text, after the label that it is given."""
    if isinstance(given, Mapping):
        return [({"label": label}, item) for label, item in given.items()]
    if isinstance(given, str) and not ("," in given and _is_file(given)):
        given = [part.strip() for part in given.split(",") if part.strip()]
    return [({}, item) for item in (given if isinstance(given, list | tuple) else [given])]


def _is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except OSError:  # a long list of names is too long for a file name
        return False


def pop_label(entry: dict[str, Any]) -> str:
    """Take "label" and "math" out of an entry. The label is empty if there is none."""
    label, is_math = entry.pop("label", ""), entry.pop("math", False)
    if not isinstance(is_math, bool):
        raise ValueError(f"math must be true or false, not {is_math!r}")
    return Math(str(label)) if label and (is_math or isinstance(label, Math)) else str(label)


def extended(label: str, ending: str) -> str:
    """A longer label, which is mathematics if the short one is."""
    return (Math if isinstance(label, Math) else str)(label + ending)


def check_labels(labels: list[str], kind: str) -> None:
    if not labels:
        raise ValueError(f"a study needs at least one {kind}")
    if repeats := [label for label, count in Counter(labels).items() if count > 1]:
        raise ValueError(f"the {kind} {repeats[0]!r} is given twice; give each its own label")


@contextmanager
def blaming(name: object) -> Iterator[None]:
    """Say which problem or algorithm an error is about."""
    try:
        yield
    except UnavailableError:
        raise
    except (ValueError, TypeError) as cause:
        raise ValueError(f"{visible(name)}: {cause}") from cause
