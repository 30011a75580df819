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
def test_groups_are_text_and_no_feature(name, values, read_with):
    columns = {name: values, "class": np.arange(40) // 4 % 2}
    data = read_with(columns, groups=name)
    assert data.groups.tolist() == [str(value) for value in values]
    assert name not in data.X
    assert data.notices == []


def test_label_that_is_cut_short(read_with, frame):
    assert "Is the file cut short?" in read_with({"class": [*frame["class"][:-1], "ye"]}).notices[0]


def test_spellings_of_a_label_take_the_commonest(read_with):
    written = [
        "yes",
        "Yes",
        "Yes",
        " YES ",
        "no",
        "no",
        "No.",
        "\N{FULLWIDTH LATIN SMALL LETTER N}o",
    ] * 5
    data = read_with({"class": written})
    assert data.y.tolist() == (["Yes"] * 4 + ["no"] * 4) * 5
    assert "were merged" in data.notices[0]
    assert read_with({"class": written}, categorical="class").y.nunique() == 6


def test_spellings_of_a_category(read_with):
    cells = ["café", "cafe\N{COMBINING ACUTE ACCENT}", "tea.", "Tea", "tea."] * 8
    data = read_with({"kind": cells, "site": ["North", "north"] * 20})
    assert data.X["kind"].tolist() == ["café", "café", "tea.", "tea.", "tea."] * 8
    assert data.dropped == {"site": "constant"}
    assert "'Tea' became 'tea.'" in data.notices[0]


@pytest.mark.parametrize(
    "codes", [["AA", "Aa", "aa"], ["mW", "MW", "kW"], ["A", "a"], list("abcdefgABCDEFG")]
)
def test_codes_whose_case_has_a_meaning_stay_apart(codes, read_with):
    cells = np.resize(codes, 40).tolist()
    assert read_with({"kind": cells}).X["kind"].tolist() == cells


@pytest.mark.parametrize(("word", "rival"), [("2", "income"), ("first", "größe")])
def test_word_that_is_a_name_and_a_position(word, rival, read_with):
    columns = {word: SHUFFLED % 2}
    with pytest.raises(DataError, match=f"that name, or '{rival}' in that position"):
        read_with(columns, target=word)
    assert read_with(columns, target=f"name:{word}").y.name == word
    assert read_with(columns, target=2).y.name == "income"


def test_word_is_a_name_among_names_of_its_kind(read):
    data = read("first,last,x,class\nAl,Ng,1,a\nBo,Li,2,b\n", drop="last")
    assert list(data.dropped) == ["last"]
    data = read("0,1,2,3\n5,2,7,1\n3,9,4,0\n", target="3", header=True)
    assert data.y.tolist() == [1, 0]
    assert data.notices == ["--target 3 was taken as a name, and not as a position."]


def test_weights(read_with):
    data = read_with({"w": SHUFFLED}, weights="w")
    assert (data.weights.tolist(), data.weights.dtype) == (SHUFFLED.tolist(), float)
    assert "w" not in data.X


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "-1"], "Row 3 has a negative"),
        (["1", "inf"], "Row 3 has no value"),
        (["1", "heavy"], "Row 3 .* holds 'heavy'"),
        (["0", "0"], "0 in every row"),
    ],
)
def test_unusable_weights(cells, message, read_with):
    with pytest.raises(DataError, match=message):
        read_with({"w": cells * 20}, weights="w")


def test_identifiers_and_dropped_subjects_are_set_aside(read_with):
    columns = {
        "patient": SHUFFLED // 2,
        "code": [f"{i:03}" for i in SHUFFLED],
        "ward": SHUFFLED % 4,
        "mass": SHUFFLED // 2 + 0.5,
        "count": SHUFFLED * 3,
        "class": ["", *"ab" * 19, "a"],
    }
    data = read_with(columns, drop=["ward", "city", "mass", "count"])
    assert list(data.aside) == ["city", "patient", "code", "ward"]
    assert (data.aside.dtypes == "category").all()
    assert data.aside["ward"].tolist() == [str(i % 4) for i in SHUFFLED[1:]]
    assert data.identifier.tolist() == columns["code"][1:]
    assert data.schema.identifier == "code"
    assert read_with({}).aside is None
