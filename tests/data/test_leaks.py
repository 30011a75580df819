import numpy as np
import pandas as pd
import pytest

from pymoo_fs.data import leaking_columns

NOISE = np.random.default_rng(0).normal(size=(3, 120))


@pytest.mark.parametrize("classes", [2, 3])
def test_being_filled_gives_away_a_class(classes):
    y = pd.Series(np.arange(120) % classes)
    X = pd.DataFrame(
        {
            "filled": np.where(y == 1, NOISE[0], np.nan),
            "emptied": pd.Categorical(np.where(y == 1, None, NOISE[1].round(1).astype(str))),
            "patchy": np.where(NOISE[2] + (y == 1) > 0.5, NOISE[0], np.nan),
            "good": NOISE[1] + 3 * y,
        }
    )
    assert leaking_columns(X, y) == ["filled", "emptied"]


def test_luck_among_many_columns_is_no_leak():
    cells = np.random.default_rng(0).choice(["A", "B"], (12, 9000))
    assert leaking_columns(pd.DataFrame(cells, dtype=object), pd.Series([0, 1] * 6)) == []
