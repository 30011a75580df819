"""What people run instead, each with its own model.

A rival takes the training rows and the test features, and gives its predictions and the number of
the table's columns that it uses. With a rare class, each predicts by probability / class share.
"""

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import f_classif, f_regression
from sklearn.linear_model import LassoCV, LogisticRegression
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.preprocessing import StandardScaler
from tables import error, has_rare_class

from pymoo_fs.problems.encoder import TableEncoder


def is_quantity(y):
    return y.dtype.kind == "f"


def decide(y, output):
    """From numbers or probabilities to predictions."""
    if is_quantity(y):
        return output
    classes, counts = np.unique(y, return_counts=True)
    return classes[(output / counts ** has_rare_class(y)).argmax(axis=1)]


def respond(model, X):
    return model.predict_proba(X) if hasattr(model, "predict_proba") else model.predict(X)


def folds(X, y):
    return list((KFold if is_quantity(y) else StratifiedKFold)(5).split(X, y))


def for_trees(X, y, X_test):
    """Gaps are filled, and a category's levels are put in the order of their mean target."""
    X, X_test = X.copy(), X_test.copy()
    for name in X.select_dtypes("category"):
        codes, new = X[name].cat.codes + 1, X_test[name].cat.codes + 1
        n = len(X[name].cat.categories) + 1
        means = (np.bincount(codes, y, n) + 10 * y.mean()) / (np.bincount(codes, None, n) + 10)
        X[name], X_test[name] = means[codes], means[new]
    encoder = TableEncoder(None).fit(X)
    return encoder.transform(X), encoder.transform(X_test)


def for_lines(X, X_test):
    encoder = TableEncoder("standard").fit(X)
    scaler = StandardScaler().fit(encoder.transform(X))
    return *(scaler.transform(encoder.transform(part)) for part in (X, X_test)), encoder.owners_


def forest(y, trees=200, **options):
    kind = RandomForestRegressor if is_quantity(y) else RandomForestClassifier
    leaf = 5 if has_rare_class(y) else 1
    return kind(trees, min_samples_leaf=leaf, random_state=0, **options)


def out_of_bag(model, y):
    output = model.oob_prediction_ if is_quantity(y) else model.oob_decision_function_
    return error(y, y, decide(y, output))


def with_forest(X, y, X_test, columns):
    """The better of two shares of the columns at a split, out of bag."""
    shares = (0.33, 0.8) if is_quantity(y) else ("sqrt", 0.5)
    models = [forest(y, max_features=s, oob_score=True).fit(X[:, columns], y) for s in shares]
    best = min(models, key=lambda model: out_of_bag(model, y))
    return decide(y, respond(best, X_test[:, columns])), len(columns)


def boruta(X, y, X_test):
    """Confirmed and tentative columns after 40 rounds, with the trees that its manual advises."""
    from boruta import BorutaPy

    X, X_test = for_trees(X, y, X_test)
    options = {"max_features": 0.33} if is_quantity(y) else {"class_weight": "balanced"}
    model = forest(y, 100, max_depth=5, **options)
    trees = 100 if X.shape[1] <= 500 else "auto"
    found = BorutaPy(model, n_estimators=trees, max_iter=40, random_state=0).fit(X, y)
    kept = found.support_ | found.support_weak_
    return with_forest(X, y, X_test, np.flatnonzero(kept if kept.any() else found.ranking_ <= 5))


def importance(X, y, X_test):
    """Columns with more than the mean importance, as `SelectFromModel` takes them."""
    X, X_test = for_trees(X, y, X_test)
    options = {"max_features": 0.33} if is_quantity(y) else {}
    weights = forest(y, **options).fit(X, y).feature_importances_
    return with_forest(X, y, X_test, np.flatnonzero(weights >= weights.mean()))


def mrmr(X, y, X_test):
    """F-score over mean correlation, as in the mrmr-selection package; sized out of bag."""
    X, X_test = for_trees(X, y, X_test)
    relevance = np.nan_to_num((f_regression if is_quantity(y) else f_classif)(X, y)[0])
    unit = StandardScaler().fit_transform(X) / np.sqrt(len(X))
    order, overlap = [], np.zeros(X.shape[1])
    for step in range(min(X.shape[1], 64)):
        merit = relevance / (overlap / step if step else 1)
        merit[order] = -1
        order.append(int(merit.argmax()))
        overlap += np.abs(unit[:, order[-1]] @ unit).clip(0.001)
    sizes = sorted({min(size, len(order)) for size in (2, 4, 8, 16, 32, 64)})
    options = {"oob_score": True} | ({"max_features": 0.33} if is_quantity(y) else {})
    size = min(
        sizes, key=lambda k: out_of_bag(forest(y, 100, **options).fit(X[:, order[:k]], y), y)
    )
    return with_forest(X, y, X_test, order[:size])


def lasso(X, y, X_test):
    """The penalty with the best cross-validated squared error; one class against the rest."""
    X, X_test, owners = for_lines(X, X_test)
    if is_quantity(y):
        model = LassoCV(alphas=40, eps=1e-4, cv=5, max_iter=2000).fit(X, y)
        return model.predict(X_test), len(set(owners[model.coef_ != 0]))
    classes = np.unique(y)

    def fit(rows, C):
        sides = [y[rows] == label for label in classes[len(classes) == 2 :]]
        options = {"l1_ratio": 1, "solver": "liblinear", "intercept_scaling": 10, "tol": 1e-3}
        return [
            LogisticRegression(C=C, **options).fit(X[rows], s) if s.any() else None for s in sides
        ]

    def proba(models, rows):
        p = np.transpose(
            [m.predict_proba(rows)[:, 1] if m else np.zeros(len(rows)) for m in models]
        )
        return np.c_[1 - p, p] if len(classes) == 2 else p / p.sum(axis=1, keepdims=True)

    def brier(C):
        parts = (proba(fit(a, C), X[b]) - (y[b, None] == classes) for a, b in folds(X, y))
        return sum(np.square(part).sum() for part in parts)

    models = fit(slice(None), min(np.geomspace(0.02, 10, 8), key=brier))
    used = np.any([model.coef_[0] != 0 for model in models], axis=0)
    return decide(y, proba(models, X_test)), len(set(owners[used]))


def abess(X, y, X_test):
    """The best subset of up to 30 columns, sized by cross-validation, with a slight ridge."""
    import abess

    X, X_test, owners = for_lines(X, X_test)
    varies = X.std(axis=0) > 0
    X, X_test, owners = X[:, varies], X_test[:, varies], owners[varies]
    sizes = sorted({min(k, X.shape[1], len(y) // 3) for k in (1, 2, 3, 5, 7, 10, 14, 20, 30)})
    codes = y if is_quantity(y) else np.unique(y, return_inverse=True)[1]
    binary = abess.LogisticRegression if codes.max() == 1 else abess.MultinomialRegression
    kind = abess.LinearRegression if is_quantity(y) else binary
    model = kind(support_size=sizes, cv=5, alpha=[1e-3], thread=1).fit(X, codes)
    output = model.predict(X_test) if is_quantity(y) else model.predict_proba(X_test)
    used = np.reshape(model.coef_ != 0, (X.shape[1], -1)).any(axis=1)
    return decide(y, output), len(set(owners[used]))


def lightgbm(X, y, X_test):
    """All columns. The size of the trees and their number are chosen by cross-validation."""
    import lightgbm

    X, X_test = (part.set_axis(range(X.shape[1]), axis=1) for part in (X, X_test))
    classes, codes = ([], y) if is_quantity(y) else np.unique(y, return_inverse=True)
    objective = {0: "l2", 2: "binary"}.get(len(classes), "multiclass")
    shared = {
        **{"objective": objective, "num_class": len(classes) if len(classes) > 2 else 1},
        **{"learning_rate": 0.1, "feature_fraction": min(0.7, 300 / X.shape[1]), "max_bin": 63},
        **{"min_data_in_leaf": min(20, max(3, len(y) // 15)), "verbose": -1, "num_threads": 1},
    }
    data, tried = lightgbm.Dataset(X, codes, params=shared, free_raw_data=False), []
    for leaves in (4, 20):
        stop = [lightgbm.early_stopping(15, verbose=False)]
        settings = shared | {"num_leaves": leaves}
        losses = next(iter(lightgbm.cv(settings, data, 500, folds(X, y), callbacks=stop).values()))
        tried.append((losses[-1], len(losses), leaves))
    _, rounds, leaves = min(tried)
    output = lightgbm.train(shared | {"num_leaves": leaves}, data, rounds).predict(X_test)
    return decide(y, np.c_[1 - output, output] if len(classes) == 2 else output), X.shape[1]


RIVALS = {rival.__name__: rival for rival in (boruta, mrmr, importance, lasso, abess, lightgbm)}
