"""Long files take short cuts, and what comes late in them must still count."""

import numpy as np
import pandas as pd
import pytest

from pymoo_fs.data import DataError, cells

ROWS = cells._LONG_ROWS + 1000
LATE = ROWS - 9


@pytest.fixture
def long():
    rng = np.random.default_rng(0)
    moments = pd.Timestamp("2015") + pd.to_timedelta(rng.permutation(ROWS) * 997, "s")
    return pd.DataFrame(
        {
            "who": [f"P{i}" for i in rng.permutation(ROWS)],
            "seen": moments.astype(str),
            "x": rng.normal(size=ROWS).astype(str),
            "n": rng.integers(99, size=ROWS).astype(str),
            "class": rng.choice(["yes", "no"], ROWS),
        }
    )


def test_names_and_timestamps_with_late_gaps(read, long):
    long.loc[LATE, ["who", "seen"]] = "null"
    data = read(long.to_csv(index=False))
    assert data.dropped == {"who": "identifier", "seen": "dates"}
    assert data.identifier.tolist() == long["who"].tolist()
    assert data.aside["who"].dtype != "category"
    assert data.aside.isna().sum().tolist() == [1, 1]
    assert data.aside["seen"].dropna().astype(str).tolist() == long["seen"].drop(LATE).tolist()


def test_values_that_each_come_twice_are_a_feature(read, long):
    long["who"] = [f"P{i % (ROWS // 2)}" for i in range(ROWS)]
    assert len(read(long.to_csv(index=False)).X["who"].cat.categories) == ROWS // 2


def test_late_word_among_timestamps(read, long):
    long.loc[LATE, "seen"] = "soon"
    with pytest.raises(DataError, match=f"Row {LATE + 2} of 'seen' holds 'soon'"):
        read(long.to_csv(index=False), time="seen")


@pytest.mark.parametrize(("cell", "expected"), [("1,234", 1.234), ("1.234", 1234), ("NA", np.nan)])
def test_decimal_commas(cell, expected, read, long):
    numbers = long["x"].to_numpy(float, copy=True)
    long["x"] = long["x"].str.replace(".", ",").mask(long["x"].str.contains("e"), "0,5")
    numbers[long["x"] == "0,5"] = 0.5
    long.loc[LATE, "x"], numbers[LATE] = cell, expected
    data = read(long.to_csv(index=False, sep=";"))
    np.testing.assert_array_equal(data.X["x"], numbers)
    assert data.schema.columns[0].decimal == ","


@pytest.mark.parametrize("cell", ["007", " 007"])
def test_late_leading_zero(cell, read, long):
    long.loc[LATE, "n"] = cell
    assert read(long.to_csv(index=False)).X["n"][LATE] == "007"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_late_accent(encoding, read, long):
    long.loc[LATE, "class"] = "s\xed"
    assert read(long.to_csv(index=False).encode(encoding)).y[LATE] == "s\xed"


def test_last_character_cut_short(read, long):
    content = long.to_csv(index=False) + "\xe9\xe9"
    with pytest.raises(DataError, match="not utf-8"):
        read(content.encode()[:-1])
