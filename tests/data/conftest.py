import numpy as np
import pandas as pd
import pytest

from pymoo_fs.data import read_table


@pytest.fixture
def read(tmp_path):
    """Write text or bytes to a file and read it."""

    def write_and_read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return write_and_read


@pytest.fixture
def frame():
    """Forty rows with nothing to leave out or to point out."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "größe": rng.normal(1.7, 0.1, 40).round(3),
            "income": rng.normal(3000, 1500, 40).round(2),
            "visits": rng.integers(0, 9, 40).astype(float),
            "city": rng.choice(["Zürich", "São Paulo", "New York, NY"], 40),
            "class": rng.choice(["yes", "no"], 40),
        }
    )
    table.loc[[3, 9], "visits"] = np.nan
    return table


@pytest.fixture
def read_with(read, frame):
    """Read `frame` with further columns, or with some replaced."""

    def extend_and_read(columns, **options):
        return read(frame.assign(**columns).to_csv(index=False), **options)

    return extend_and_read


@pytest.fixture
def assert_same(frame):
    def check(data):
        expected = frame.drop(columns="class").astype({"city": "category"})
        pd.testing.assert_frame_equal(data.X, expected, check_categorical=False)
        assert data.y.name == "class"
        assert data.y.tolist() == frame["class"].tolist()

    return check
