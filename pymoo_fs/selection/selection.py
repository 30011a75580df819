"""A finished selection: its report, its predictions and its saved file."""

import html
import io
import json
import os
import warnings
import zipfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pymoo_fs.data import DataError, Schema, read_rows
from pymoo_fs.data.dataset import failing_as
from pymoo_fs.messages import NewRowsNotice, ParameterError
from pymoo_fs.models.plain import Form
from pymoo_fs.selection.assessment import Assessment
from pymoo_fs.selection.final_model import FinalModel
from pymoo_fs.selection.result import Result
from pymoo_fs.selection.result_json import from_json, to_json
from pymoo_fs.storage.files import STUDY_REPORT, check_outputs, csv_bytes, text_bytes, write_files

FORMAT = 1
FILES = ("front.csv", "report.html", "result.json")
OWN_ESTIMATOR = (
    "Only a named model can be saved as plain arrays. For an {estimator} of your own, use "
    "joblib.dump(selection, path); such a file opens only with today's versions of the libraries."
)
_MOST_BYTES = 2**33  # of a saved file's arrays

FilePath = str | os.PathLike[str]


class Selection:
    """What `select_features` and `load_selection` return. A notebook shows its report.

    `model` may be a function that fits it, which is called when it is first needed. `inputs` are
    the files that must not be overwritten.

    Attributes:
        result: All that was found, without any row of the table.
        schema: How the selected columns are read.
    """

    def __init__(
        self,
        result: Result,
        schema: Schema | None = None,
        model: FinalModel | Callable[[], FinalModel] | None = None,
        inputs: tuple[Path, ...] = (),
    ) -> None:
        self.result, self.schema, self._model, self._inputs = result, schema, model, inputs

    @property
    def selected(self) -> list[str]:
        return self.result.selected

    @property
    def assessment(self) -> Assessment | None:
        return self.result.assessment

    @property
    def notices(self) -> list[str]:
        return self.result.notices

    @property
    def model(self) -> FinalModel:
        """The model, fitted on all rows."""
        if self._model is None:
            raise DataError("A result.json holds no model. Select again, and save that.")
        if callable(self._model):
            self._model = self._model()
        return self._model

    def predict(self, data: FilePath | pd.DataFrame, **options: Any) -> pd.DataFrame:
        """A row for each row of a file or a DataFrame, which needs only the selected columns.

        It has the input's identifier if there is one, `prediction`, and for classes a column
        `p_LABEL` each. `options` are those of `read_rows`.
        """
        model = self.model
        assert self.schema is not None
        rows = read_rows(
            data.to_pandas() if hasattr(data, "to_pandas") else data, self.schema, **options
        )
        for notice in rows.notices:
            warnings.warn(NewRowsNotice("{}", notice), stacklevel=2)
        table = model.predict(rows.X)
        if rows.identifier is not None:
            name = rows.identifier.name
            table.insert(0, f"input_{name}" if name in table else name, rows.identifier.array)
        return table

    def to_json(self) -> str:
        """The content of result.json."""
        return to_json(self.result)

    def to_html(self) -> str:
        """The report, a page that needs no other file."""
        from pymoo_fs.report.selection_page import selection_page  # Matplotlib is slow to import

        return selection_page(self.result)

    def write(self, folder: FilePath) -> None:
        """Write report.html, front.csv and result.json, all or none. They hold no rows."""
        paths = report_files(folder, self._inputs)
        front = pd.DataFrame(map(asdict, self.result.front_with_pick))
        front.insert(2, "recommended", [names == self.selected for names in front["features"]])
        front["features"] = front["features"].map(" | ".join)
        contents = csv_bytes(front), text_bytes(self.to_html()), text_bytes(self.to_json())
        write_files(dict(zip(paths, contents, strict=True)))

    def save(self, path: FilePath) -> None:
        """Save the model and the result as arrays and JSON, for `load_selection`."""
        check_outputs("save", [path := Path(path).expanduser()], self._inputs)
        if not isinstance(self.model.form, Form):
            raise ParameterError(OWN_ESTIMATOR)
        assert self.schema is not None
        description, arrays = self.model.stored()
        header = {
            "pymoo_fs_selection": FORMAT,
            "schema": self.schema.to_dict(),
            "model": description,
            "result": json.loads(self.to_json()),
        }
        arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
        np.savez_compressed(buffer := io.BytesIO(), **arrays)  # type: ignore[arg-type]
        write_files({path: buffer.getvalue()})

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the fitted model, and not the rows to fit it on."""
        return vars(self) | {"_model": self._model and self.model}

    def __repr__(self) -> str:
        lines = [self.result.setting, f"Selected: {', '.join(self.selected)}"]
        return "\n".join([*lines, str(self.assessment or self.result.verdict.sentences[0])])

    def _repr_html_(self) -> str:
        # In a frame, the page's styles leave the notebook alone.
        style, page = "width: 100%; height: 46rem; border: 0", html.escape(self.to_html())
        return f'<iframe sandbox title="Report" style="{style}" srcdoc="{page}"></iframe>'


def report_files(folder: FilePath, inputs: tuple[Path, ...]) -> list[Path]:
    """Where `Selection.write` writes, unless an input or a study's report would be lost."""
    _, report, _ = paths = [Path(folder).expanduser().absolute() / name for name in FILES]
    check_outputs("out", paths, inputs)
    if report.exists() and STUDY_REPORT in report.read_bytes():
        raise ParameterError("{out}: {} is a study's, and would be replaced.", str(report))
    return paths


def load_selection(path: FilePath) -> Selection:
    """Open what `Selection.save` wrote, or a result.json, which has no model. It runs no code."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise DataError(f"There is no file {path}.")
    with failing_as(f"{path} is not a saved selection, or is damaged"):
        if path.suffix.lower() == ".json" and not zipfile.is_zipfile(path):
            return _tried(Selection(from_json(json.loads(path.read_bytes()))))
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise DataError(f"{path} unpacks to more than {_MOST_BYTES:,} bytes.")
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        header = json.loads(arrays["header"].tobytes())
        if (version := header["pymoo_fs_selection"]) != FORMAT:
            raise DataError(
                f"{path} has the format {version}, of a later release. Upgrade pymoo_fs."
            )
        schema = Schema.from_dict(header["schema"])
        model = FinalModel.restored(header["model"], arrays, schema.names)
        model.predict(pd.DataFrame(np.nan, [0], schema.names))  # arrays that do not fit fail here
        return _tried(Selection(from_json(header["result"]), schema, model))


def _tried(selection: Selection) -> Selection:
    """A part of a result that has the wrong type fails here, and not in the user's hands."""
    repr(selection), selection.to_json()
    return selection
