"""Whether the first row of a table names its columns."""

import numpy as np
import pandas as pd

from pymoo_fs.data.cells import encode
from pymoo_fs.data.notation import WORD, read_numbers
from pymoo_fs.data.source import Options


def is_header(sample: pd.DataFrame, options: Options) -> bool | None:
    """Judge the first row of a sample by the rows under it. None means that it could be either."""
    codes, distinct = encode(sample)
    values, forms = (found[codes] for found in read_numbers(distinct, options.missing))
    words, has_number = forms[0] == WORD, ~np.isnan(values)
    numeric = has_number[1:].sum(axis=0) > (forms[1:] == WORD).sum(axis=0)
    same = codes[1:] == codes[0]
    # A whole copy of the row proves nothing: joined files repeat their header.
    recurs = same[~same.all(axis=1)].any(axis=0)
    novel = words & ~recurs

    if options.count_known(distinct.take(codes[0, novel]).to_pylist()):
        return True
    titled, valued = (novel & numeric).sum(), (has_number[0] & numeric).sum()
    if titled > valued:
        return True
    if valued == 0:
        if not (words & recurs).any():
            return bool(novel.any())
        return False if novel.sum() <= (words & recurs).sum() else None

    foreign = titled > 0 or any(_is_closed_set(codes[1:, j]) for j in np.flatnonzero(novel))
    numbers = values[:, has_number[0] & numeric]
    if _is_axis(numbers, confirmed=foreign or novel.any()):
        return True
    return None if foreign or _is_far_out(numbers) else False


def _is_closed_set(column: np.ndarray) -> bool:
    """Whether a column repeats a few values so often that a new one would be a surprise."""
    counts = np.unique(column, return_counts=True)[1]
    return len(counts) > 1 and counts.min() >= 4


def _is_axis(numbers: np.ndarray, *, confirmed: bool) -> bool:
    """Whether the first row runs like years, wavelengths or positions, and no other row does."""
    count = numbers.shape[1]
    with np.errstate(invalid="ignore"):
        steps = np.diff(numbers, axis=1)
    ordered = np.abs(np.sign(steps).sum(axis=1)) == count - 1
    even = ordered & np.isclose(steps, steps[:, :1]).all(axis=1)
    positions = np.array_equal(numbers[0], np.arange(count))
    enough = 3 if positions or (confirmed and _is_far_out(numbers)) else 5
    return any(
        count >= least and runs[0] and not runs[1:].any()
        for runs, least in ((even, enough), (ordered, 10))
    )


def _is_far_out(numbers: np.ndarray) -> bool:
    """Whether most of the first row lies well outside the range of the rows under it."""
    if len(numbers) < 10:
        return False
    low, high = np.fmin.reduce(numbers[1:]), np.fmax.reduce(numbers[1:])
    with np.errstate(invalid="ignore"):
        outside = np.maximum(low - numbers[0], numbers[0] - high) > high - low
    return bool(outside.mean() > 0.5)
