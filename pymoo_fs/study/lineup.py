"""The algorithms of a study."""

import itertools
import pkgutil
import runpy
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from pymoo.core.algorithm import Algorithm

from pymoo_fs.algorithms import Search, get_algorithm
from pymoo_fs.algorithms.core.adapter import as_search
from pymoo_fs.study.entries import (
    beside,
    blaming,
    check_labels,
    extended,
    is_toml,
    labelled_items,
    pop_label,
    read_entries,
)
from pymoo_fs.study.outline import Variant
from pymoo_fs.study.spelling import spell


@dataclass(frozen=True, eq=False)
class Entrant:
    """An algorithm: what makes it, with which parameters, and if a suite's weight steers it."""

    family: str
    make: Callable[..., Any]
    parameters: dict[str, Any] = field(default_factory=dict)
    is_steered: bool = False
    point: dict[str, Any] = field(default_factory=dict)

    @property
    def label(self) -> str:
        point = ", ".join(f"{name}={spell(value)}" for name, value in self.point.items())
        return extended(self.family, f" ({point})") if point else self.family

    def build(self, weight: float | None = None) -> Search:
        """The instance to run. Workers get this, so they need not know names or files."""
        steering = {"weight": weight} if self.is_steered and weight is not None else {}
        with blaming(self.label):
            algorithm = self.make(**steering | self.parameters | self.point)
            if not isinstance(algorithm, Algorithm):
                raise ValueError(f"it makes a {type(algorithm).__name__}, not a pymoo Algorithm")
            return as_search(algorithm)

    def variant(self, weights: Iterable[float | None]) -> Variant:
        settings = " or ".join(dict.fromkeys(spell(self.build(weight)) for weight in weights))
        point = {name: spell(value) for name, value in self.point.items()}
        return Variant(self.label, settings, self.family, point)


def read_lineup(path: str | Path) -> list[dict[str, Any]]:
    """A line-up's algorithms, as dicts of a name and parameters, which `run_study` takes."""
    entries = read_entries(path, "algorithms")
    for entry in entries:
        if ".py:" in str(entry.get("name")):
            entry["name"] = str(beside(path, entry["name"]))
    return entries


def load_entrants(algorithms: Any, grid: Mapping[str, Any] | None = None) -> list[Entrant]:
    """Read and check every algorithm. `grid` varies parameters of the first."""
    entries = [
        _as_entry(entry) | label
        for label, item in labelled_items(algorithms)
        for entry in (read_lineup(item) if is_toml(item) else [item])
    ]
    if grid and entries:
        entries[0]["grid"] = grid
    entrants = [entrant for entry in entries for entrant in _entrants(entry)]
    check_labels([entrant.label for entrant in entrants], "algorithm")
    for entrant in entrants:
        entrant.build()
    return entrants


def _as_entry(item: object) -> dict[str, Any]:
    if isinstance(item, str | Algorithm):
        return {"name": item}
    if not (isinstance(item, Mapping) and "name" in item):
        raise ValueError(
            "an algorithm is a name, FILE.py:CLASS, a line-up, a table with a 'name', or an "
            f"instance of a pymoo Algorithm, not {item!r}"
        )
    return dict(item)


def _entrants(entry: dict[str, Any]) -> Iterator[Entrant]:
    """One for each point of the entry's grid."""
    label, name, grid = pop_label(entry), entry.pop("name"), entry.pop("grid", {})
    if isinstance(name, Algorithm):
        entrant = _of_instance(name, is_varied=bool(entry or grid))
    elif str(name).endswith(".py"):
        raise ValueError(f"name the algorithm in the file too, as in {name}:CLASS")
    elif ":" in str(name):
        entrant = _of_class(str(name))
    else:
        entrant = Entrant(str(name), partial(get_algorithm, name), is_steered=True)
    if not (isinstance(grid, Mapping) and all(map(_are_values, grid.values()))):
        raise ValueError(f"a grid has a list of values for each parameter, unlike {grid!r}")
    for values in itertools.product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        yield replace(entrant, family=label or entrant.family, parameters=entry, point=point)


def _are_values(values: Any) -> bool:
    return hasattr(values, "__len__") and not isinstance(values, str | Mapping) and len(values) > 0


def _of_instance(algorithm: Algorithm, is_varied: bool) -> Entrant:
    kind = type(algorithm).__name__
    if algorithm.problem is not None:
        raise ValueError(f"this {kind} has already run; give a new instance")
    if is_varied and not isinstance(algorithm, Search):
        raise ValueError(f"the parameters of this {kind} are fixed; name it as MODULE:{kind}")
    return Entrant(kind, partial(replace, algorithm) if is_varied else lambda: algorithm)


def _of_class(name: str) -> Entrant:
    """From FILE.py:CLASS or MODULE:CLASS. A function that builds the algorithm will do too."""
    home, _, kind = name.rpartition(":")
    try:
        make = (
            _run_file(Path(home)).get(kind) if home.endswith(".py") else pkgutil.resolve_name(name)
        )
    except Exception as cause:  # the user's code may raise anything
        raise ValueError(f"cannot load {name!r}: {type(cause).__name__}: {cause}") from cause
    if not callable(make):
        raise ValueError(f"{home!r} has no class or function {kind!r}")
    return Entrant(kind, make, is_steered=isinstance(make, type) and issubclass(make, Search))


def _run_file(path: Path) -> dict[str, Any]:
    """Its classes belong to no module that could be imported, so they travel to workers whole."""
    path = path.expanduser().resolve(strict=True)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the modules beside it
    return runpy.run_path(str(path), run_name=f"<{path.stem}>")
