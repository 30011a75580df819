"""The algorithms of a study."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pymoo.core.algorithm import Algorithm

from pymoo_fs.algorithms import Search, get_algorithm
from pymoo_fs.algorithms.core.adapter import as_search
from pymoo_fs.study.cases import blaming
from pymoo_fs.study.protocol import check_labels, is_toml, labelled_items, read_entries


@dataclass(frozen=True, eq=False)
class Entrant:
    """An algorithm under its label: an instance, or a registered name with parameters."""

    label: str
    algorithm: Search | str
    parameters: dict[str, Any] = field(default_factory=dict)

    def build(self, weight: float | None = None) -> Search:
        """The instance to run. Workers get this, so they need not know the registered names."""
        if isinstance(self.algorithm, Search):
            return self.algorithm
        steering = {} if weight is None else {"weight": weight}
        with blaming(self.label):
            return get_algorithm(self.algorithm, **steering | self.parameters)


def read_lineup(path: str | Path) -> list[dict[str, Any]]:
    """A line-up's algorithms, as dicts of a name and parameters, which `run_study` takes."""
    return read_entries(path, "algorithms")


def load_entrants(algorithms: Any) -> list[Entrant]:
    """Read and check every algorithm."""
    entrants = [
        _entrant(label, entry)
        for label, item in labelled_items(algorithms)
        for entry in (read_lineup(item) if is_toml(item) else [item])
    ]
    check_labels([entrant.label for entrant in entrants], "algorithm")
    for entrant in entrants:
        entrant.build()
    return entrants


def _entrant(label: str | None, entry: Any) -> Entrant:
    if isinstance(entry, Algorithm):
        if entry.problem is not None:
            raise ValueError(f"this {type(entry).__name__} has already run; give a new instance")
        return Entrant(label or type(entry).__name__, as_search(entry))
    if isinstance(entry, str):
        return Entrant(label or entry, entry)
    if not (isinstance(entry, Mapping) and "name" in entry):
        raise ValueError(
            "an algorithm is a name, a line-up, a table with a 'name', or an instance of a pymoo "
            f"Algorithm, not {entry!r}"
        )
    parameters = dict(entry)
    name = str(parameters.pop("name"))
    own_label = str(parameters.pop("label", name))
    return Entrant(label or own_label, name, parameters)
