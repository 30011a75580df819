"""The result of `pymoo-fs select` as plain data, from which the screen and all files are made."""

import hashlib
import platform
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from pymoo_fs import __version__
from pymoo_fs.cli.select_run import Run
from pymoo_fs.report.verdict import verdict
from pymoo_fs.selection.assessment import Assessment

FORMAT = 1
_LIBRARIES = ("pymoo", "scikit-learn", "numpy", "scipy", "numba", "pandas", "pyarrow")


def describe_file(path: Path) -> dict[str, Any]:
    digest, path = None, path.expanduser()
    if path.is_file():  # a pipe cannot be read twice
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    return {"name": path.name, "sha256": digest}


def summarise(run: Run, file: dict[str, Any]) -> dict[str, Any]:
    """The content of result.json, which docs/command_line.md describes."""
    data, selector, held = run.data, run.selector, run.assessment
    gaps, classes = data.X.isna().sum(), run.target.classes
    result = {
        "format": FORMAT,
        "partial": run.partial is not None,
        "partial_reason": run.partial,
        "verdict": [],
        "selected": selector.selected_features_,
        "task": selector.task_,
        "scoring": selector.scoring_,
        "model": run.model.title,
        "held_out_error": held and held.error,
        "held_out_interval": held and list(held.interval),
        "all_features_error": held and held.all_features_error,
        "dummy_error": held and held.dummy_error,
        "search_error": selector.search_error_,
        "front": selector.front_.to_dict("records"),
        "assessment": held and _details(held),
        "evaluations": selector.n_evals_,
        "rows": len(data.y),
        "rows_searched": selector.n_rows_searched_,
        "unlabelled_rows": data.unlabelled_rows,
        "target": data.y.name,
        "classes": None
        if classes is None
        else dict(zip(map(str, classes), np.bincount(run.target.values).tolist(), strict=True)),
        "groups": None if data.groups is None else data.groups.name,
        "features": data.X.columns.tolist(),
        "required": data.required,
        "categorical": [name for name, kind in data.X.dtypes.items() if kind.kind != "f"],
        "dropped": data.dropped,
        "missing": gaps[gaps > 0].to_dict(),
        "imputed": selector.estimator_["encode"].impute,
        "notices": run.notices,
        "file": file,
        "seed": run.options.seed,
        "settings": run.options.settings(),
        "command": run.options.command(),
        "versions": {
            "pymoo_fs": __version__,
            "python": platform.python_version(),
            **{name: version(name) for name in _LIBRARIES},
        },
        "seconds": round(time.monotonic() - run.started, 2),
    }
    return result | {"verdict": verdict(result).sentences}


def _details(held: Assessment) -> dict[str, Any]:
    counts = held.confusion
    return {
        "rows": held.n_rows,
        "beats_dummy": bool(held.beats_dummy),
        "by_size": held.by_size.to_dict("records"),
        "subsets": held.subsets,
        "frequencies": held.frequencies[held.frequencies > 0].to_dict(),
        "stability": held.stability,
        "metrics": held.metrics,
        "confusion": None
        if counts is None
        else {"labels": list(map(str, counts.index)), "counts": counts.to_numpy().tolist()},
    }
