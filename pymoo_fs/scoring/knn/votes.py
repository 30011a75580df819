"""k-NN predictions for batches of subsets: the neighbours' votes."""

from collections.abc import Callable, Set

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from pymoo_fs.messages import ParameterError
from pymoo_fs.models.papers import WeightedKNN
from pymoo_fs.scoring.jit import kernel
from pymoo_fs.scoring.knn.neighbours import Neighbours, SparseNeighbours
from pymoo_fs.scoring.predictor import CrossValidation, Outcome, Predictor
from pymoo_fs.scoring.target import Predictions
from pymoo_fs.threads import thread_count, thread_map

# Work is counted in multiply-adds. Keeping a row's shortlist costs about as much as this many:
_WORK_PER_ROW = 4000
_WORK_PER_THREAD = 1e7  # with less, waking a thread takes about as long as it saves
_WORK_PER_TASK = 2e8  # with more, threads finish unevenly and Ctrl-C has to wait
_VOTES_PER_TASK = 2**18


def is_plain_knn(estimator: BaseEstimator) -> bool:
    """Whether the kernel predicts what this estimator would."""
    if type(estimator) not in (KNeighborsClassifier, KNeighborsRegressor, WeightedKNN):
        return False
    estimator._validate_params()
    is_euclidean = estimator.metric in ("euclidean", "l2") or (
        estimator.metric == "minkowski" and estimator.p == 2
    )
    return is_euclidean and not estimator.metric_params


@kernel
def _vote(
    neighbours: np.ndarray,
    weights: np.ndarray | None,
    classes: np.ndarray,
    proba: np.ndarray,
    winners: np.ndarray,
) -> None:
    for m in range(neighbours.shape[0]):
        for i in range(neighbours.shape[1]):
            total = 0.0
            for slot in range(neighbours.shape[2]):
                weight = 1.0 if weights is None else weights[m, i, slot]
                proba[m, i, classes[neighbours[m, i, slot]]] += weight
                total += weight
            winner, most = 0, -1.0
            for c in range(proba.shape[2]):
                winner = c if proba[m, i, c] > most else winner
                most = max(most, proba[m, i, c])
                proba[m, i, c] /= total
            winners[m, i] = winner


def _inverse_distance(distances: np.ndarray) -> np.ndarray:
    """1 / distance; a row that has exact duplicates listens to them alone."""
    is_duplicate = distances == 0
    inverse = 1 / np.where(is_duplicate, 1, distances)
    return np.where(is_duplicate.any(axis=1, keepdims=True), is_duplicate, inverse)


class KNNPredictor(Predictor):
    """Out-of-fold predictions of a Euclidean k-NN classifier or regressor."""

    @classmethod
    def covers(cls, trial: CrossValidation) -> bool:
        return is_plain_knn(trial.estimator)

    def __init__(self, trial: CrossValidation) -> None:
        estimator, target, folds = trial.estimator, trial.target, trial.folds
        k = estimator.n_neighbors
        if folds.smallest_train < k:
            raise ParameterError(
                "{cv} leaves a training set of {} rows, fewer than the {} neighbours of "
                "{estimator}; give more rows or folds, or another model",
                folds.smallest_train,
                k,
            )
        kind = SparseNeighbours if sparse.issparse(trial.X) else Neighbours
        self._neighbours = kind(trial.X, folds, k, trial.seed, trial.n_coded)
        self._y = target.values[self._neighbours.shuffle]
        self._n_classes = target.n_classes
        self._n_tests = len(folds.rows)
        named = {None: None, "uniform": None, "distance": _inverse_distance}
        self._weigh = named.get(estimator.weights, estimator.weights)

    def predict(self, masks: np.ndarray, threads: int = 1) -> Predictions:
        neighbours, weights = self._neighbours.find(masks, threads), None
        if self._weigh or not self._n_classes:
            neighbours.sort()  # sums of fractions must not depend on the order of discovery
        if self._weigh:
            distances = map(self._neighbours.distances, masks, neighbours)
            weights = np.array([self._weigh(d) for d in distances], dtype=float)
        if not self._n_classes:
            return Predictions(np.average(self._y[neighbours], axis=2, weights=weights))
        winners = np.empty(neighbours.shape[:2], np.intp)
        proba = np.zeros((*winners.shape, self._n_classes))
        _vote(neighbours, weights, self._y, proba, winners)
        return Predictions(winners, proba)

    def map(
        self,
        judge: Callable[[Predictions], Outcome],
        masks: np.ndarray,
        methods: Set[str],
        n_jobs: int | None,
    ) -> list[Outcome | Exception]:
        columns = np.count_nonzero(masks) + 8 * len(masks)
        work = self._neighbours.pairs * columns + _WORK_PER_ROW * self._n_tests * len(masks)
        threads = max(1, min(thread_count(n_jobs), int(work / _WORK_PER_THREAD)))
        votes = len(masks) * self._n_tests * (self._n_classes + self._neighbours.k)
        rounds = 1 + int(max(work / _WORK_PER_TASK, votes / _VOTES_PER_TASK) / threads)

        # Masks that are too few to give each thread one are shared by all threads, if large.
        shared = len(masks) % threads if work / len(masks) > 4 * _WORK_PER_THREAD * threads else 0
        whole = len(masks) - shared
        n_tasks = min(whole, rounds * threads)
        tasks = [masks[whole * t // n_tasks : whole * (t + 1) // n_tasks] for t in range(n_tasks)]
        judged: list[Outcome | Exception] = thread_map(
            lambda task: judge(self.predict(task)), tasks, threads
        )
        return judged + [judge(self.predict(mask[None], threads)) for mask in masks[whole:]]
