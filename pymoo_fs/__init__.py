"""Wrapper feature selection on pymoo."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pymoo_fs.problems import FeatureSelectionProblem
    from pymoo_fs.selection.assessment import assess
    from pymoo_fs.selection.from_table import select_features
    from pymoo_fs.selection.selection import load_selection
    from pymoo_fs.selection.selector import ParetoFeatureSelector

__version__ = "0.1.0"
__all__ = [
    "FeatureSelectionProblem",
    "ParetoFeatureSelector",
    "assess",
    "load_selection",
    "select_features",
]

# Imported on first use, so that the command line can answer --help without the numerical stack.
_HOMES = {
    "FeatureSelectionProblem": "problems",
    "ParetoFeatureSelector": "selection.selector",
    "assess": "selection.assessment",
    "load_selection": "selection.selection",
    "select_features": "selection.from_table",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
