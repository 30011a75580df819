"""Hashes of the code behind a value: its classes and functions, and all that those use."""

import sys
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from inspect import getattr_static
from types import FunctionType, ModuleType
from typing import Any

from pymoo_fs.storage.bytecode import Reading, read
from pymoo_fs.storage.fingerprint import cells, describe, digest, is_installed

# The parts of this package that steer a search or define a model. Any other computes a score
# that has one right value, and counts by the package's version.
_STEERING = (
    *("pymoo_fs.algorithms", "pymoo_fs.indicators", "pymoo_fs.models"),
    *(f"pymoo_fs.problems.{module}" for module in ("neighbourhood", "rankings", "space")),
)
_METHODS = (FunctionType, classmethod, staticmethod)


def users_code(value: Any) -> list[str]:
    """A hash for each class and function of the user's that a value depends on."""
    return _settled(value, ()).hashes


def all_code(value: Any) -> str:
    """One hash of those, of this package's algorithms and models, and of libraries' versions."""
    walk = _settled(value, _STEERING)
    versions = {name: getattr(sys.modules.get(name), "__version__", "") for name in walk.libraries}
    return digest([walk.hashes, {name: str(v) for name, v in versions.items() if v}])


def _settled(value: Any, followed: tuple[str, ...]) -> "_Walk":
    """A counter or a cache that the code itself fills is no part of it, and must not change it."""
    first = _Walk(value, followed, set())
    return _Walk(value, followed, first.written) if first.written else first


class _Walk:
    """Visits the user's definitions and those of the `followed` modules, from a value on."""

    def __init__(self, value: Any, followed: tuple[str, ...], state: Set[str]) -> None:
        self.followed, self.state = followed, state
        self.libraries: set[str] = set()
        self.written: set[str] = set()
        self._met: list[Any] = []
        describe(value, self._swap)
        self.hashes = [digest(describe(self._parts(met), self._swap)) for met in self._met]

    def _enters(self, module: str) -> bool:
        if module.startswith(self.followed) or not is_installed(module):
            return True
        self.libraries.add(module.partition(".")[0])
        return False

    def _swap(self, value: Any) -> Any:
        """What stands for a part of a value. A definition to visit is known by its place."""
        if isinstance(value, type | FunctionType):
            # A decorator's function takes the module's name from the one that it wraps.
            home = str(getattr(value, "__globals__", {}).get("__name__", value.__module__))
            if not self._enters(home):
                return [value.__module__, value.__qualname__, cells(value)]
            if value not in self._met:
                self._met.append(value)
            return self._met.index(value)
        if callable(value) and (wrapped := getattr_static(value, "__wrapped__", None)):
            return [wrapped] if isinstance(wrapped, FunctionType) else value  # cached or compiled
        return value

    def _parts(self, definition: Any) -> list[Any]:
        if isinstance(definition, type):
            members = {
                name: member
                for name, member in vars(definition).items()
                if isinstance(member, _METHODS) or not name.startswith(("__", "_abc_"))
                # Lazy annotations close over the class's whole dict, which gains caches in use.
                if not name.startswith("__annotate")
            }
            return [definition.__bases__, self._without_state(members)]
        code, scope = read(definition.__code__), definition.__globals__
        self.written.update(code.written)
        names = {name: scope[name] for name in code.variables if name in scope}
        names |= zip(definition.__code__.co_freevars, cells(definition), strict=True)
        for name, listed, level in code.imports:
            with suppress(ImportError):
                names[f"import {name}"] = __import__(name, scope, None, listed, level)
        names |= dict(self._within_modules(names, code, set()))
        defaults = [definition.__defaults__, definition.__kwdefaults__]
        return [code.hashes, defaults, self._without_state(names)]

    def _within_modules(
        self, names: Mapping[str, Any], code: Reading, seen: set[ModuleType]
    ) -> Iterator[tuple[str, Any]]:
        """What the code may take from the modules among some variables."""
        for module in names.values():
            if isinstance(module, ModuleType) and module not in seen:
                seen.add(module)
                if self._enters(module.__name__):
                    own = vars(module)
                    taken = {f"{module.__name__}.{n}": own[n] for n in code.attributes if n in own}
                    yield from taken.items()
                    yield from self._within_modules(taken, code, seen)

    def _without_state(self, names: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: value
            for name, value in names.items()
            if name.rpartition(".")[2] not in self.state
            or not isinstance(value, int | float | list | dict | set | None)
        }
