"""Scores on disk, so that a search that was killed can be replayed without fitting again.

The file is JSON lines: a header, the version of the search, then
[mask bits in hex, error, mean loss] for each subset.
"""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from pymoo_fs.kinds import Table
from pymoo_fs.messages import ParameterError
from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.scoring.cache import mask_keys
from pymoo_fs.scoring.metric import Scoring
from pymoo_fs.storage.code import users_code
from pymoo_fs.storage.fingerprint import fingerprint
from pymoo_fs.storage.released import as_hashed, later_additions
from pymoo_fs.storage.store import DAMAGE

FORMAT = 1
_STEPS = b'{"guided": 2}'  # a line that changes whenever a seed gives that search other steps


class Checkpoint:
    """The file of one problem's scores. `X` and `scoring` are what the user gave for it."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        problem: FeatureSelectionProblem,
        X: Table,
        scoring: Scoring,
    ) -> None:
        self._path, self._problem = Path(path), problem
        self._saved: set[bytes] = set()
        estimator, target = problem.estimator, problem.target
        model = [type(estimator).__name__, estimator.get_params(deep=False)]
        settings = [problem.encoder.scale, scoring, problem.scoring, model, problem.seed]
        data = [X, as_hashed(target).labels, list(problem.folds), problem.space.feature_of]
        code = users_code([estimator, scoring])
        identity = fingerprint([settings + code, data + later_additions(target)])
        self._header = json.dumps({"pymoo_fs_checkpoint": FORMAT, "problem": identity})

    @property
    def is_of_another_problem(self) -> bool:
        if not self._path.exists():
            return False
        with self._path.open("rb") as file:
            first = file.readline()
        return bool(first) and first.rstrip() != self._header.encode()

    def resume(self) -> np.ndarray | None:
        """Load the file's scores into the problem's cache, and add new ones as they come.

        If an earlier release wrote them, a search may not meet them again, so give their masks.
        """
        if self.is_of_another_problem:
            raise ParameterError(
                "{checkpoint} is not a checkpoint of these data, settings and code; give another "
                "path, or delete that file",
                checkpoint=str(self._path),
            )
        if not (self._path.exists() and self._path.stat().st_size):
            self._path.write_bytes(self._header.encode() + b"\n" + _STEPS)
        lines, keys = self._path.read_bytes().splitlines()[1:], []
        metric = self._problem.scorer.metric
        least = -1e-9 if metric.has_formula else -np.inf
        for line in lines:
            with contextlib.suppress(*DAMAGE):  # such a line is computed again
                key, error, loss = json.loads(line)
                score = float(error), np.nan if loss is None else float(loss)
                if not least < score[0] < metric.worst or score[1] < 0:
                    continue
                self._problem.scorer.cache.put(bytes.fromhex(key), score)
                self._saved.add(bytes.fromhex(key) + bytes([loss is None]))
                keys.append(np.frombuffer(bytes.fromhex(key), np.uint8))
        self._problem.watchers.append(self._save)
        n_bits = self._problem.n_var
        if _STEPS in lines or not keys:
            return None
        return np.array([np.unpackbits(key, count=n_bits) for key in keys], bool)

    def _save(self, masks: np.ndarray, out: dict[str, Any]) -> None:
        F, losses = out["F"], out.get("mean_loss", [None] * len(masks))
        rows = zip(mask_keys(masks), F[:, 0], losses, self._problem.is_valid(F), strict=True)
        with self._path.open("a") as file:
            for key, error, loss, is_valid in rows:
                if is_valid and (mark := key + bytes([loss is None])) not in self._saved:
                    self._saved.add(mark)
                    file.write("\n" + json.dumps([key.hex(), error, loss]))
