import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from pymoo_fs.data import DataError, read_table

ARFF = """% A comment
@RELATION visits
@attribute 'body mass' integer
@attribute grade {1, 2, 3}
@attribute ward string
@attribute seen date "yyyy-MM-dd"
@attribute outcome {'not well', well}
@data
70.5, 1, 'east, upper', 2024-01-05, well
?, 3, west, 2024-01-06, 'not well'
61, ?, west, 2024-01-07, well
"""
MATRIX = np.array([[0, 2.5, 1], [4, 0, 0], [3, 1, 0], [0, 7, 2]])


def workbook(sheets, **options):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False, **options)
    return buffer.getvalue()


def mat(**variables):
    buffer = io.BytesIO()
    savemat(buffer, variables)
    return buffer.getvalue()


def test_workbook_with_an_offset_table_and_a_cover_sheet(read, frame, assert_same):
    sheets = {
        "About": pd.DataFrame({"A survey": []}),
        "Data": frame.assign(seen=pd.date_range("2024-01-01", periods=40)),
    }
    data = read(workbook(sheets, startrow=2, startcol=1), "a.xlsx")
    assert_same(data)
    assert data.dropped == {"seen": "dates"}


def test_choosing_a_sheet(read, frame, assert_same):
    content = workbook({"Old": frame[:9], "New": frame})
    with pytest.raises(DataError, match=r"'Old', 'New'.*--sheet"):
        read(content, "a.xlsx")
    with pytest.raises(DataError, match="no sheet 'Newer'"):
        read(content, "a.xlsx", sheet="Newer")
    assert_same(read(content, "a.xlsx", sheet="new"))
    assert_same(read(content, "a.xlsx", sheet=2))


def test_parquet(read, frame, assert_same):
    extended = frame.assign(seen=pd.date_range("2024-01-01", periods=40), tags=[[1]] * 40)
    data = read(extended.set_axis(np.arange(40) ** 2).to_parquet(), "a.parquet")
    assert_same(data)
    assert list(data.dropped.values()) == ["dates", "lists or records", "row counter"]


def test_parquet_column_types(read, frame):
    typed = frame.assign(income=frame["income"].astype(str), grade=pd.Categorical(["1", "2"] * 20))
    X = read(typed.to_parquet(), "a.parquet").X
    assert X["income"].tolist() == frame["income"].tolist()
    assert X["grade"].cat.categories.tolist() == ["1", "2"]


def test_arff(read):
    data = read(ARFF, "a.arff")
    np.testing.assert_array_equal(data.X["body mass"], [70.5, np.nan, 61])
    assert data.X["grade"].cat.codes.tolist() == [0, 1, -1]
    assert data.X["ward"].tolist() == ["east, upper", "west", "west"]
    assert data.dropped == {"seen": "dates"}
    assert data.y.tolist() == ["well", "not well", "well"]


def test_sparse_arff(read):
    head = "@relation r\n@attribute a real\n@attribute b real\n@attribute c {no,yes}\n@data\n"
    data = read(head + "{0 2, 2 yes}\n{1 5}\n{}\n", "a.arff")
    assert data.X.to_numpy().tolist() == [[2, 0], [0, 5], [0, 0]]
    assert data.y.tolist() == ["yes", "no", "no"]


@pytest.mark.parametrize(
    "variables",
    [
        {"X": MATRIX, "Y": [[1], [-1], [1], [-1]]},
        {"X": sparse.csc_array(MATRIX), "y": [1, -1, 1, -1]},
        {"fea": MATRIX.T, "gnd": [1, -1, 1, -1]},
        {"X": MATRIX, "Y": np.array(["1", "-1", "1", "-1"], dtype=object)},
    ],
)
def test_mat(variables, read):
    data = read(mat(**variables), "a.mat")
    np.testing.assert_array_equal(data.X, MATRIX)
    assert [int(label) for label in data.y] == [1, -1, 1, -1]


def test_mat_with_one_matrix(read):
    assert read(mat(data=MATRIX), "a.mat", target="last").y.tolist() == [1, 0, 0, 2]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"A": MATRIX}, "found: 'A'"),
        ({"X": MATRIX, "Y": [1, 2]}, "4 rows, but Y has 2"),
        ({"X": MATRIX, "Y": np.eye(4)}, "one label for each row"),
        ({"X": "text", "Y": [1]}, "matrix of real numbers"),
        ({"X": sparse.csc_array((10**6, 10**4)), "Y": [1]}, "more than 500,000,000 cells"),
    ],
)
def test_unusable_mat(variables, message, read):
    with pytest.raises(DataError, match=message):
        read(mat(**variables), "a.mat")


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "mat", "arff"])
def test_truncated_and_foreign_content(suffix, read, frame):
    whole = {
        "xlsx": lambda: workbook({"Data": frame}),
        "parquet": frame.to_parquet,
        "mat": lambda: mat(X=MATRIX, Y=[1, 2, 1, 2]),
        "arff": ARFF.encode,
    }[suffix]()
    for content in (whole[:-20], b"a,b\n1,2\n"):
        with pytest.raises(DataError, match="The file is not"):
            read(content, f"a.{suffix}")


@pytest.mark.parametrize(
    ("name", "target", "shape", "classes", "missing", "dropped"),
    [
        ("vote.arff", None, (435, 16), 2, 392, []),
        ("hepatitis.arff", None, (155, 19), 2, 167, []),
        ("breast-cancer-wisconsin.data", "last", (699, 9), 2, 16, ["column_1"]),
        ("lung-cancer.data", "first", (32, 56), 3, 5, []),
        ("wine.data", 1, (178, 13), 3, 0, []),
        ("colon.mat", None, (62, 2000), 2, 0, []),
        ("winequality-red.csv", "Quality", (1599, 11), 6, 0, []),
        ("data.csv", "diagnosis", (569, 30), 2, 0, ["id"]),
    ],
)
def test_published_files(name, target, shape, classes, missing, dropped, data_folder):
    path = data_folder.parent / "files" / name
    if not path.is_file():
        pytest.skip(f"{name} is not beside the data sets")
    data = read_table(path, target=target)
    assert (data.X.shape, data.y.nunique()) == (shape, classes)
    assert data.X.isna().to_numpy().sum() == missing
    assert (list(data.dropped), data.notices) == (dropped, [])
