"""From the `cv` argument to fixed folds."""

import warnings
from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneOut,
    StratifiedGroupKFold,
    StratifiedKFold,
)

from pymoo_fs.scoring import Folds, Target


def make_folds(cv: Any, target: Target, groups: np.ndarray | None, seed: int) -> Folds:
    """Fix the splits that a fold count, a splitter or an iterable of index pairs describes."""
    n_rows = len(target.values)
    codes = None if groups is None else np.unique(groups, return_inverse=True)[1]
    if type(cv) is LeaveOneOut and groups is None:  # its training sets add up to rows squared
        return Folds(n_rows, ((None, test) for test in np.arange(n_rows)[:, None]))
    if isinstance(cv, Integral):
        cv = _splitter(int(cv), target, codes, seed)
    elif getattr(cv, "random_state", 0) is None and getattr(cv, "shuffle", True):
        cv = _seeded(cv, seed)
    if hasattr(cv, "split") and not isinstance(cv, str):
        cv = cv.split(np.empty((n_rows, 1)), target.labels, groups)
    elif isinstance(cv, str) or not np.iterable(cv):
        raise ValueError(f"cv must be a fold count, a splitter or (train, test) pairs, not {cv!r}")
    with warnings.catch_warnings():
        # Small classes get one notice from the problem.
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        return Folds(n_rows, _checked(cv, n_rows, codes))


def _seeded(splitter: Any, seed: int) -> Any:
    """A copy of a shuffling splitter that will not draw from NumPy's global generator."""
    seeded = object.__new__(type(splitter))
    vars(seeded).update(vars(splitter), random_state=seed)
    return seeded


def _splitter(count: int, target: Target, groups: np.ndarray | None, seed: int) -> Any:
    units, available = (
        ("rows", len(target.values)) if groups is None else ("groups", groups.max() + 1)
    )
    if count < 2:
        raise ValueError(f"cv must be at least 2 folds, not {count}; for a hold-out, give one pair")
    if count > available:
        raise ValueError(f"cv={count} needs at least {count} {units}, not {available}; lower cv")
    stratify = target.classes is not None and np.bincount(target.values).max() >= count
    if groups is None:
        kind = StratifiedKFold if stratify else KFold
    else:
        kind = StratifiedGroupKFold if stratify and available >= 2 * count else GroupKFold
    return kind(count, shuffle=True, random_state=seed)


def _checked(
    pairs: Any, n_rows: int, groups: np.ndarray | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    rows, count = np.arange(n_rows), 0
    if isinstance(pairs, tuple | list) and len(pairs) == 2 and np.isscalar(next(iter(pairs[0]), 0)):
        pairs = [pairs]
    for pair in pairs:
        try:
            train, test = (rows[np.asarray(side)] if len(side) else rows[:0] for side in pair)
        except (IndexError, TypeError, ValueError) as cause:
            raise ValueError(
                f"cv must give (train, test) pairs of indices below {n_rows}"
            ) from cause
        if not len(test):
            continue
        if not len(train) or np.isin(test, train, kind="table").any():
            raise ValueError("cv must give each test set a training set that does not overlap it")
        if groups is not None and np.isin(groups[test], groups[train], kind="table").any():
            raise ValueError(
                "cv puts rows of one group on both sides of a split; with groups, give a fold "
                "count or a splitter that uses them, such as GroupKFold"
            )
        count += 1
        yield train, test
    if not count:
        raise ValueError("cv gave no test rows; a generator of splits can be used only once")
