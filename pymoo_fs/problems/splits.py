"""From the `cv` argument to fixed folds."""

import copy
import warnings
from collections.abc import Iterator
from numbers import Integral
from typing import Any, TypeGuard

import numpy as np
from sklearn.model_selection import (
    BaseCrossValidator,
    GroupKFold,
    KFold,
    LeaveOneOut,
    StratifiedGroupKFold,
    StratifiedKFold,
)

from pymoo_fs.messages import ParameterError
from pymoo_fs.scoring import Folds, Target

DEFAULT_FOLDS = 5
_FIRST_TRAINING = 0.4  # the share of the rows that come before any test in time


def is_count(cv: object) -> TypeGuard[int | None]:
    """Whether `cv` leaves it to us how to split."""
    return cv is None or isinstance(cv, Integral)


def make_folds(cv: Any, target: Target, groups: np.ndarray | None, seed: int) -> Folds:
    """Fix the splits that a fold count, a splitter or an iterable of index pairs describes."""
    if isinstance(cv, Folds):
        return cv
    n_rows = len(target)
    codes = None if groups is None else np.unique(groups, return_inverse=True)[1]
    if type(cv) is LeaveOneOut and groups is None:  # its training sets add up to rows squared
        return Folds(n_rows, ((None, test) for test in np.arange(n_rows)[:, None]))
    if is_count(cv):
        cv = _splitter(_count(cv), target, codes, seed)
    elif getattr(cv, "random_state", 0) is None and getattr(cv, "shuffle", True):
        cv = copy.copy(cv)
        cv.random_state = seed  # or it would draw from NumPy's global generator
    if hasattr(cv, "split") and not isinstance(cv, str):
        cv = cv.split(np.empty((n_rows, 1)), target.values, groups)
    elif isinstance(cv, str) or not np.iterable(cv):
        raise ParameterError(
            "{cv} must be a count, a splitter or (train, test) pairs, not {!r}", cv
        )
    with warnings.catch_warnings():
        # Small classes get one notice from the problem.
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        return Folds(n_rows, _checked(cv, n_rows, codes))


def forward_folds(
    cv: int | None, time: np.ndarray, gap: int, groups: np.ndarray | None, seed: int
) -> Folds:
    """Test each of the later stretches of time on what came more than `gap` dates before it.

    A tested subject's earlier rows are left out too. Where that would leave little to learn from,
    as when all subjects are followed throughout, a stretch tests only a third of them.
    """
    count, ordered = _count(cv), np.sort(time)
    shares = np.linspace(_FIRST_TRAINING, 1, count, endpoint=False)
    dates = np.unique(time)
    starts = np.unique(np.maximum(ordered[(shares * len(time)).astype(int)], dates[:2][-1]))
    thirds = None if groups is None else _thirds(groups, seed)
    pairs = []
    for fold, (start, end) in enumerate(zip(starts, [*starts[1:], np.inf], strict=True)):
        earlier = dates[dates < start]
        last_known = max(start - gap - 1, earlier[-1 - len(earlier) // 4]) if len(earlier) else -1
        train, test = time <= last_known, (time >= start) & (time < end)
        if groups is not None and thirds is not None:
            if np.isin(groups[train], groups[test]).sum() > train.sum() / 2:
                test &= thirds == fold % 3
            train &= ~np.isin(groups, groups[test])
        if train.any() and test.any():
            pairs.append((np.flatnonzero(train), np.flatnonzero(test)))
    if not pairs:
        raise ParameterError("{time} leaves no earlier rows to learn from; it needs more dates")
    return Folds(len(time), pairs, are_pooled=True)


def _thirds(groups: np.ndarray, seed: int) -> np.ndarray:
    distinct, codes = np.unique(groups, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(distinct))[codes] % 3


def _count(cv: int | None) -> int:
    if cv is not None and cv < 2:
        raise ParameterError("{cv} must be at least 2 folds, not {}; a hold-out is one pair", cv)
    return DEFAULT_FOLDS if cv is None else int(cv)


def _splitter(
    count: int, target: Target, groups: np.ndarray | None, seed: int
) -> BaseCrossValidator:
    units, available = ("rows", len(target)) if groups is None else ("groups", groups.max() + 1)
    if count > available:
        raise ParameterError(
            "{cv} needs at least {} {}, not {}; lower it", count, units, available, cv=count
        )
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
            raise ParameterError(
                "{cv} must give (train, test) pairs of indices below {}", n_rows
            ) from cause
        if not len(test):
            continue
        if not len(train) or np.isin(test, train, kind="table").any():
            raise ParameterError("{cv} must give each test set a training set without overlap")
        if groups is not None and np.isin(groups[test], groups[train], kind="table").any():
            raise ParameterError(
                "{cv} puts rows of one group on both sides of a split; with {groups}, give a fold "
                "count or a splitter that uses them, such as GroupKFold"
            )
        count += 1
        yield train, test
    if not count:
        raise ParameterError("{cv} gave no test rows; a generator of splits can be used only once")
