"""A study's folder, in which it replaces and removes only what a study wrote."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from pymoo_fs.messages import ParameterError
from pymoo_fs.storage.files import check_outputs, text_bytes, write_files
from pymoo_fs.study.metrics import METRICS, TESTED

_LIST = "tables/.written"
_TABLES = [*METRICS, *(f"{m}_{k}" for m in TESTED for k in ("tests", "wins")), "ranks", "friedman"]
_SIGNS = {
    "runs.csv": b"problem,algorithm,seed,n_evals,",
    "failures.csv": b"problem,algorithm,seed,cause",
    "report.html": b"<footer>Made by pymoo_fs ",
}


class StudyFolder:
    """Knows its main files by their content, and its tables and figures from a list."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def _possible(self) -> list[str]:
        tables = [f"tables/{name}.{kind}" for name in _TABLES for kind in ("csv", "md", "tex")]
        panels = (f"figures/{path.name}" for path in self.path.glob("figures/problem-[0-9]*-*.pdf"))
        return [*tables, *(f"figures/ranks-{metric}.pdf" for metric in TESTED), *panels]

    def _written(self) -> set[str]:
        files = ((name, self.path / name) for name in _SIGNS)
        main = {
            name for name, path in files if path.is_file() and _SIGNS[name] in path.read_bytes()
        }
        if (self.path / _LIST).is_file():
            return main | set((self.path / _LIST).read_text().split()).intersection(
                self._possible()
            )
        return main.union(
            self._possible() if "runs.csv" in main else ()
        )  # the first release kept no list

    def _refuse_foreign(self, names: Iterable[str]) -> None:
        written = self._written()
        for path in (self.path / name for name in names if name not in written):
            if path.exists():
                raise ParameterError(
                    "{out}: {} is not a study's, and would be replaced.", str(path)
                )

    def check(self, inputs: Iterable[object]) -> None:
        """Refuse, before any run, a folder in which an input or another's file would be lost."""
        check_outputs("out", [self.path / name for name in (*_SIGNS, *self._possible())], inputs)
        self._refuse_foreign(["runs.csv", "report.html", *self._possible()])

    def replace(self, files: Mapping[str, bytes]) -> None:
        """Write a study's files, and then remove those of an earlier one that are left."""
        self._refuse_foreign(files)
        stale = self._written().difference(files)
        listed = {**files, _LIST: text_bytes("\n".join(files))}
        write_files({self.path / name: content for name, content in listed.items()})
        for name in stale:
            (self.path / name).unlink(missing_ok=True)
