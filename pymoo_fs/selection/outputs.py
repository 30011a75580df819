"""The files that a selection from a table is to be written to."""

import warnings
from pathlib import Path
from typing import NamedTuple

from pymoo_fs.messages import Notice, ParameterError
from pymoo_fs.selection.selection import FilePath, Selection, report_files
from pymoo_fs.storage.files import check_csv, check_outputs, csv_bytes, write_files


class Outputs(NamedTuple):
    """Where the report, the model and the held-out predictions go, if anywhere."""

    out: FilePath | None
    save: FilePath | None
    predictions: FilePath | None

    def check(self, inputs: tuple[Path, ...]) -> None:
        taken: set[Path] = set()
        for name, given in self._asdict().items():
            if given is not None:
                path = Path(given).expanduser().absolute()
                if name == "out":
                    files = report_files(path, inputs)
                else:
                    check_outputs(name, files := [path], inputs)
                if name == "predictions":
                    check_csv(name, path)
                if path in taken:
                    raise ParameterError(f"{{{name}}} is where another output goes; change it")
                taken.update([path, *files])

    def write(self, selection: Selection) -> None:
        if self.out is not None:
            selection.write(self.out)
        if self.save is not None:
            selection.save(self.save)
        if self.predictions is None:
            return
        if selection.assessment is None or (table := selection.assessment.predictions) is None:
            text = "Without an assessment there are no predictions, so {} was not written."
            warnings.warn(Notice(text, str(self.predictions)), stacklevel=3)
        else:
            content = csv_bytes(table.assign(row=table["row"] + 1))
            write_files({Path(self.predictions).expanduser(): content})
