"""A study's folder, in which it replaces and removes only what a study wrote."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from pymoo_fs.messages import ParameterError
from pymoo_fs.storage.files import STUDY_REPORT, check_outputs, text_bytes, write_files
from pymoo_fs.study.cases import Case
from pymoo_fs.study.metrics import METRICS, OTHER_TABLES, TABLE_KINDS, score_columns
from pymoo_fs.study.outline import Outline

_LIST = "tables/.written"
_SIGNS = {
    "runs.csv": b"problem,algorithm,seed,n_evals,",
    "failures.csv": b"problem,algorithm,seed,cause",
    "report.html": STUDY_REPORT,
}
# The first release kept no list of its files.
_FIRST_TESTED = "(test_error|test_hv|fitness|hv|igd|size)"
_FIRST_RELEASE = (
    rf"tables/({_FIRST_TESTED}(_tests|_wins)?|error|selection_ratio|seconds|ranks|friedman|test_("
    r"(balanced_)?accuracy|precision|recall|f1|specificity|(hamming|ranking)_loss))\.(csv|md|tex)"
    rf"|figures/(ranks-{_FIRST_TESTED}|problem-\d+-\w+)\.pdf"
)


class StudyFolder:
    """Knows its main files by their content, and its tables and figures from a list."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def _present(self, pattern: str = ".*") -> set[str]:
        paths = (path for folder in ("tables", "figures") for path in self.path.glob(f"{folder}/*"))
        names = (path.relative_to(self.path).as_posix() for path in paths)
        return {name for name in names if re.fullmatch(pattern, name)}

    def _written(self) -> set[str]:
        files = ((name, self.path / name) for name in _SIGNS)
        main = {
            name for name, path in files if path.is_file() and _SIGNS[name] in path.read_bytes()
        }
        if (self.path / _LIST).is_file():
            return main | self._present().intersection((self.path / _LIST).read_text().split())
        return main | self._present(_FIRST_RELEASE) if "runs.csv" in main else main

    def _refuse_losses(self, names: Iterable[str], cases: Iterable[Outline]) -> None:
        written, names = self._written(), set(names)
        inputs = [file for case in cases if isinstance(case, Case) for file in case.inputs]
        at_risk = sorted({*_SIGNS, _LIST, *written, *names})
        check_outputs("out", [self.path / name for name in at_risk], inputs)
        for path in (self.path / name for name in sorted(names - written)):
            if path.exists():
                raise ParameterError(
                    "{out}: {} is not a study's, and would be replaced.", str(path)
                )

    def check(self, cases: list[Case]) -> None:
        """Refuse, before any run, a folder in which an input or another's file may be lost."""
        metrics = "|".join([*METRICS, *score_columns(n for case in cases for n in case.scores)])
        possible = (
            rf"tables/(({metrics})({'|'.join(TABLE_KINDS)})?|{'|'.join(OTHER_TABLES)})\.(csv|md|tex)"
            rf"|figures/(ranks|across|(problem|sensitivity)-\d+-.*)-({metrics})\.pdf"
        )
        self._refuse_losses(["runs.csv", "report.html", *self._present(possible)], cases)

    def add(self, files: Mapping[str, bytes], cases: Iterable[Outline]) -> None:
        """Write some files, and leave the others."""
        self._refuse_losses(files, cases)
        write_files({self.path / name: content for name, content in files.items()})

    def replace(self, files: Mapping[str, bytes], cases: Iterable[Outline]) -> None:
        """Write a study's files, and then remove those of an earlier one that are left."""
        self._refuse_losses(files, cases)
        stale = self._written().difference(files)
        listed = {**files, _LIST: text_bytes("\n".join(files))}
        write_files({self.path / name: content for name, content in listed.items()})
        for name in stale:
            (self.path / name).unlink(missing_ok=True)
