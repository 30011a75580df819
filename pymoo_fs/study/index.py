"""Which stored runs make up each study that was finished in a folder, and under which labels."""

import json
import time
from dataclasses import fields
from pathlib import Path

from pymoo_fs.plots import Math
from pymoo_fs.storage.files import text_bytes, write_files
from pymoo_fs.storage.fingerprint import fingerprint
from pymoo_fs.storage.store import DAMAGE, Store
from pymoo_fs.study.first_release import released_studies
from pymoo_fs.study.outline import Outline, Variant
from pymoo_fs.study.results import Study
from pymoo_fs.study.runs import Run
from pymoo_fs.study.trial import LOST, Failure

FORMAT = 1
_FILES = "index/study-*.json"


def load_study(folder: str | Path, earlier: int = 0) -> Study:
    """Open a finished study without running anything. It needs neither the data nor the code.

    Args:
        folder: The `out` of `run_study`.
        earlier: How many studies to go back from the latest that was finished there.
    """
    folder = Path(folder).expanduser()
    files = sorted(folder.glob(_FILES), key=_finished)
    released = [] if files else released_studies(folder)
    if not (count := len(files or released)):
        raise ValueError(f"{folder} holds no finished study; run one that was stopped again")
    if earlier not in range(count):
        raise ValueError(f"earlier must be from 0 to {count - 1} here, not {earlier!r}")
    return _read(files[-1 - earlier], Store(folder / "store")) if files else released[-1 - earlier]


def index_released(folder: Path) -> None:
    """Note the studies of the first release, before their labels go with their runs.csv."""
    for study in [] if any(folder.glob(_FILES)) else released_studies(folder):
        index_study(study, folder)


def index_study(study: Study, folder: Path) -> None:
    content = {
        "problems": [
            {field.name: getattr(case, field.name) for field in fields(Outline)}
            for case in study.cases.values()
        ],
        "algorithms": study.variants,
        "math": sorted(
            study.math | {v.family for v in study.variants if isinstance(v.family, Math)}
        ),
        "missing": study.missing,
        "runs": [
            [*run.identity, run.key, run.record.cause if isinstance(run.record, Failure) else None]
            for run in study.ended
        ],
    }
    path = folder / _FILES.replace("*", fingerprint(content))
    stored = {"format": FORMAT, "finished": time.time_ns()} | content
    write_files({path: text_bytes(json.dumps(stored))})


def _finished(path: Path) -> int:
    try:
        return int(json.loads(path.read_bytes())["finished"])
    except DAMAGE:
        return path.stat().st_mtime_ns


def _read(path: Path, store: Store) -> Study:
    def label(text: str) -> str:
        return Math(text) if text in stored["math"] else text

    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT:
            raise ValueError("it is of another format")
        cases = {p["name"]: Outline(**p | {"name": label(p["name"])}) for p in stored["problems"]}
        variants = {
            name: Variant(label(name), settings, label(family), point)
            for name, settings, family, point in stored["algorithms"]
        }
        runs = [
            Run(cases[problem], variants[algorithm].label, seed, key, record or LOST)
            for problem, algorithm, seed, key, cause in stored["runs"]
            for record in [store.get(key) if cause is None else Failure(cause)]
        ]
        reused = sum(not isinstance(run.record, Failure) for run in runs)
        return Study(runs, list(variants.values()), stored["missing"], reused)
    except DAMAGE as cause:
        raise ValueError(f"cannot read {path} ({cause}); run the study again") from cause
