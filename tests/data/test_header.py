import numpy as np
import pandas as pd
import pytest

from pymoo_fs.data import DataError


def measurements(names, label="kind"):
    values = np.random.default_rng(0).normal(5, 1, (30, len(names))).round(2)
    return pd.DataFrame(values, columns=names).assign(**{label: ["a", "b"] * 15})


def test_first_row_of_data_is_not_a_header(read, frame):
    data = read(frame.to_csv(index=False, header=False), target="last")
    assert list(data.X) == ["column_1", "column_2", "column_3", "column_4"]
    assert data.X["column_1"].tolist() == frame["größe"].tolist()


@pytest.mark.parametrize("header", [True, False])
def test_all_text(header, read):
    cells = np.random.default_rng(0).choice(["low", "mid", "high"], (30, 3))
    content = pd.DataFrame(cells, columns=["price", "size", "grade"]).to_csv(
        index=False, header=header
    )
    assert read(content, target="last").X.to_numpy().tolist() == cells[:, :2].tolist()


@pytest.mark.parametrize(
    ("names", "label"),
    [
        ([2019, 2020, 2021], "kind"),
        ([400.2, 401.9, 403.1, 405.5, 406.0, 408.8, 409.1, 411.6, 412.0, 415.3], "kind"),
        ([0, 1, 2], "3"),
        ([7157, 672, 1956], "Class"),
    ],
)
def test_numeric_names(names, label, read):
    data = read(measurements(names, label).to_csv(index=False), target="last")
    assert list(data.X) == [str(name) for name in names]
    assert len(data.y) == 30


def test_default_names_of_an_all_numeric_frame(read):
    table = pd.DataFrame(np.random.default_rng(0).integers(4, size=(30, 6)))
    assert read(table.to_csv(index=False), target="last").X.shape == (30, 5)


def test_unclear_first_row_needs_an_option(read):
    content = measurements([7157, 672, 1956]).to_csv(index=False)
    with pytest.raises(DataError, match=r"Row 1 .* --header or --no-header"):
        read(content, target="last")
    assert len(read(content, target="last", header=True).y) == 30
    assert len(read(content, target="last", header=False).y) == 31
    assert len(read(content, target="KIND").y) == 30


def test_headerless_file_with_names_and_gaps_in_its_first_row(read):
    table = measurements(["a", "b", "c"])
    table.insert(0, "name", [f"animal{i}" for i in range(30)])
    table.loc[0, ["a", "b"]] = np.nan
    data = read(table.to_csv(index=False, header=False, na_rep="?"), target="last")
    assert data.X.shape == (30, 3)
    assert data.dropped == {"column_1": "identifier"}


def test_blank_and_repeated_names(read):
    data = read("x,x,,x_2,class\n1,2,3,4,a\n5,6,7,8,b\n")
    assert list(data.X) == ["x", "x_2_2", "column_3", "x_2"]
    assert data.X.iloc[0].tolist() == [1, 2, 3, 4]
    assert "'x_2_2'" in data.notices[0]


def test_title_is_reported(read, frame):
    (notice,) = read("Survey\n" + frame.to_csv(index=False)).notices
    assert "row 1: 'Survey'" in notice
