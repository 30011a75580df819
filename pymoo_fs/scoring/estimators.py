"""Out-of-fold predictions of any scikit-learn estimator, through joblib."""

import time
from collections.abc import Callable, Iterable, Set
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils.parallel import Parallel, delayed

from pymoo_fs.kinds import Table
from pymoo_fs.models.needs import fit_weighted
from pymoo_fs.models.rule import per_class
from pymoo_fs.scoring.guesser import Guesser
from pymoo_fs.scoring.metric import weighting
from pymoo_fs.scoring.predictor import CrossValidation, Outcome, Predictor
from pymoo_fs.scoring.tables import take
from pymoo_fs.scoring.target import Predictions, Target
from pymoo_fs.threads import one_native_thread, thread_count

_SECONDS_TO_START_WORKERS = 2.0
_SECONDS_PER_DISPATCH = 0.05


def respond(
    model: BaseEstimator,
    X: Table,
    target: Target,
    methods: Set[str],
    function: Callable[..., float] | None = None,
) -> Predictions:
    """A fitted model's output on `X`, with a column for each class, seen in training or not.

    `target` is that of these rows. A scoring `function` gives their score.
    """
    weights = weighting(target.weights, slice(None))
    scores = np.array([[function(model, X, target.labels, **weights)]]) if function else None
    if target.classes is None:
        return Predictions(np.ravel(model.predict(X))[None].astype(float), scores=scores)
    shape = (1, X.shape[0], target.n_classes)
    values, proba, decision = np.zeros(shape[:2], np.intp), None, None
    if "predict" in methods:
        values[0] = np.searchsorted(target.classes, np.ravel(model.predict(X)))
    if "predict_proba" in methods:
        proba = np.zeros(shape)
        proba[0][:, np.searchsorted(target.classes, model.classes_)] = model.predict_proba(X)
    if "decision_function" in methods:
        margins = per_class(model.decision_function(X))
        decision = np.full(shape, margins.min() - 1)
        decision[0][:, np.searchsorted(target.classes, model.classes_)] = margins
    return Predictions(values, proba, decision, scores)


class EstimatorPredictor(Predictor):
    """Fits a clone of the estimator on each fold of each subset."""

    is_general: ClassVar = True

    @classmethod
    def covers(cls, trial: CrossValidation) -> bool:
        return True

    def __init__(self, trial: CrossValidation) -> None:
        self._trial = trial
        self._seconds, self._fits = 0.0, 0

    def _fit(
        self, columns: np.ndarray, folds: Iterable[int], methods: Set[str]
    ) -> Predictions | Exception:
        """The predictions of some folds, or the exception that prevented them."""
        trial, parts = self._trial, []
        X = take(trial.X, columns=columns)
        try:
            with one_native_thread():
                for train, test in map(trial.folds.__getitem__, folds):
                    known, tested = trial.target.take(train), trial.target.take(test)
                    if known.n_classes and not np.ptp(known.values):  # which most models refuse
                        model = Guesser.of(known)
                    else:
                        model = clone(trial.estimator)
                        fit_weighted(model, take(X, train), known.labels, known.weights)
                    parts.append(respond(model, take(X, test), tested, methods, trial.function))
        except Exception as failure:
            return failure
        return Predictions.joined(parts)

    def map(
        self,
        judge: Callable[[Predictions], Outcome],
        masks: np.ndarray,
        methods: Set[str],
        n_jobs: int | None,
    ) -> list[Outcome | Exception]:
        def judged(parts: Iterable[Any]) -> Outcome | Exception:
            failures = (part for part in parts if isinstance(part, Exception))
            return next(failures, None) or judge(Predictions.joined(parts))

        subsets, folds = [np.flatnonzero(mask) for mask in masks], np.arange(len(self._trial.folds))
        outcomes = []
        while subsets and not self._workers_pay(len(subsets), n_jobs):
            start = time.perf_counter()
            predicted = self._fit(subsets.pop(0), folds, methods)
            self._seconds += time.perf_counter() - start
            self._fits += 1
            outcomes.append(judged([predicted]))
        if subsets:
            workers = thread_count(n_jobs)
            shares = np.array_split(folds, min(len(folds), -(-workers // len(subsets))))
            tasks = (delayed(self._fit)(s, share, methods) for s in subsets for share in shares)
            done = Parallel(workers, return_as="generator")(tasks)
            outcomes += map(judged, zip(*[done] * len(shares), strict=True))
        return outcomes

    def _workers_pay(self, n_subsets: int, n_jobs: int | None) -> bool:
        """Whether the fits so far were slow enough to be worth sending to other processes."""
        if not self._fits or thread_count(n_jobs) == 1:
            return False
        ahead = self._seconds / self._fits * n_subsets
        is_long = self._seconds + ahead / 2 > 2 * _SECONDS_TO_START_WORKERS
        return is_long and ahead > _SECONDS_PER_DISPATCH
