import datetime
import io

import numpy as np
import openpyxl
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
        ({"X": sparse.csc_array((10**6, 10**4)), "Y": [1]}, "1,000,000 rows, but Y has 1"),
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


def edited(content, edit):
    book, buffer = openpyxl.load_workbook(io.BytesIO(content)), io.BytesIO()
    edit(book)
    book.save(buffer)
    return buffer.getvalue()


def test_hidden_sheet_is_passed_over(read, frame, assert_same):
    content = workbook({"Lookup": frame[:9], "Data": frame})
    hidden = edited(content, lambda book: setattr(book["Lookup"], "sheet_state", "hidden"))
    assert_same(read(hidden, "a.xlsx"))
    assert len(read(hidden, "a.xlsx", sheet="Lookup").y) == 9


def test_sheet_that_is_a_name_and_a_position(read, frame):
    with pytest.raises(DataError, match="that name, or 'Old' in that position"):
        read(workbook({"Old": frame, "1": frame}), "a.xlsx", sheet="1")


def test_rows_of_a_sheet_keep_their_numbers(read, frame):
    with pytest.raises(DataError, match="Row 8 has no value"):
        read(workbook({"Data": frame}, startrow=3, startcol=2), "a.xlsx", groups="visits")


def test_empty_sheet(read):
    with pytest.raises(DataError, match="two rows"):
        read(workbook({"Data": pd.DataFrame()}), "a.xlsx")


def test_numbers_of_a_sheet_are_never_thousands(read, frame):
    content = workbook({"Data": frame.assign(dose=[1.234, "2.345"] * 20)})
    assert read(content, "a.xlsx", decimal=",").X["dose"].tolist() == [1.234, 2345] * 20


def test_durations_are_hours(read, frame):
    def add_durations(book):
        stays = ["stay", *[datetime.time(3, 30), datetime.timedelta(hours=30)] * 20]
        for row, stay in enumerate(stays, start=1):
            book["Data"].cell(row, 6, stay)

    data = read(edited(workbook({"Data": frame}), add_durations), "a.xlsx")
    assert data.X["stay"].tolist() == [3.5, 30] * 20


def test_named_index_of_parquet_is_no_feature(read, frame, assert_same):
    barcodes = pd.Index(np.arange(40) ** 2, name="barcode")
    data = read(frame.set_axis(barcodes).to_parquet(), "a.parquet", target="last")
    assert_same(data)
    assert data.identifier.tolist() == barcodes.tolist()


@pytest.mark.parametrize("name", ["a.parquet.gzip", "a.parquet.gz", "a"])
def test_parquet_with_binary_strings_under_any_name(name, read, frame, assert_same):
    binary = frame.assign(**{c: frame[c].map(str.encode) for c in ("city", "class")})
    data = read(binary.to_parquet(), name)
    assert_same(data)
    assert data.name == "a"


def test_arff_as_weka_reads_it(read):
    data = read(
        "@relation two words\n@attribute\tdose real [0, 9] % mg\n"
        "@attribute 'its' { 'a b', \"c%\" 10% }\n@attribute class{x,y}\n@data % rows\n"
        "1.5\t'a b'\tx\t{2}\n2 , 'c%' y % checked\n{0 3, 1 10%, 2 y}, {0.5}\n",
        "a.arff",
    )
    assert data.X.to_dict("list") == {"dose": [1.5, 2, 3], "its": ["a b", "c%", "10%"]}
    assert (data.y.tolist(), data.weights.tolist()) == (["x", "y", "y"], [2, 1, 0.5])
    assert data.dropped == {}


@pytest.mark.parametrize("row", ["61, 4, west, 2024-01-07, well", "61, 1"])
def test_arff_error_names_the_line(row, read):
    with pytest.raises(DataError, match="in line 12 "):
        read(ARFF + row + "\n", "a.arff")


def switches(names, relation="r"):
    rows = np.random.default_rng(0).integers(2, size=(9, 3 + len(names)))
    return (
        f"@relation {relation}\n"
        + "".join(f"@attribute m{j} real\n" for j in range(3))
        + "".join(f"@attribute {name} {{0,1}}\n" for name in names)
        + "@data\n"
        + pd.DataFrame(rows).to_csv(index=False, header=False)
    )


@pytest.mark.parametrize(
    ("names", "relation"),
    [(["tag1", "tag2"], "r"), (["calm", "sad", "angry"], "r"), (["calm", "sad"], "'r: -C -2'")],
)
def test_arff_with_several_labels(names, relation, read):
    with pytest.raises(DataError, match=f"Which columns are labels. '{names[0]}'"):
        read(switches(names, relation), "a.arff")
    data = read(switches(names, relation), "a.arff", target="last")
    assert "may be further labels" in data.notices[0]
    assert read(switches(names, relation), "a.arff", target="last", drop=names[:-1]).notices == []


def test_arff_with_switches_among_its_features(read):
    assert read(switches(["male", "smoker", "outcome"]), "a.arff").y.name == "outcome"
    assert (
        "by the format it would be 'ill'" in read(switches(["class", "ill"]), "a.arff").notices[0]
    )


def test_mat_variables_of_any_name(read):
    data = read(mat(genes=MATRIX, tumour=[1, 2, 1, 2], version=3), "a.mat")
    np.testing.assert_array_equal(data.X, MATRIX)
    assert (data.y.name, data.y.tolist()) == ("tumour", [1, 2, 1, 2])
    with pytest.raises(DataError, match="found: 'genes', 'age', 'tumour'"):
        read(mat(genes=MATRIX, age=[5, 6, 7, 8], tumour=[1, 2, 1, 2]), "a.mat")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("+1 1:2.5 3:1\n-1\n+1 2:4 # note\n", [[2.5, 0, 1], [0, 0, 0], [0, 4, 0]]),
        ("1 0:1 1:2\n-1 0:3 1:4\n1 0:5 1:7\n", [[1, 2], [3, 4], [5, 7]]),
    ],
)
def test_libsvm_under_any_name(content, expected, read):
    data = read(content, "a.txt")
    assert (data.X.to_numpy().tolist(), data.y.tolist()) == (expected, [1, -1, 1])


def test_times_of_day_are_not_libsvm(read):
    with pytest.raises(DataError, match="column_2: dates"):
        read("1 10:30\n0 11:45\n1 9:15\n", target="first")


@pytest.mark.parametrize(("far", "column"), [("AZ1048576", "AZ"), ("XFD20000", "XFD")])
def test_a_far_stray_value_is_refused_before_its_sheet_is_loaded(far, column, tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Clean")):
        for row in [["a", "class"], *([i * 0.37 % 1, i % 2] for i in range(30))]:
            sheet.append(row)
        sheet["XFD1048576"].number_format = "0.0"  # without a value, it costs nothing
    book.active[far] = "x"
    book.save(path := tmp_path / "book.xlsx")
    with pytest.raises(
        DataError, match=f"'Sheet' has 63 values, but they reach to column {column} "
    ):
        read_table(path)
    assert read_table(path, sheet="Clean").X.shape == (30, 1)
