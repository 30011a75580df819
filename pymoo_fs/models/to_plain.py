"""From a fitted named model to its plain form."""

from functools import singledispatch
from itertools import combinations

import numpy as np
from sklearn import ensemble, neighbors, svm
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB

from pymoo_fs.models.papers import KernelELM
from pymoo_fs.models.plain import (
    Forest,
    Form,
    Gaussians,
    Kernel,
    KernelDuels,
    Linear,
    Neighbours,
    two_sided,
)
from pymoo_fs.models.tunable import Tunable


def _is_binary(model: BaseEstimator) -> bool:
    return len(getattr(model, "classes_", ())) == 2


@singledispatch
def plain_form(model: BaseEstimator) -> Form:
    """The form of a fitted model that has a named model's settings."""
    raise NotImplementedError(type(model).__name__)


@plain_form.register
def _(model: neighbors.KNeighborsClassifier | neighbors.KNeighborsRegressor) -> Form:
    return Neighbours(model._fit_X, model._y, model.n_neighbors, callable(model.weights))


@plain_form.register
def _(model: LogisticRegression | LinearDiscriminantAnalysis | Ridge) -> Form:
    parts = np.atleast_2d(model.coef_).T, np.atleast_1d(model.intercept_)
    return Linear(*(two_sided(part, _is_binary(model)) for part in parts))


@plain_form.register
def _(model: GaussianNB) -> Form:
    return Gaussians(model.theta_, model.var_, model.class_prior_)


@plain_form.register
def _(model: KernelELM) -> Form:
    gamma = 1 / (model.width or model.n_features_in_)
    return Kernel(model.X_ + model.mean_, gamma, model.weights_, np.zeros(len(model.classes_)))


@plain_form.register
def _(model: KernelRidge) -> Form:
    gamma = model.gamma or 1 / model.n_features_in_
    return Kernel(model.X_fit_, gamma, model.dual_coef_[:, None], np.zeros(1))


@plain_form.register
def _(model: svm.SVR) -> Form:
    return Kernel(model.support_vectors_, model._gamma, model.dual_coef_.T, model.intercept_)


@plain_form.register
def _(model: svm.SVC) -> Form:
    centres, dual = model.support_vectors_, model.dual_coef_
    if _is_binary(model):
        return Kernel(
            centres, model._gamma, *(2 * two_sided(a, True) for a in (dual.T, model.intercept_))
        )
    owners = np.repeat(np.arange(len(model.classes_)), model.n_support_)
    pairs = combinations(range(len(model.classes_)), 2)
    duels = [(owners == i) * dual[j - 1] + (owners == j) * dual[i] for i, j in pairs]
    return KernelDuels(centres, model._gamma, np.transpose(duels), model.intercept_)


@plain_form.register
def _(model: TransformedTargetRegressor) -> Form:
    form, scaler = plain_form(model.regressor_), model.transformer_
    assert isinstance(form, Kernel)
    intercepts = form.intercepts * scaler.scale_ + scaler.mean_
    return Kernel(form.centres, form.gamma, form.coefficients * scaler.scale_, intercepts)


@plain_form.register
def _(model: ensemble.RandomForestClassifier | ensemble.RandomForestRegressor) -> Form:
    trees = [estimator.tree_ for estimator in model.estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    fields = ("feature", "children_left", "children_right", "missing_go_to_left")
    nodes = np.column_stack(
        [np.concatenate([getattr(t, field) for t in trees]) for field in fields]
    )
    is_inner = nodes[:, 1:2] > 0
    nodes[:, 1:3] += np.repeat(roots, sizes)[:, None]
    values = np.concatenate([tree.value[:, 0] for tree in trees]) * ~is_inner / len(trees)
    thresholds = np.concatenate([tree.threshold for tree in trees])
    return Forest(roots, (nodes * is_inner).astype(np.int32), thresholds, values)


@plain_form.register
def _(model: Tunable) -> Form:
    return model.form_
