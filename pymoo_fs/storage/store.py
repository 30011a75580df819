"""Finished runs on disk: a JSON file each, named by the hash of what determines the run."""

import json
from pathlib import Path
from typing import Any

from pymoo_fs.storage.files import text_bytes, write_files

FORMAT = 1

Record = dict[str, Any]

_FIELDS = {
    *("n_evals", "generations", "seconds", "scale", "front", "masks", "chosen", "trace"),
    *("test_errors", "test_metrics", "notes"),
}


class Store:
    """Without a folder, it keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        if folder is not None:
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as cause:
                raise ValueError(f"cannot store runs in {folder}: {cause.strerror}") from cause

    def get(self, key: str) -> Record | None:
        """The run, unless its file is absent, damaged or of another format."""
        if self.folder is None:
            return None
        try:
            stored = json.loads((self.folder / f"{key}.json").read_bytes())
            is_whole = _FIELDS.issubset(stored["run"])
            return (
                stored["run"]
                if is_whole and (stored["format"], stored["key"]) == (FORMAT, key)
                else None
            )
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def put(self, key: str, settings: dict[str, object], record: Record) -> None:
        if self.folder is not None:
            stored = {"format": FORMAT, "key": key, "settings": settings, "run": record}
            write_files({self.folder / f"{key}.json": text_bytes(json.dumps(stored))})
