import io

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from pymoo_fs.data import DataError, Schema, delimited, read_rows

NAMES = ["city", "größe", "visits"]


@pytest.fixture(params=[0, 1000], ids=["long", "short"])
def apply(tmp_path, monkeypatch, request):
    """Write new rows to a file, and read some columns of a data set's stored schema from it."""

    def write_and_read(content, data, names, name="new.csv", **options):
        monkeypatch.setattr(delimited, "_LONG", request.param)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_rows(path, Schema.from_dict(data.schema.only(names).to_dict()), **options)

    return write_and_read


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


FORMS = {
    "same.csv": lambda f: f.to_csv(index=False),
    "upper.csv": lambda f: f.iloc[:, ::-1].to_csv(index=False).upper(),
    "european.csv": lambda f: f.to_csv(index=False, sep=";", decimal=","),
    "only.tsv": lambda f: f[NAMES].to_csv(index=False, sep="\t"),
    "junk.csv": lambda f: f.assign(income="oops", other="1,234").to_csv(index=False),
    "notes.csv": lambda f: "New rows\n\n" + f.to_csv(index=False) + "\nSource: a survey\n",
    "book.xlsx": lambda f: saved(lambda file: f.to_excel(file, index=False)),
    "typed.parquet": lambda f: f.to_parquet(),
}


@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize("form", FORMS)
def test_any_form_gives_the_training_values(form, count, apply, read_with, frame):
    data = read_with({})
    rows = apply(FORMS[form](frame[:count]), data, NAMES, form)
    pd.testing.assert_frame_equal(rows.X, data.X[NAMES][:count])
    assert rows.identifier is None


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("größe\n1,5\n", [1.5]),
        ('Größe\n1.5\n\n""\n2\n\n', [1.5, np.nan, np.nan, 2]),
        ("id,größe\n1,\n\n,\n2,1.5\np3,\n", [np.nan, 1.5, np.nan]),
        ("id,größe\n,-\np1,-\np2,1.5\n", [np.nan, 1.5]),
    ],
)
def test_one_column_and_its_gaps(content, expected, apply, read_with):
    np.testing.assert_array_equal(apply(content, read_with({}), ["größe"]).X["größe"], expected)


def test_row_of_gaps_is_a_row_and_an_empty_line_is_not(apply, read_with):
    rows = apply("visits,größe\n,\n\n1,2\n,\n", read_with({}), ["visits", "größe"])
    np.testing.assert_array_equal(rows.X["visits"], [np.nan, 1, np.nan])
    assert rows.notices[0].startswith("2 row(s) have no value")


@pytest.mark.parametrize(
    ("levels", "written", "expected"),
    [
        (["01", "02"], ["1", "2.0", "01"], ["01", "02", "01"]),
        (["1", "01"], ["01", "1", "1.0"], ["01", "1", "1.0"]),
        (["True", "False"], ["TRUE", "0"], ["True", "False"]),
        (["yes", "no"], ["Yes", "NO.", "NA"], ["yes", "no", np.nan]),
        (["NA", "EU"], ["NA"], ["NA"]),
        (["AA", "Aa", "aa", "Aa"], ["aa", "Aa"], ["aa", "Aa"]),
    ],
)
def test_cells_take_the_training_level(levels, written, expected, apply, read_with):
    data = read_with({"kind": np.resize(levels, 40)})
    assert apply("kind\n" + "\n".join(written), data, ["kind"]).X["kind"].tolist() == expected


def test_unseen_and_far_values_are_counted(apply, read_with):
    rows = apply("city,visits\nOslo,16\nOslo,17\nZürich,-9\n", read_with({}), ["city", "visits"])
    assert rows.X["city"].tolist() == ["Oslo", "Oslo", "Zürich"]
    assert rows.notices == [
        "2 value(s) in 'city' were not seen in training: 'Oslo'.",
        "2 value(s) in 'visits' are far outside the training range, 0 to 8.",
    ]


def test_markers_of_training_still_apply(apply, read_with):
    rows = apply("visits\n-9.0\nlost\n", read_with({}, missing="-9"), ["visits"], missing="lost")
    assert rows.X["visits"].isna().all()


@pytest.mark.parametrize(
    ("trained", "content", "expected"),
    [
        ("0.5", "x;z\n1,234;7", 1234),
        ("0,5", "x;z\n1,234;7", 1.234),
        ("0,5", "x;z\n1.234;7", 1234),
        ("0.5", "x;z\n1,234;0,5", 1.234),
        ("0,5", "x;z\n1.234;7\n0.5;7", 1.234),
    ],
)
def test_decimal_mark_of_the_file_and_else_of_training(trained, content, expected, apply, read):
    rows = apply(content, read(f"x;class\n{trained};a\n2000;b\n"), ["x"])
    assert rows.X["x"][0] == expected
    assert bool(rows.notices) == (expected == 1234)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("city,größe\nOslo,2\n", r"lacks the column\(s\) 'visits'"),
        ("city,größe,visits\nOslo,2,3\nOslo,tall,3\n", "Row 3 .* 'größe' holds 'tall'"),
        ("city,größe,visits,visits\nOslo,2,3,4\n", "'visits' could be column 3 or 4"),
        ("city,größe,visits\nOslo,2,3\nOslo,2\nOslo,2,3\n", "Row 3 has 2 cell"),
        ("city,größe,visits\n", "no rows"),
    ],
)
def test_refusals(content, message, apply, read_with):
    with pytest.raises(DataError, match=message):
        apply(content, read_with({}), NAMES)


def test_heading_that_was_repeated_in_training_too(apply, read):
    X = apply("x,x\n7,8\n", read("x,x,class\n1,2,a\n3,4,b\n"), ["x", "x_2"]).X
    assert X.to_numpy().tolist() == [[7, 8]]


@pytest.mark.parametrize("content", ["1,5;2,5\n", "1.5, 2.5\n", "u,v\n1.5,2.5\n"])
def test_one_row_without_names(content, apply, read):
    data = read("0.5,2,a\n1,3.5,b\n" * 4, target="last")
    assert apply(content, data, ["column_2"]).X["column_2"].tolist() == [2.5]


def test_identifier_is_as_written(apply, read_with):
    data = read_with({"who": [f"P{i}" for i in range(40)]})
    identifier = apply("id,visits,WHO\n1,2,007\n", data, ["visits"]).identifier
    assert (identifier.name, identifier.tolist()) == ("who", ["007"])
    assert apply("visits,case_id\n2,08\n", data, ["visits"]).identifier.tolist() == ["08"]
    assert apply("visits,code\n2,a\n3,a\n", data, ["visits"]).identifier is None


def test_target_has_the_training_labels(apply, read_with):
    X = apply("visits,class\n1,YES\n2,\n", read_with({}), ["visits", "class"]).X
    assert X["class"].tolist() == ["yes", np.nan]


def test_index_of_a_frame_is_kept(read_with, frame):
    given = frame.set_axis([f"r{i // 2}" for i in range(40)])
    rows = read_rows(given, read_with({}).schema.only(NAMES))
    assert rows.X.index.equals(given.index)
    assert rows.identifier.tolist() == given.index.tolist()


@pytest.mark.parametrize(
    "content", ["a,1.5,u,7\n", "1.5,u,7\n", ",1.5,u,7\n", "column_4,column_2\n7,1.5\n"]
)
def test_columns_by_position(content, apply, read):
    data = read("a,1.5,u,5\nb,2.5,v,9\n" * 4, target="first")
    assert apply(content, data, ["column_2", "column_4"]).X.to_numpy().tolist() == [[1.5, 7]]


@pytest.mark.parametrize(
    ("content", "message"),
    [("1.5,7\n", "4 columns, or 3 without"), ("1,1.5,3,\n", "or without it")],
)
def test_unclear_positions_are_refused(content, message, apply, read):
    data = read("0,1.5,2,5\n1,2.5,4,9\n" * 4, target="first")
    with pytest.raises(DataError, match=message):
        apply(content, data, ["column_2"])


def test_labels_of_a_mat_file(apply, read):
    content = saved(lambda file: savemat(file, {"X": [[1, 2, 3], [2, 7, 1]], "Y": [0, 1]}))
    X = apply(content, read(content, "a.mat"), ["column_2", "Y"], "b.mat").X
    assert X.to_dict("list") == {"column_2": [2, 7], "Y": [0, 1]}


def test_matrix_formats_by_position(apply, read):
    def mat(**variables):
        return saved(lambda file: savemat(file, variables))

    new = {"a.mat": mat(rows=[[4, 5, 0]]), "a.csv": "4,5,0", "b.csv": "4,5,0,1", "a.svm": "1:4 2:5"}
    for data in (
        read(mat(X=[[1, 2, 3], [2, 7, 1]], Y=[0, 1]), "a.mat"),
        read("0 1:1 2:2 3:3\n1 1:2 2:7 3:1\n"),
    ):
        for name, content in new.items():
            X = apply(content, data, ["column_2", "column_3"], name).X
            assert X.to_numpy().tolist() == [[5, 0]]


def test_empty_rows_between_others_are_counted(apply, read_with):
    rows = apply("visits,other\n1,a\n,\n2,b\n,\n", read_with({}), ["visits"])
    assert rows.notices == ["Left out 1 empty row(s), from row 3."]
