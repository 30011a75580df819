import numpy as np
import pandas as pd
import pytest

from pymoo_fs.data import DataError

DAYS = pd.date_range("2023-12-20", periods=40)[np.random.default_rng(0).permutation(40)]
UNCLEAR = ["03/04/2024", "01/02/2024", "05/01/2024", "02/03/2024"] * 10


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%m/%d/%y", "%Y%m%d", "%d-%b-%y", "%a, %B %d, %Y"],
)
def test_spellings(form, read_with):
    columns = {"date": DAYS.strftime(form)}
    assert read_with(columns).aside["date"].tolist() == DAYS.tolist()
    data = read_with(columns, time="date")
    assert data.time.tolist() == DAYS.tolist()
    assert (data.aside, data.dropped) == (None, {})


@pytest.mark.parametrize(("origin", "unit"), [("1899-12-30", "D"), ("1970", "s"), ("1970", "ms")])
def test_dates_as_counts(origin, unit, read_with):
    counts = (DAYS - pd.Timestamp(origin)) // pd.Timedelta(1, unit)
    assert read_with({"date": counts}).aside["date"].tolist() == DAYS.tolist()


def test_zones_gaps_and_times(read_with):
    cells = ["2024-01-05T10:00+02:00", "", "1/25/2024 3:30 PM", "NA"] * 10
    expected = pd.to_datetime(["2024-01-05 08:00", None, "2024-01-25 15:30", None] * 10)
    assert read_with({"seen": cells}).aside["seen"].tolist() == expected.tolist()
    with pytest.raises(DataError, match="Row 3 has no value in the --time"):
        read_with({"seen": cells}, time="seen")


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
def test_order_of_the_file_shows_the_day(form, read_with):
    days = pd.to_datetime([f"2024-{month}-{day}" for month in range(1, 5) for day in range(1, 11)])
    assert read_with({"seen": days.strftime(form)}).aside["seen"].tolist() == days.tolist()


@pytest.mark.parametrize("cells", [UNCLEAR, ["13/01/2024", "01/13/2024"] * 20])
def test_day_and_month_are_not_guessed(cells, read_with):
    data = read_with({"seen": cells})
    assert data.aside is None
    assert "day/month or month/day" in data.notices[0]
    with pytest.raises(DataError, match="day/month or month/day"):
        read_with({"seen": cells}, time="seen")


def test_time_of_day_is_no_date(read_with):
    columns = {"seen": ["10:30", "11:45"] * 20}
    assert (read_with(columns).aside, read_with(columns).notices) == (None, [])
    with pytest.raises(DataError, match="'10:30', which is not a date"):
        read_with(columns, time="seen")


@pytest.mark.parametrize("start", [2001, 1_700_000_000])
def test_numbers_as_time(start, read_with):
    time = read_with({"t": start + np.arange(40)}, time="t").time
    assert (time.dtype, time[39]) == (float, start + 39)
