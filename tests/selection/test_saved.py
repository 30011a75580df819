"""From a table to a saved model, and its predictions."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from pymoo_fs import ParetoFeatureSelector, load_selection, select_features
from pymoo_fs.data import DataError
from pymoo_fs.messages import NewRowsNotice
from pymoo_fs.models.names import MODELS


def table(kind="two", rows=150, seed=0):
    rng = np.random.default_rng(seed)
    a, b, noise = rng.normal(size=(3, rows)).round(2)
    site = rng.choice(["north", "south", "west"], rows)
    level = a + b + (site == "west") + 0.3 * noise
    outcome = {
        "two": np.where(level > 0.3, "ill", "well"),
        "rare": level > 2,
        "three": np.digitize(level, [-0.5, 1]) * 10,
        "quantity": 1000 + 50 * level,
    }[kind]
    columns = {
        "id": [f"P{i:03}" for i in range(rows)],
        "a": np.where(noise > 1.5, np.nan, a),
        "b": b,
    }
    return pd.DataFrame(columns).assign(
        site=site, secret=123456.789 + rng.random(rows), outcome=outcome
    )


def select(frame, **options):
    fixed = {"require": ["a", "b", "site"], "max_features": 3, "assess": False, "folds": 2}
    return select_features(frame, target="outcome", **fixed | options)


CASES = [
    (model, kind)
    for model, entry in MODELS.items()
    for kind in ("two", "rare", "three", "quantity")
    if kind != "quantity" or "regression" in entry.titles
]


@pytest.mark.parametrize(("model", "kind"), CASES)
def test_a_saved_model_predicts_what_the_selectors_does(model, kind, tmp_path):
    known, new = table(kind), table(kind, 60, seed=1)
    selection = select(known, model=model, save=tmp_path / "model")
    said = load_selection(tmp_path / "model").predict(new)
    pd.testing.assert_frame_equal(said, selection.predict(new))
    columns = ["a", "b", "site"]
    fitted = (
        ParetoFeatureSelector(model, min_features=3, cv=2)
        .fit(known[columns], known.outcome)
        .estimator_
    )
    if kind == "quantity":
        np.testing.assert_allclose(said.prediction, fitted.predict(new), rtol=1e-9)
        return
    assert said.prediction.tolist() == fitted.predict(new).tolist()
    assert list(said) == ["id", "prediction", *(f"p_{label}" for label in fitted.classes_)]
    proba = said.iloc[:, 2:].to_numpy()
    if hasattr(fitted, "predict_proba"):
        np.testing.assert_allclose(proba, fitted.predict_proba(new), atol=1e-9)
        return
    truth = new.outcome.to_numpy()[:, None] == fitted.classes_
    assert np.square(proba - truth).sum() < 0.8 * np.square(truth.mean(axis=0) - truth).sum()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "model.npz"
    return select(table(), model="knn", assess=True, folds=3, save=path), path


def test_the_file_has_the_whole_result_and_only_the_selected_columns(saved):
    selection, path = saved
    loaded = load_selection(path)
    assert loaded.to_json() == selection.to_json()
    assert loaded.to_html() == selection.to_html()
    assert str(loaded) == str(selection)
    with np.load(path, allow_pickle=False) as file:
        assert file["form.rows"].shape == (150, 5)
        assert b"P001" not in file["header"].tobytes() and b"123456" not in file["header"].tobytes()


def test_the_report_says_what_each_feature_does(saved):
    directions = {profile.feature: profile.direction for profile in saved[0].result.profiles}
    assert directions == {"a": "falls", "b": "falls", "site": "highest for north"}
    assert "Chance of well: falls" in saved[0]._repr_html_()


def test_coefficients_are_in_the_columns_own_units():
    selection = select(table("quantity").dropna(), model="linear")
    (terms,) = selection.result.coefficients.values()
    row = pd.DataFrame({"a": [2], "b": [-1], "site": ["west"]})
    by_hand = 2 * terms["a"] - terms["b"] + terms["site=west"] + terms["(intercept)"]
    assert selection.predict(row).prediction[0] == pytest.approx(by_hand)
    assert terms["b"] == pytest.approx(50, rel=0.1)


def test_a_new_file_needs_only_the_selected_columns(saved, tmp_path):
    selection, new = saved[0], table(seed=1)
    expected = selection.predict(new).drop(columns="id")
    other = new[["site", "b", "a"]].rename(columns=str.upper)
    other.to_csv(tmp_path / "new.csv", sep=";", decimal=",", index=False)
    pd.testing.assert_frame_equal(selection.predict(tmp_path / "new.csv"), expected)
    pd.testing.assert_frame_equal(selection.predict(other[7:8]), expected[7:8])
    with pytest.raises(DataError, match=r"lacks the column\(s\) 'b'"):
        selection.predict(new.drop(columns="b"))
    with pytest.warns(NewRowsNotice) as notices:
        selection.predict(new[:3].assign(site="east", b=[0, 0, 99]))
    assert [str(notice.message)[:2] for notice in notices] == ["3 ", "1 "]


def test_the_model_is_fitted_on_all_rows_of_a_sampled_table():
    selection = select(table(rows=400), model="knn", max_rows=100)
    assert selection.result.rows_searched < 110 and len(selection.model.form.rows) == 400


@pytest.mark.parametrize("estimator", [DecisionTreeClassifier(), SVC()])
def test_an_estimator_of_ones_own_predicts_and_is_pickled(estimator, tmp_path):
    selection, new = select(table(), model=estimator), table(seed=1)
    with pytest.raises(ValueError, match="joblib"):
        selection.save(tmp_path / "model.npz")
    said = pickle.loads(pickle.dumps(selection)).predict(new)
    assert np.mean(said.prediction == new.outcome) > 0.7
    assert ((said.p_ill > 0.5) == (said.prediction == "ill")).all()


def rewritten(path, target, **changes):
    with np.load(path) as file:
        np.savez(target, **dict(file) | changes)
    return target


def test_other_files_are_refused_and_never_run(saved, tmp_path):
    path, other = saved[1], tmp_path / "other.npz"
    for content in (path.read_bytes()[:-40], pickle.dumps(saved[0]), b""):
        other.write_bytes(content)
        with pytest.raises(DataError, match="not a saved selection"):
            load_selection(other)
    for change in ({"form.rows": np.array([print], object)}, {"form.rows": np.zeros((150, 2))}):
        with pytest.raises(DataError, match="damaged"):
            load_selection(rewritten(path, other, **change))
    later = np.frombuffer(json.dumps({"pymoo_fs_selection": 2}).encode(), np.uint8)
    with pytest.raises(DataError, match="later release"):
        load_selection(rewritten(path, other, header=later))


def test_trees_that_loop_are_refused(tmp_path):
    select(table(), model="boosting", save=(path := tmp_path / "trees.npz"))
    with np.load(path) as file:
        nodes = file["form.nodes"]
    nodes[1, 1:3] = 1
    with pytest.raises(DataError, match="do not form trees"):
        load_selection(rewritten(path, path, **{"form.nodes": nodes}))
