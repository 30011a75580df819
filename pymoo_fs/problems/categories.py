"""Text and categorical columns: finding them and numbering their levels."""

from collections import Counter
from collections.abc import Container, Hashable

import numpy as np
import pandas as pd

from pymoo_fs.kinds import Table
from pymoo_fs.messages import ParameterError

MAX_LEVELS = 100  # the rarer levels of a column count as one, so that identifiers stay narrow
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty")
_MANY_LEVELS = 20


def categorical_columns(X: Table) -> dict[int, pd.Series]:
    """The text and categorical columns, by position."""
    if not isinstance(X, pd.DataFrame):
        return {}
    kinds = [dtype.kind for dtype in X.dtypes]
    for name, kind in zip(X.columns, kinds, strict=True):
        if kind in "mMc":
            what = "complex numbers" if kind == "c" else "dates or times"
            raise ParameterError("{X} column {!r} holds {}; drop it or make it numeric", name, what)
    others = columns_at(X, {c for c, kind in enumerate(kinds) if kind not in "biuf"})
    return {
        position: column
        for position, column in others.items()
        if column.dtype != object or pd.api.types.infer_dtype(column) not in _NUMBERS
    }


def columns_at(X: Table, positions: Container[int]) -> dict[int, pd.Series]:
    columns = enumerate(pd.DataFrame(X).items() if positions else ())
    return {position: column for position, (_, column) in columns if position in positions}


def _factorize(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Codes into names. A missing cell is the last name, "", and 1.0 is named as 1 is."""
    if isinstance(values := column.array, pd.Categorical):
        codes, levels = values.codes, values.categories
    else:
        codes, levels = pd.factorize(column)
    names = [str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in levels.tolist()]
    return codes, [*names, ""]


def find_levels(column: pd.Series, one_hot: bool) -> list[str]:
    """The sorted levels: the commonest and "" for one-hot encoding, else all but ""."""
    codes, names = _factorize(column)
    counts: Counter[str] = Counter()
    for name, count in zip(
        names, np.bincount(codes.astype(int) % len(names)).tolist(), strict=False
    ):
        counts[name] += count
    levels = sorted(+counts, key=lambda name: (-counts[name], name))
    if len(levels) > _MANY_LEVELS and column.dtype != "category":
        _refuse_numbers_as_text(column.name, levels)
    return sorted(levels[:MAX_LEVELS] if one_hot else filter(None, levels))


def _refuse_numbers_as_text(name: Hashable, levels: list[str]) -> None:
    is_word = np.isnan(pd.to_numeric(levels, errors="coerce").astype(float))
    if is_word.mean() < 0.2:
        words = [level for level, word in zip(levels, is_word, strict=True) if word and level]
        cause = f"numbers and the text {words[0]!r}" if words else "numbers stored as text"
        raise ParameterError(
            "{X} column {!r} holds {}; convert it with pandas.to_numeric, or with "
            "astype('category') if they are codes",
            name,
            cause,
        )


def level_codes(column: pd.Series, levels: list[str]) -> np.ndarray:
    """Each cell's position in `levels`, or -1."""
    codes, names = _factorize(column)
    positions = {level: position for position, level in enumerate(levels)}
    return np.array([positions.get(name, -1) for name in names])[codes]
