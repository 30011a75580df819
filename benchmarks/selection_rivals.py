"""The selectors that the default is compared with. Each maps training data to a mask."""

import numpy as np
from pymoo.optimize import minimize
from sklearn.feature_selection import RFECV, SelectFromModel, SelectKBest
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import get_algorithm


def _tuned(selector, grid, X, y, problem):
    """The support of `selector`, with its setting chosen by 5-NN on the problem's folds."""
    steps = Pipeline([("select", selector), ("model", KNeighborsClassifier())])
    search = GridSearchCV(
        steps, {f"select__{k}": v for k, v in grid.items()}, cv=list(problem.folds)
    )
    return search.fit(problem.encoder.transform(X), y).best_estimator_[0].get_support()


def k_best(X, y, problem):
    sizes = np.unique(np.geomspace(1, X.shape[1], 16).round().astype(int))
    return _tuned(SelectKBest(), {"k": sizes}, X, y, problem)


def l1(X, y, problem):
    model = LinearSVC(penalty="l1", tol=1e-2, max_iter=100, random_state=0)
    return _tuned(SelectFromModel(model), {"estimator__C": [0.03, 0.2, 1.5]}, X, y, problem)


def rfe(X, y, problem):
    selector = RFECV(RidgeClassifier(), step=max(1, X.shape[1] // 15), cv=list(problem.folds))
    return selector.fit(problem.encoder.transform(X), y).support_


def sequential(X, y, problem):
    """The steps of SequentialFeatureSelector(5-NN, tol=1e-9), scored on this package's kernel.

    scikit-learn's own takes minutes a step on the wide sets.
    """
    mask, error = np.zeros(problem.n_var, bool), np.inf
    while (~mask).sum() > 1:
        candidates = np.eye(problem.n_var, dtype=bool)[~mask] | mask
        errors = problem.evaluate(candidates)[:, 0]
        if errors.min() > error - 1e-9:
            break
        mask, error = candidates[errors.argmin()], errors.min()
    return mask


def nsga2(X, y, problem):
    return minimize(problem, get_algorithm("nsga2"), ("n_eval", 3000), seed=problem.seed).X[-1]


def all_features(X, y, problem):
    return np.ones(problem.n_var, bool)


def problem_of(X, y, groups, seed):
    return FeatureSelectionProblem(X, y, task="classification", groups=groups, random_state=seed)


RIVALS = {rival.__name__: rival for rival in (nsga2, k_best, sequential, rfe, l1, all_features)}
