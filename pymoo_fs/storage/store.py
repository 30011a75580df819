"""Finished runs on disk: a JSON file each, named by the hash of what determines the run."""

import json
import operator
from collections.abc import Iterator
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from pymoo_fs.storage.files import text_bytes, write_files

FORMAT = 1
DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError)  # what reading raises

Record = dict[str, Any]


class Store:
    """Without a folder, it keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def create(self) -> None:
        if self.folder is not None:
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
            except OSError as cause:
                raise ValueError(f"cannot store runs in {self.folder}: {cause.strerror}") from cause

    def get(self, key: str) -> Record | None:
        """The run, unless its file is absent, damaged or of another format."""
        stored = self._read(key)
        return stored and stored["run"]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """The content of each whole file: its "key", "settings" and "run"."""
        paths = sorted(self.folder.glob("*.json")) if self.folder else []
        return filter(None, (self._read(path.stem) for path in paths))

    def put(self, key: str, settings: dict[str, Any], record: Record) -> None:
        if self.folder is not None:
            stored = {"format": FORMAT, "key": key, "settings": settings, "run": record}
            write_files({self.folder / f"{key}.json": text_bytes(json.dumps(stored))})

    def _read(self, key: str) -> dict[str, Any] | None:
        if self.folder is None:
            return None
        try:
            stored = json.loads((self.folder / f"{key}.json").read_bytes())
            is_ours = (stored["format"], stored["key"]) == (FORMAT, key)
            return stored if is_ours and _is_whole(stored["run"]) else None
        except (FileNotFoundError, *DAMAGE):
            return None


def _are_numbers(values: list[float] | list[list[float]], *shape: int) -> bool:
    return (array := np.array(values)).dtype.kind in "if" and array.shape == shape


def _is_whole(run: Record) -> bool:
    objectives = len(run["scale"])
    return (
        _are_numbers(
            [run["n_evals"], run["generations"], run["seconds"], run.get("pop_size", 0)], 4
        )
        and _are_numbers(run["scale"], objectives)
        and _are_numbers(run["trace"], len(run["trace"]), 1 + objectives)
        and run["notes"] == list(map(str, run["notes"]))
        and all(_has_front(part, objectives) for part in (run, run.get("population", run)))
    )


def _has_front(part: Record, objectives: int) -> bool:
    size, metrics = len(part["front"]), part["test_metrics"] | part.get("search_metrics", {})
    return (
        _are_numbers(part["front"], size, objectives)
        and operator.index(part["chosen"]) in range(size)
        and sum(any(bytes.fromhex(mask)) for mask in part["masks"]) == size * (objectives - 1)
        and (part["test_errors"] is None or _are_numbers(part["test_errors"], size))
        and all(isinstance(value, Real) for value in metrics.values())
    )
