"""Scores on disk, so that a search that was killed can be replayed without fitting again.

The file is JSON lines: a header, then [mask bits in hex, error, mean loss] for each subset.
"""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.scoring.cache import mask_keys

FORMAT = 1


class Checkpoint:
    """Loads a file's scores into the problem's cache. As the problem's watcher, adds new ones."""

    def __init__(
        self, path: str | os.PathLike[str], problem: FeatureSelectionProblem, identity: str
    ) -> None:
        self._path, self._problem = Path(path), problem
        self._saved: set[bytes] = set()
        header = json.dumps({"pymoo_fs_checkpoint": FORMAT, "problem": identity})
        if not (self._path.exists() and self._path.stat().st_size):
            self._path.write_text(header)
        first, *lines = self._path.read_bytes().splitlines()
        if first != header.encode():
            raise ValueError(
                f"checkpoint={str(path)!r} is not a checkpoint of these data and settings; "
                "give another path, or delete that file"
            )
        for line in lines:
            with contextlib.suppress(ValueError):  # a line that a crash cut short
                key, error, loss = json.loads(line)
                problem.scorer.cache.put(
                    bytes.fromhex(key), (error, np.nan if loss is None else loss)
                )
                self._saved.add(bytes.fromhex(key) + bytes([loss is None]))

    def __call__(self, masks: np.ndarray, out: dict[str, Any]) -> None:
        F, losses = out["F"], out.get("mean_loss", [None] * len(masks))
        rows = zip(mask_keys(masks), F[:, 0], losses, self._problem.is_valid(F), strict=True)
        with self._path.open("a") as file:
            for key, error, loss, is_valid in rows:
                if is_valid and (mark := key + bytes([loss is None])) not in self._saved:
                    self._saved.add(mark)
                    file.write("\n" + json.dumps([key.hex(), error, loss]))
