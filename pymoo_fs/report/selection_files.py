"""The files that `pymoo-fs select --out` writes."""

import json
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from pymoo_fs.report.files import write_csv, write_text
from pymoo_fs.report.verdict import Result, front_rows

NAMES = ("front.csv", "report.html", "result.json")


def as_json(result: Result) -> str:
    """Strict JSON: a number that is not finite becomes null."""
    finite = json.loads(json.dumps(result), parse_constant=lambda _: None)
    return json.dumps(finite, indent=2) + "\n"


def check_folder(folder: Path, source: Path) -> None:
    """Refuse a folder that cannot take the results of `source`. Nothing is created."""
    try:
        for path in (folder / name for name in NAMES):
            if path.is_dir():
                raise ValueError(f"--out: {path} is a folder, so it cannot be replaced.")
            if path.exists() and source.exists() and path.samefile(source):
                raise ValueError(f"--out would overwrite the input {source}. Give another folder.")
        nearest = next(p for p in (folder, *folder.parents) if p.exists() or p.is_symlink())
        if not nearest.is_dir():
            raise ValueError(f"--out: {nearest} is not a folder.")
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as cause:
        raise ValueError(f"--out: cannot write to {folder}: {cause.strerror}.") from cause


def write_results(folder: Path, result: Result, assessment: Any) -> None:
    """Write all three files beside the earlier ones, and only then put them in their place."""
    from pymoo_fs.report.selection_page import selection_page  # Matplotlib is slow to import

    page = selection_page(result, assessment)
    front = pd.DataFrame(front_rows(result))[["size", "search_error", "recommended", "features"]]
    front["features"] = front["features"].map(" | ".join)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as drafts:
        write_csv(Path(drafts, "front.csv"), front)
        write_text(Path(drafts, "report.html"), page)
        write_text(Path(drafts, "result.json"), as_json(result))
        for name in NAMES:
            Path(drafts, name).replace(folder / name)
