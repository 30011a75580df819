import numpy as np
import pandas as pd
import pytest

from pymoo_fs.data import DataError, read_rows, read_table

ILL = np.arange(40) % 2


def test_frame_is_read_as_a_file_is_and_left_alone(frame, assert_same):
    given = frame.assign(income=frame["income"].map("${:,.2f}".format), n=range(40))[::-1][::-1]
    before = given.copy()
    data = read_table(given)
    assert_same(data)
    assert data.dropped == {"n": "row counter"}
    data.X.iloc[0, 0] = 0
    pd.testing.assert_frame_equal(given, before)


@pytest.mark.parametrize(
    "labels",
    [
        ILL == 1,
        ILL,
        ILL + 2**60,
        ILL * 1.0,
        ILL.astype(str),
        pd.Categorical(ILL),
        pd.Categorical(ILL == 1),
    ],
    ids=["bool", "int", "long", "float", "str", "int category", "bool category"],
)
def test_labels_keep_their_type(labels, frame):
    table = frame.assign(**{"class": labels})
    data = read_table(table)
    for y in (data.y, read_rows(table.astype({"class": str}), data.schema).X["class"]):
        assert list(map(repr, y.tolist())) == list(map(repr, labels.tolist()))


def test_types_are_trusted(frame):
    data = read_table(
        frame.assign(
            grade=pd.Categorical(ILL),
            flag=ILL == 0,
            count=pd.array([None, 2, 3, 4] * 10, "Int64"),
            stay=pd.to_timedelta(ILL, unit="D"),
            tags=[[1]] * 40,
        )
    )
    assert data.X.iloc[1, 4:].tolist() == ["1", "False", 2, 24]
    assert data.dropped == {"tags": "lists or records"}


def test_index_is_no_feature(frame, assert_same):
    days = pd.date_range("2024-01-01", periods=40, tz="UTC")
    data = read_table(frame.set_axis(days), target="last")
    assert_same(data)
    assert data.aside["index"].tolist() == days.tz_localize(None).tolist()
    assert read_table(frame.set_axis(days.strftime("%F"))).aside.equals(data.aside)
    assert read_table(frame.set_axis(np.arange(40) * 3)).dropped == {}


def test_integer_column_labels():
    table = pd.DataFrame(np.random.default_rng(0).integers(3, size=(30, 4)))
    data = read_table(table, target=3)
    assert (list(data.X), data.y.tolist()) == (["0", "1", "2"], table[3].tolist())


def test_empty_frame(frame):
    with pytest.raises(DataError, match="no rows"):
        read_table(frame[:0])
