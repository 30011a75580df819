import numpy as np
import pandas as pd
import pytest

from pymoo_fs.data import DataError

SHUFFLED = np.random.default_rng(1).permutation(40)


@pytest.mark.parametrize("target", ["class", " CLASS ", "last", 5, "5", None])
def test_ways_to_name_the_target(target, read_with, assert_same):
    data = read_with({}, target=target)
    assert_same(data)
    assert (data.dropped, data.notices, data.groups) == ({}, [], None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "clas"}, "Did you mean 'class'"),
        ({"target": 0}, "from 1 to 5"),
        ({"drop": ["zzz"]}, "--drop: there is no column 'zzz'"),
        ({"groups": "class"}, "both --target and --groups"),
        ({"drop": "city", "keep": "city"}, "both --drop and --keep"),
        ({"drop": "city", "require": 4}, "both --drop and --require"),
        ({"drop": [1, 2, 3, 4]}, "No feature is left"),
        ({"groups": "visits"}, "Row 5 has no value"),
    ],
)
def test_mistaken_columns(options, message, read_with):
    with pytest.raises(DataError, match=message):
        read_with({}, **options)


def test_target_is_not_guessed(read, frame):
    with pytest.raises(DataError, match=r"--target .* Likely columns: 'outcome'"):
        read(frame.rename(columns={"class": "outcome"}).to_csv(index=False))


@pytest.mark.parametrize(
    ("labels", "message"),
    [("", "is empty"), ("a", "one value"), ([f"n{i}" for i in range(40)], "nearly every row")],
)
def test_unusable_target(labels, message, read_with):
    with pytest.raises(DataError, match=message):
        read_with({"label": labels}, target="label")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["None", " no", "no ", "mild"], ["None", "no", "no", "mild"]),
        (["NA", "EU", "AS", "EU"], ["NA", "EU", "AS", "EU"]),
        (["None", "1", "2", "1"], ["None", "1", "2", "1"]),
        (["+", "-", "-", "+"], ["+", "-", "-", "+"]),
        (["1", "2", "3+", "1"], ["1", "2", "3+", "1"]),
        (["1", "2.0", "2", "-1"], [1, 2, 2, -1]),
        (["0.5", "2", "3", "1"], [0.5, 2, 3, 1]),
    ],
)
def test_labels(written, expected, read_with):
    y = read_with({"class": written * 10}).y
    assert y.tolist() == expected * 10
    assert type(y.tolist()[0]) is type(expected[0])


def test_unlabelled_rows(read_with, frame):
    columns = {"class": ["yes", "", "no", "NA"] * 10, "n": range(40)}
    data = read_with(columns)
    assert data.unlabelled_rows == 20
    assert data.X["income"].to_dict() == dict(enumerate(frame["income"][::2]))
    assert data.dropped == {"n": "row counter"}
    assert "If 'NA' is a class" in data.notices[0]
    assert set(read_with(columns, categorical="class").y) == {"yes", "no", "NA"}


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", np.arange(1, 41), "row counter"),
        ("Unnamed: 0", SHUFFLED * 7, "row counter"),
        ("SampleID", SHUFFLED * 7, "identifier"),
        ("code", [f"{i:04}" for i in SHUFFLED], "identifier"),
        ("who", [f"P-{i}" for i in SHUFFLED], "identifier"),
        ("note", [f"came back after {i} days" for i in SHUFFLED], "free text"),
        ("seen", ["2024-01-05", "2024-02-06 10:30:00"] * 20, "dates"),
        ("seen", ["5/1/24", "31.12.2023", "5 Jan 2024", "March 3, 2021"] * 10, "dates"),
        ("visit_date", 20240101 + SHUFFLED % 20, "dates"),
        ("mass", [f"{i}.5 kg" for i in SHUFFLED], "numbers with units"),
        ("site", "A", "constant"),
        ("dose", 2.5, "constant"),
        ("spare", "?", "empty"),
    ],
)
def test_left_out_unless_kept(name, values, reason, read_with, assert_same):
    data = read_with({name: values})
    assert_same(data)
    assert data.dropped[name].startswith(reason)
    assert name in read_with({name: values}, keep=[name]).X
    data = read_with({name: values}, require="last")
    assert (data.required, data.dropped) == ([name], {})


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("platelets", 150_000 + SHUFFLED * 997),
        ("age", np.sort(SHUFFLED) + 20),
        ("dose", np.arange(40) * 5),
        ("rank", SHUFFLED + 1),
        ("body_mass_index", SHUFFLED + 15),
        ("uric_acid", SHUFFLED * 3),
        ("type_id", SHUFFLED % 3),
    ],
)
def test_measurements_are_not_identifiers(name, values, read_with):
    assert read_with({name: values}).X[name].tolist() == values.tolist()


@pytest.mark.parametrize("values", [SHUFFLED * 1.5, SHUFFLED % 2])
def test_stray_word_is_located(values, read_with):
    cells = values.astype(object)
    cells[6] = "oops"
    with pytest.raises(DataError, match="Row 8 of the numeric column 'dose' holds 'oops'"):
        read_with({"dose": cells})
    dose = read_with({"dose": cells}, missing=["oops"]).X["dose"]
    np.testing.assert_array_equal(dose, np.where(np.arange(40) == 6, np.nan, values))
    assert read_with({"dose": cells}, drop="dose").dropped == {"dose": "dropped on request"}
    assert "oops" in read_with({"dose": cells}, categorical="dose").X["dose"].tolist()


@pytest.mark.parametrize(
    "cells", [["01234", "90210"], ["2", "5more"], ["None", "Attached"], ["NA", "DE"]]
)
def test_categories_stay_as_written(cells, read_with):
    column = read_with({"kind": cells * 20}).X["kind"]
    assert isinstance(column.dtype, pd.CategoricalDtype)
    assert column.tolist() == cells * 20


def test_infinite_values_and_numeric_markers_are_missing(read_with):
    data = read_with({"ratio": ["inf", "-999.0", "-Infinity", "2", "3"] * 8}, missing="-999")
    np.testing.assert_array_equal(data.X["ratio"][:5], [np.nan, np.nan, np.nan, 2, 3])
    assert data.notices == ["16 infinite value(s) in 'ratio' were read as missing."]


@pytest.mark.parametrize(
    "leak",
    [
        lambda yes: yes.astype(int),
        lambda yes: SHUFFLED + 50.5 * yes,
        lambda yes: np.where(yes, "treated", "sent home"),
    ],
)
def test_column_that_gives_away_the_label(leak, read_with, frame):
    data = read_with({"after": leak(frame["class"] == "yes")})
    assert "after" in data.X
    (notice,) = data.notices
    assert notice.startswith("'after' gives away the label")


def test_column_that_gives_away_a_numeric_target(read_with, frame):
    data = read_with({"yearly": frame["income"] * 12}, target="income")
    assert data.notices[0].startswith("'yearly' gives away")


@pytest.mark.parametrize(
    ("name", "values"),
    [("patient_id", np.arange(40) // 4), ("tag", [f"T{i // 4}" for i in range(40)])],
)
def test_subject_is_pointed_out_until_it_is_the_groups(name, values, read_with):
    columns = {name: values, "class": np.arange(40) // 4 % 2}
    assert f"{name!r} looks like a subject id: 10 values" in read_with(columns).notices[0]
    data = read_with(columns, groups=name)
    assert data.groups.tolist() == [str(value) for value in values]
    assert name not in data.X
    assert data.notices == []


@pytest.mark.parametrize(
    ("last", "notice"), [("Yes", "differ only in case"), ("ye", "Is the file cut short?")]
)
def test_suspicious_label(last, notice, read_with, frame):
    assert notice in read_with({"class": [*frame["class"][:-1], last]}).notices[0]


def test_two_spellings_of_a_category(read_with):
    data = read_with({"kind": ["café", "cafe\N{COMBINING ACUTE ACCENT}", "Tea", "tea."] * 10})
    assert data.X["kind"].tolist() == ["café", "café", "Tea", "tea."] * 10
    (notice,) = data.notices
    assert notice.startswith("In 'kind', 'Tea', 'tea.' differ only in case")
