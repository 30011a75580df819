"""Out-of-fold predictions of any scikit-learn estimator, through joblib."""

import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.parallel import Parallel, delayed

from pymoo_fs.scoring.folds import Folds
from pymoo_fs.scoring.target import Predictions, Target
from pymoo_fs.scoring.threads import one_native_thread, thread_count

_SECONDS_TO_START_WORKERS = 2.0
_SECONDS_PER_DISPATCH = 0.05


class Scores(NamedTuple):
    """What stands in for `Predictions` when a scoring function needs the fitted model itself."""

    predictions: Predictions
    by_fold: np.ndarray


def respond(model: Any, X: Any, methods: Iterable[str], target: Target) -> Predictions:
    """A fitted model's output on `X`, with a column for each class, seen in training or not."""
    if target.classes is None:
        return Predictions(np.ravel(model.predict(X))[None].astype(float))
    shape = (1, X.shape[0], len(target.classes))
    values, proba, decision = np.zeros(shape[:2], np.intp), None, None
    if "predict" in methods:
        values[0] = np.searchsorted(target.classes, np.ravel(model.predict(X)))
    if "predict_proba" in methods:
        proba = np.zeros(shape)
        proba[0][:, np.searchsorted(target.classes, model.classes_)] = model.predict_proba(X)
    if "decision_function" in methods:
        margins = model.decision_function(X)
        margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
        decision = np.full(shape, margins.min() - 1)
        decision[0][:, np.searchsorted(target.classes, model.classes_)] = margins
    return Predictions(values, proba, decision)


def join(parts: Iterable[Predictions]) -> Predictions:
    """The folds' predictions, end to end."""
    fields = zip(*parts, strict=True)
    return Predictions._make(None if f[0] is None else np.concatenate(f, axis=1) for f in fields)


def take(X: Any, rows: Any = slice(None), columns: Any = slice(None)) -> Any:
    """Rows and columns of a table, by position."""
    return X.iloc[rows, columns] if isinstance(X, pd.DataFrame) else X[rows][:, columns]


class EstimatorPredictor:
    """Fits a clone of the estimator on each fold of each subset."""

    def __init__(
        self,
        estimator: Any,
        X: Any,
        target: Target,
        folds: Folds,
        method: str,
        scoring: Callable[..., float] | None = None,
    ) -> None:
        self._estimator, self._X, self._target, self._folds = estimator, X, target, folds
        self._method, self._scoring = method, scoring
        self._seconds, self._fits = 0.0, 0

    def _fit(self, columns: np.ndarray, folds: Iterable[int], methods: set[str]) -> Any:
        """Each fold's predictions and score, or the exception that prevented them."""
        X, y, outcomes = take(self._X, columns=columns), self._target.labels, []
        try:
            with one_native_thread():
                for train, test in map(self._folds.__getitem__, folds):
                    model = clone(self._estimator).fit(take(X, train), y[train])
                    held_out = take(X, test)
                    score = self._scoring(model, held_out, y[test]) if self._scoring else np.nan
                    outcomes.append((respond(model, held_out, methods, self._target), score))
        except Exception as failure:
            return failure
        return outcomes

    def map(
        self, judge: Callable[[Any], Any], masks: np.ndarray, n_jobs: int | None, proba: bool
    ) -> list[Any]:
        """`judge` each mask's predictions. A mask that fails gives its exception instead."""
        methods = set() if self._scoring and not proba else {self._method}
        if proba:
            methods |= {"predict_proba" if hasattr(self._estimator, "predict_proba") else "predict"}
        subsets, judged = [np.flatnonzero(mask) for mask in masks], []
        while subsets and not self._workers_pay(len(subsets), n_jobs):
            start = time.perf_counter()
            outcomes = self._fit(subsets.pop(0), range(len(self._folds)), methods)
            self._seconds += time.perf_counter() - start
            self._fits += 1
            judged.append(self._judge(judge, [outcomes]))
        if subsets:
            workers = thread_count(n_jobs)
            n_shares = min(len(self._folds), -(-workers // len(subsets)))
            shares = np.array_split(np.arange(len(self._folds)), n_shares)
            tasks = (delayed(self._fit)(s, share, methods) for s in subsets for share in shares)
            done = Parallel(workers, return_as="generator")(tasks)
            judged += [self._judge(judge, parts) for parts in zip(*[done] * n_shares, strict=True)]
        return judged

    def _workers_pay(self, n_subsets: int, n_jobs: int | None) -> bool:
        """Whether the fits so far were slow enough to be worth sending to other processes."""
        if not self._fits or thread_count(n_jobs) == 1:
            return False
        ahead = self._seconds / self._fits * n_subsets
        is_long = self._seconds + ahead / 2 > 2 * _SECONDS_TO_START_WORKERS
        return is_long and ahead > _SECONDS_PER_DISPATCH

    def _judge(self, judge: Callable[[Any], Any], shares: Iterable[Any]) -> Any:
        outcomes = []
        for share in shares:
            if isinstance(share, Exception):
                return share
            outcomes += share
        parts, scores = zip(*outcomes, strict=True)
        return judge(Scores(join(parts), np.array(scores)) if self._scoring else join(parts))
