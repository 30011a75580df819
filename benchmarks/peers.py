"""Other ways to do the same work."""

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import ElementwiseProblem
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale


def _error(neighbours, codes, train, test):
    votes = (codes[train][neighbours][:, :, None] == np.arange(codes.max() + 1)).sum(axis=1)
    return np.mean(votes.argmax(axis=1) != codes[test])


def numpy_error(X, codes, folds):
    """A float32 matrix product and `argpartition` for each fold."""
    errors, norms = [], (X * X).sum(axis=1)
    for train, test in folds:
        distances = (-2 * X[test]) @ X[train].T
        distances += norms[train]
        errors.append(_error(distances.argpartition(5, axis=1)[:, :5], codes, train, test))
    return np.mean(errors)


def faiss_error(X, codes, folds, threshold):
    """faiss's exact search, which uses BLAS for batches of at least `threshold`."""
    import faiss

    faiss.cvar.distance_compute_blas_threshold = threshold
    return np.mean([_error(faiss.knn(X[b], X[a], 5)[1], codes, a, b) for a, b in folds])


class StockProblem(ElementwiseProblem):
    """What a pymoo user writes without this package."""

    def __init__(self, X, y):
        super().__init__(n_var=X.shape[1], n_obj=2, xl=0, xu=1, vtype=bool)
        self.X, self.y = minmax_scale(X), y
        self.folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))

    def _evaluate(self, mask, out):
        model = KNeighborsClassifier(algorithm="brute")
        scores = cross_val_score(model, self.X[:, mask], self.y, cv=self.folds) if mask.any() else 0
        out["F"] = [1 - np.mean(scores), mask.sum()]


def stock_search(X, y, evaluations):
    operators = {"crossover": TwoPointCrossover(), "mutation": BitflipMutation()}
    search = NSGA2(sampling=BinaryRandomSampling(), **operators)
    return minimize(StockProblem(X, y), search, ("n_eval", evaluations), seed=1)


class CountingKNN(KNeighborsClassifier):
    fits = 0

    def fit(self, X, y):
        CountingKNN.fits += 1
        return super().fit(X, y)


def genetic_selector(X, y, folds):
    from sklearn_genetic import GAFeatureSelectionCV

    options = {"population_size": 30, "generations": 12, "verbose": False}
    GAFeatureSelectionCV(
        CountingKNN(algorithm="brute"), cv=folds, scoring="accuracy", **options
    ).fit(X, y)


def mlxtend_selector(X, y, folds):
    from mlxtend.feature_selection import SequentialFeatureSelector

    size = min(X.shape[1] // 2, 1 + 700 // X.shape[1])
    SequentialFeatureSelector(CountingKNN(algorithm="brute"), k_features=size, cv=folds).fit(X, y)
