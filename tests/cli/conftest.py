import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from pymoo_fs.cli import app


@pytest.fixture
def command():
    def invoke(*words):
        return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)

    return invoke


@pytest.fixture
def table():
    """The class follows from `a` and `b` together; `noise` and `site` say nothing."""
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 90)).round(3)
    a, b = (np.round(x + 0.25 * np.sign(a + b - 0.4), 3) for x in (a, b))  # a gap between classes
    noise[:4] = np.nan
    columns = {"id": range(1, 91), "a": a, "noise": noise, "b": b}
    return pd.DataFrame(columns).assign(
        site=rng.choice(["north", "south", "west"], 90),
        outcome=np.where(a + b > 0.4, "ill", "well"),
    )


@pytest.fixture
def select(command, table, tmp_path):
    """Run a short `select` on `table`, or another frame, with its last column as the target."""

    def write_and_select(*options, frame=table):
        path = tmp_path / "table.csv"
        frame.to_csv(path, index=False)
        return command("select", path, "--target", "last", "--evals", 15, "--jobs", 1, *options)

    return write_and_select


@pytest.fixture
def result(select):
    """The same run's JSON, which must be strict."""

    def parse(*options, status=0, **frame):
        run = select("--json", *options, **frame)
        assert run.exit_code == status, run.stderr
        return json.loads(run.stdout, parse_constant=pytest.fail)

    return parse
