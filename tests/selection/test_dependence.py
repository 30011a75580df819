"""The split follows the table, unless the user says otherwise."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import KFold, TimeSeriesSplit

from pymoo_fs import ParetoFeatureSelector, assess
from pymoo_fs.selection.preparation import prepare

SELECTOR = ParetoFeatureSelector("knn", n_evals=30)


def prepared(X, y, *, groups=None, time=None, **options):
    return prepare(ParetoFeatureSelector(**options), X, y, groups, time=time)


def frame(values):
    return pd.DataFrame(values).add_prefix("f")


def visits(count=40, each=6, likeness=1.0, seed=0):
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.repeat(np.arange(count), each))
    X = frame(likeness * rng.normal(size=(count, 5))[who] + 0.3 * rng.normal(size=(len(who), 5)))
    return X, (rng.permutation(count) % 2)[who], who


def walks(rows=200, seed=0):
    steps = np.random.default_rng(seed).normal(size=(rows, 5)).cumsum(axis=0)
    return frame(steps[:, :4]), steps[:, 4], pd.date_range("2021-01-01", periods=rows)


@pytest.mark.parametrize("spell", [lambda who: 7000 + who, lambda who: [f"m{w}" for w in who]])
@pytest.mark.parametrize(
    ("count", "each", "likeness"), [(40, 6, 1), (100, 2, 1), (12, 40, 1), (40, 6, 0)]
)
def test_a_subject_column_is_found_whatever_its_name(spell, count, each, likeness):
    X, y, who = visits(count, each, likeness)
    found = prepared(X.assign(tag=spell(who)), y)
    assert (found.split.kind, found.split.subject, found.excluded) == (
        "subjects",
        "tag",
        {5: "subject"},
    )
    for train, test in found.rows.folds(5, 0):
        assert not set(who[train]) & set(who[test])


@pytest.mark.parametrize("is_sorted", [False, True])
def test_real_features_with_many_levels_stay(is_sorted):
    rng = np.random.default_rng(0)
    age, district = rng.integers(18, 90, 900), rng.integers(25, size=900)
    places = rng.normal(size=(25, 3))[district] + 0.25 * rng.normal(size=(900, 3))
    X = frame(places[:, :2]).assign(
        age=age, tenure=age + rng.normal(size=900), district=[f"d{d}" for d in district]
    )
    y = places[:, 2] + age / 10
    order = np.argsort(age) if is_sorted else np.arange(900)
    assert prepared(X.iloc[order], y[order]).excluded == {}


def test_subjects_give_chance_by_default_and_the_user_prevails():
    X, y, who = visits()
    X = X.assign(tag=who)
    report = assess(SELECTOR, X, y)
    assert report.error > 0.3 and not report.beats_dummy
    assert (report.n_units, "tag" in report.frequencies) == (40, False)
    assert "held out by 'tag'" in str(report) and "split='rows'" in str(report)
    assert assess(ParetoFeatureSelector("knn", n_evals=30, split="rows"), X, y).error < 0.1
    assert assess(SELECTOR, X, y, cv=KFold(3)).split.kind == "splitter"
    assert prepared(X, y, groups=np.arange(240) // 8).split.subject is None
    assert prepared(X, y, groups=X.tag).excluded == {5: "subject"}


@pytest.mark.parametrize("kind", ["numbers", "numbered", "words", "sparse"])
def test_copies_stay_on_one_side(kind):
    rng = np.random.default_rng(0)
    source = np.r_[np.arange(150), rng.integers(40, size=100)]
    X = frame(rng.integers(4, size=(150, 12)))
    X = (X.astype(str) if kind == "words" else X).iloc[source].reset_index(drop=True)
    X = {"numbered": X.assign(n=range(250)), "sparse": sparse.csr_array(X.astype(float))}.get(
        kind, X
    )
    found = prepared(X, source < 40)
    assert found.split.kind == "copies"
    for train, test in found.rows.folds(5, 0):
        assert not set(source[train]) & set(source[test])


def test_natural_repeats_are_no_copies():
    bits = np.random.default_rng(0).integers(2, size=(300, 7))
    assert prepared(bits, bits[:, 0]).split.kind == "rows"


@pytest.mark.parametrize("source", ["column", "index", "given"])
def test_a_series_is_tested_forward_whatever_the_order_of_its_rows(source):
    X, y, dates = walks()
    order = np.random.default_rng(0).permutation(200)
    X = {"column": X.assign(day=dates), "index": X.set_axis(dates), "given": X}[source].iloc[order]
    found = prepared(X, y[order], time=dates[order] if source == "given" else None)
    assert (found.split.kind, found.split.gap) == ("time", 10)
    assert [order[test].min() - order[train].max() for train, test in found.rows.folds(5, 0)] == [
        11
    ] * 5


def test_dates_without_drift_change_nothing():
    X, _, dates = walks()
    found = prepared(X.diff().assign(day=dates), np.random.default_rng(1).integers(2, size=200))
    assert (found.split.kind, found.excluded) == ("rows", {4: "dates"})


def test_a_random_walk_is_no_better_than_its_last_known_value():
    X, y, dates = walks()
    report = assess(SELECTOR, X.assign(day=dates), y)
    assert (report.dummy, report.beats_dummy) == ("repeating the last known value", False)
    assert report.dummy_error == pytest.approx(np.mean((y[80:] - y[69:-11]) ** 2) / y[80:].var())


def test_subjects_and_time_together():
    X, y, who = visits(30, 12)
    day = pd.Series(who).groupby(who).cumcount().to_numpy()
    X = X.assign(tag=who, day=pd.Timestamp("2020") + pd.to_timedelta(day, "D"))
    found = prepared(X, 2 * y + day / 3 + np.random.default_rng(0).normal(size=360))
    assert found.split.kind == "subjects and time"
    for train, test in found.rows.folds(5, 0):
        assert day[train].max() < day[test].min() and not set(who[train]) & set(who[test])


def test_outer_folds_follow_the_selectors_splitter():
    X, y, _ = walks()
    said = assess(
        ParetoFeatureSelector("knn", n_evals=9, cv=TimeSeriesSplit(3)), X, y, cv=4
    ).predictions
    assert said.fold.tolist() == np.repeat(range(4), 40).tolist()
    assert said.row.tolist() == list(range(40, 200))


def test_subjects_are_found_in_the_index_and_inside_names():
    X, y, who = visits()
    visit = pd.Series(who).groupby(who).cumcount()
    for table, name in [
        (X.set_axis(pd.Index(who, name="tag")), "tag"),
        (X.set_axis(pd.MultiIndex.from_arrays([who, visit], names=["tag", "visit"])), "tag"),
        (
            X.assign(tube=[f"P{w}_v{v}" for w, v in zip(who, visit, strict=True)]),
            "tube less its last part",
        ),
    ]:
        found = prepared(table, y)
        assert found.split.subject == name
        assert (found.rows.units == pd.factorize(who)[0]).all()


def test_a_few_named_subjects_are_held_out_and_prove_nothing():
    X, y, who = visits(count=6, each=20)
    report = assess(SELECTOR, X.assign(patient_id=who), y)
    assert (report.split.subject, report.n_units) == ("patient_id", 6)
    assert "too little data to tell: 6 subjects" in report.verdict().sentences[0]
    kinds = np.array(["cat", "dog", "cow"])[who % 3]
    assert prepared(X.assign(animal=kinds), y).split.kind == "rows"


@pytest.mark.parametrize(
    "spell",
    [
        lambda dates: dates.strftime("%Y-%m-%d"),
        lambda dates: dates.strftime("%d/%m/%Y"),
        lambda dates: dates.strftime("%Y%m%d").astype(int),
        lambda dates: dates.as_unit("s").astype("int64"),
        lambda dates: dates.date,
    ],
)
def test_dates_are_found_however_they_are_written(spell):
    X, y, dates = walks()
    order = np.random.default_rng(0).permutation(len(y))
    for table, excluded in [
        (X.assign(date=spell(dates)), {4: "dates"}),
        (X.set_axis(pd.Index(spell(dates), name="date")), {}),
    ]:
        found = prepared(table.iloc[order], y[order])
        assert (found.split.kind, found.excluded) == ("time", excluded)
        assert (found.rows.time == order).all()


def test_a_calendar_dates_a_series_and_stays_a_feature():
    X, y, _ = walks()
    months = pd.date_range("2000", periods=len(y), freq="MS")
    for calendar in (
        {"Year": 1800 + np.arange(len(y))},
        {"month": months.month_name(), "year": months.year},
    ):
        found = prepared(X.assign(**calendar), y)
        assert (found.split.kind, found.excluded) == ("time", {})
        assert (found.rows.time == np.arange(len(y))).all()
    rng = np.random.default_rng(0)
    built = rng.integers(1990, 2020, 1000)
    cars = frame(rng.normal(size=(1000, 3))).assign(year=built)
    assert prepared(cars, built + 5 * rng.normal(size=1000)).split.kind == "rows"


def test_a_cohort_that_is_not_new_is_called_a_leak():
    X, y, who = visits()
    again = X + 0.01 * np.random.default_rng(0).normal(size=X.shape)
    report = assess(SELECTOR, X, y, who, validation=(again, y, who))
    assert "40 of its 40 subjects are in the training rows" in report.verdict().sentences[0]
    assert assess(SELECTOR, X, y, validation=(X[:50], y[:50])).overlap.startswith(
        "50 of its 50 rows"
    )
    assert assess(SELECTOR, X, y, who, validation=(again, y, who + 40)).overlap is None
    with pytest.raises(ValueError, match="only one row or subject"):
        assess(SELECTOR, X, y, validation=(again[:1], y[:1]))
    one_class = assess(SELECTOR, X, y, validation=(again[y == 1], y[y == 1]))
    assert "too little data" in one_class.verdict().sentences[0]
