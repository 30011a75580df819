"""Names, types, weights and options reach the model."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pymoo.algorithms.moo.rvea import RVEA
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import balanced_accuracy_score, f1_score, make_scorer, mean_squared_error
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from pymoo_fs import FeatureSelectionProblem, ParetoFeatureSelector, assess
from pymoo_fs.algorithms import IBBO
from pymoo_fs.classifiers import KernelELM
from pymoo_fs.messages import ParameterError, UnseenValueNotice, WildCellNotice
from pymoo_fs.models.needs import suited_scale
from pymoo_fs.models.rule import DecisionRule

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(150, 4)), columns=list("abcd")).assign(
    sex=rng.choice(["f", "m"], 150)
)
y = ((X.b + 2 * (X.sex == "m")) > 1).to_numpy() * 1


def quick(estimator="knn", **options):
    return ParetoFeatureSelector(estimator, **{"n_evals": 31} | options)


@pytest.fixture(scope="module")
def model():
    return quick(max_features=2).fit(X, y).estimator_


def test_only_the_selected_columns_are_needed_in_any_order(model):
    expected = model.predict(X)
    for table in (
        X[["sex", "b"]],
        X.assign(id=1).iloc[:, ::-1],
        X[["b", "sex"]].to_numpy(),
        X.to_numpy(),
    ):
        np.testing.assert_array_equal(model.predict(table), expected)
    with pytest.raises(ValueError, match=r"lacks the selected column\(s\) 'sex'"):
        model.predict(X.drop(columns="sex"))
    assert model[:-1].get_feature_names_out().tolist() == ["b", "sex=m"]


def test_an_unseen_value_is_neither_of_two_levels(model):
    with pytest.warns(UnseenValueNotice, match="2 in 'sex'"):
        encoded = model[:-1].transform(pd.DataFrame({"b": 0, "sex": ["f", "m", "x", None]}))
    assert encoded[:, 1].tolist() == [0, 1, 0.5, 0.5]


@pytest.mark.parametrize("estimator", [KNeighborsClassifier(), SVC()])
def test_fractional_classes_come_back_as_given(estimator):
    labels = np.array([10.5, 2.5, -1])[np.digitize(X.b, [-0.5, 0.5])]
    selector = quick(estimator, scoring="f1_macro").fit(X, labels)
    assert (
        np.mean(selector.estimator_.predict(X) == labels)
        == selector.estimator_.score(X, labels)
        > 0.9
    )


@pytest.mark.parametrize("labels", [[400, 300, 200, 100, 0], [400, 300, "c", "d", 0]])
def test_integer_column_labels_have_one_name(labels):
    table = X.set_axis(labels, axis=1)
    selector = quick(max_features=2).set_output(transform="pandas").fit(table, y)
    assert selector.selected_features_ == list(selector.transform(table)) == ["x300", "x0"]
    assert selector.get_feature_names_out().tolist() == ["x300", "x0"]
    assert selector.estimator_.score(table[[0, 300]], y) > 0.9


def test_polars_and_arrow_tables_keep_their_types():
    selector = quick(max_features=2, cv=None).set_output(transform="polars")
    for table in (pl.from_pandas(X), pa.Table.from_pandas(X), X):
        assert selector.fit_transform(table, y).schema == {"b": pl.Float64, "sex": pl.String}


@pytest.mark.parametrize(
    ("estimator", "scale"),
    [
        (KNeighborsClassifier(), "minmax"),
        (LogisticRegression(), "standard"),
        (GaussianNB(), "standard"),
        (GridSearchCV(SVC(), {}), "standard"),
        (CategoricalNB(), None),
        (DecisionTreeClassifier(), None),
        (make_pipeline(StandardScaler(), SVC()), None),
    ],
)
def test_each_model_gets_its_scaling(estimator, scale):
    assert suited_scale(estimator) == scale


def test_codes_reach_a_model_of_categories_unscaled():
    codes = np.arange(120)[:, None] % 4
    assert (
        FeatureSelectionProblem(codes, codes[:, 0] % 2, estimator=CategoricalNB()).evaluate([1])[0]
        == 0
    )


def test_a_scoring_function_may_give_a_huge_loss():
    def loss(model, X, y):
        return -mean_squared_error(y, model.predict(X))

    own, named = (
        quick(Ridge(), scoring=s).fit(X, 1e7 * (X.a + X.d**2))
        for s in (loss, "neg_mean_squared_error")
    )
    assert own.search_error_ == pytest.approx(named.search_error_, rel=1e-9)
    assert own.search_error_ > 1e13


def test_pymoos_algorithms_and_own_terminations_are_honoured():
    wide = np.random.default_rng(0).normal(size=(150, 20))
    directions = np.column_stack([np.linspace(0, 1, 10), np.linspace(1, 0, 10)])
    assert quick(algorithm=RVEA(directions), n_evals=55).fit(wide, y).n_evals_ == 55
    own = IBBO(termination=("n_eval", 70))
    assert [quick(algorithm=own, n_evals=n).fit(wide, y).n_evals_ for n in (None, 40, None)] == [
        70,
        40,
        70,
    ]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (np.rec.fromarrays([y > 0, X.a.abs()], names="event,time"), "survival"),
        (list(zip(y > 0, X.a.abs(), strict=True)), "survival"),
        (pd.Series(y).sample(frac=1, random_state=0), r"another order.*y\.loc\[X\.index\]"),
    ],
)
def test_targets_that_would_be_misread_are_refused(target, message):
    with pytest.raises(ParameterError, match=message) as caught:
        quick().fit(X, target)
    assert caught.value.parameter == "y"


def test_a_skewed_count_is_a_quantity_and_uneven_classes_are_not():
    draws = np.random.default_rng(0)
    counts = draws.poisson(draws.lognormal(0.7, 0.8, 1000)).clip(0, 30)
    table, codes = np.arange(1000)[:, None], draws.permutation(31)
    assert FeatureSelectionProblem(table, counts).task == "regression"
    with pytest.warns(UserWarning, match="one row"):
        assert FeatureSelectionProblem(table, codes[counts]).task == "classification"


@pytest.mark.parametrize("wild", [999_999, -1.7976931348623157e308])
def test_a_few_wild_cells_do_not_decide_the_scale(wild):
    with pytest.warns(WildCellNotice, match="2 cells such as .* in 'b'"):
        selector = quick().fit(X.assign(b=np.r_[wild, wild, X.b[2:]]), y)
    assert selector.selected_features_ == ["b", "sex"]
    assert selector.search_error_ < 0.05


def test_of_equal_columns_one_is_offered():
    table = X.assign(fahrenheit=32 - 1.8 * X.b, again=X.sex)
    assert quick().fit(table, y).excluded_ == {"fahrenheit": "copy of b", "again": "copy of sex"}
    assert quick(must_include=["again"]).fit(table, y).selected_features_ == ["b", "again"]


@pytest.mark.parametrize(
    "estimator", [make_pipeline(StandardScaler(), LogisticRegression()), "knn"]
)
def test_row_weights_reach_the_score_and_the_model(estimator):
    # The light rows follow `a`, and the few heavy ones `b`.
    is_heavy = np.arange(150) < 60
    labels, weights = np.where(is_heavy, X.b > 0, X.a > 0), np.where(is_heavy, 50.0, 1.0)
    selector = quick(estimator, max_features=1)
    assert selector.fit(X, labels).selected_features_ == ["a"]
    assert selector.fit(X, labels, sample_weight=weights).selected_features_ == ["b"]
    report = assess(selector, X, labels, sample_weight=weights, cv=3)
    is_wrong = report.predictions.prediction != labels
    assert report.metrics["accuracy"] == pytest.approx(1 - np.average(is_wrong, weights=weights))
    if estimator != "knn":
        expected = estimator.fit(X[["b"]], labels, logisticregression__sample_weight=weights)
        np.testing.assert_allclose(selector.estimator_[-1][-1].coef_, expected[-1].coef_)


RARE = np.where(X.a + 0.5 * X.c > 1.3, "ill", "well")


@pytest.mark.parametrize(
    "inner", [KNeighborsClassifier(), LogisticRegression(tol=1e-9), KernelELM()]
)
def test_the_search_scores_the_decision_rule_of_the_final_model(inner):
    table = X.iloc[:, :4].to_numpy()
    ruled = FeatureSelectionProblem(
        table, RARE, estimator=DecisionRule(inner), scoring="balanced_accuracy", scale=None
    )
    scores = cross_val_score(
        DecisionRule(inner), table[:, :2], RARE, cv=list(ruled.folds), scoring="balanced_accuracy"
    )
    assert ruled.evaluate([1, 1, 0, 0])[0] == pytest.approx(1 - scores.mean())


def test_the_rule_by_hand():
    # One neighbour of five is 0.2 / 0.1 for the rare class, against 0.8 / 0.9.
    rows, labels = np.arange(20)[:, None], np.isin(np.arange(20), [0, 19])
    assert DecisionRule(KNeighborsClassifier()).fit(rows, labels).predict([[2], [3]]).tolist() == [
        True,
        False,
    ]


@pytest.mark.parametrize("estimator", ["knn", "linear", "svm"])
def test_a_weak_sign_of_a_rare_class_is_found(estimator):
    draws = np.random.default_rng(1)
    labels = np.arange(4000) % 20 == 0
    table = draws.normal(size=(4000, 3)) + np.outer(labels, [0, 1.3, 0])
    selector = quick(estimator, max_features=1, cv=3).fit(table[:1000], labels[:1000])
    assert selector.selected_features_ == ["x1"]
    assert balanced_accuracy_score(labels[1000:], selector.estimator_.predict(table[1000:])) > 0.6


@pytest.mark.parametrize(
    ("options", "positive"),
    [
        ({}, "ill"),
        ({"positive": "WELL"}, "well"),
        ({"scoring": make_scorer(f1_score, pos_label="well")}, "well"),
    ],
)
def test_the_positive_class_is_the_rarer_unless_named(options, positive):
    report = assess(quick(**{"scoring": "f1", "n_evals": 5} | options), X, RARE, cv=3)
    said = report.predictions
    by_fold = [
        f1_score(f.actual, f.prediction, pos_label=positive) for _, f in said.groupby("fold")
    ]
    assert (report.positive, report.score) == (positive, pytest.approx(np.mean(by_fold)))
    assert report.metrics["f1"] == pytest.approx(
        f1_score(RARE, said.prediction, pos_label=positive)
    )
