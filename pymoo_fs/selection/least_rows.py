"""Whether a table has enough rows to search, and to hold some out."""

import math

import numpy as np
import pandas as pd

from pymoo_fs.data import DataError
from pymoo_fs.problems.rows import Rows
from pymoo_fs.selection.settings import Settings

_LEAST_TO_SEARCH, _LEAST_TO_ASSESS = 10, 20  # rows


def check_enough_rows(rows: Rows, settings: Settings) -> None:
    """Refuse a table whose folds would be too small to search in."""
    count, folds, units = len(rows), settings.folds, int(rows.units.max()) + 1
    found = f"{count:,} rows" + ("" if rows.groups is None else f" in {units:,} group(s)")
    if count < _LEAST_TO_SEARCH:
        raise DataError(f"The table has only {found}; a search needs {_LEAST_TO_SEARCH} rows.")
    are_given = not rows.are_groups_found  # groups that were found get as many folds as they can
    if are_given and units < folds:
        most = _most_folds(units, settings.assess)
        cure = f"Lower --folds to {most}." if most else "Lower --folds."
        raise DataError(f"The table has only {found}, too few for {folds} folds. {cure}")
    if not settings.assess:
        return
    if count < _LEAST_TO_ASSESS:
        cause = f"it has {found}, and needs {_LEAST_TO_ASSESS} rows"
    elif are_given and not _nests(folds, units):
        cause = f"it has {found}, too few for --folds {folds} inside each of {folds} folds"
        if most := _most_folds(units, are_nested=True):
            cause += f"; lower it to {most}"
    elif rows.target.classes is not None and _is_nearly_one_class(rows.target.values, rows.units):
        cause = f"without one {'row' if rows.groups is None else 'group'}, only one class is left"
    else:
        return
    raise DataError(
        f"The table is too small to hold rows out from the search: {cause}. "
        "--no-assess selects without estimating the error."
    )


def _nests(folds: int, units: int) -> bool:
    """Whether each training set can be split into as many folds again."""
    return units - math.ceil(units / folds) >= folds


def _most_folds(units: int, are_nested: bool) -> int | None:
    return next((k for k in range(units, 1, -1) if not are_nested or _nests(k, units)), None)


def _is_nearly_one_class(classes: np.ndarray, unit_of: np.ndarray) -> bool:
    spread = pd.Series(unit_of).groupby(classes).agg(["min", "max"])
    confined = spread["min"][spread["min"] == spread["max"]]
    return bool((len(spread) - confined.value_counts() < 2).any())
