"""What is known about each named data set without loading it."""

import difflib
import os
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from pymoo_fs.data.dataset import DataError, listing
from pymoo_fs.data.downloads import pinned

FOLDER_VARIABLE = "PYMOO_FS_DATA"


@dataclass(frozen=True)
class DatasetInfo:
    """One entry of the catalogue.

    Attributes:
        name: The name that `load_dataset` takes.
        rows, features, classes: The shape, which is checked on loading.
        papers: The papers that use the set.
        credit: Who made it.
        source: Where it would come from now: "file", "scikit-learn", "download", "openml", or
            "unavailable".
        grouped_by: What several rows have in common, "subject" or "molecule", if anything.
        openml_id: Its number on OpenML, if it is there.
        note: What to know before comparing results with published ones.
    """

    name: str
    rows: int
    features: int
    classes: int
    papers: tuple[str, ...]
    credit: str
    source: str
    grouped_by: str | None = None
    openml_id: int | None = None
    note: str = ""


def dataset_names() -> list[str]:
    """Return the names that `load_dataset` knows, in alphabetical order."""
    return sorted(_entries())


def dataset_info(name: str) -> DatasetInfo:
    """Describe a named data set. Letter case does not matter, and "-" stands for "_"."""
    key = name.strip().lower().replace("-", "_")
    if key not in _entries():
        close = difflib.get_close_matches(key, dataset_names())
        hint = f"Did you mean {listing(close)}?" if close else "`pymoo-fs datasets` lists them."
        raise DataError(f"There is no data set named {name!r}. {hint}")
    entry = _entries()[key]
    if local_file(f"{key}.csv.gz"):
        source = "file"
    elif key in pinned():
        source = "download"
    else:
        source = entry.get("built_in", "openml" if "openml" in entry else "unavailable")
    rows, features, classes = entry["shape"]
    return DatasetInfo(
        key,
        rows,
        features,
        classes,
        tuple(entry["papers"]),
        entry["credit"],
        source,
        entry.get("grouped_by"),
        entry.get("openml"),
        entry.get("note", ""),
    )


def local_file(relative: str) -> Path | None:
    """Return a file in the user's folder of data sets, if it is there."""
    folder = os.environ.get(FOLDER_VARIABLE)
    if folder and (path := Path(folder).expanduser() / relative).is_file():
        return path
    return None


@cache
def _entries() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("catalogue.toml").read_text("utf-8"))
