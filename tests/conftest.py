import os
from pathlib import Path

import matplotlib
import pandas as pd
import pytest

matplotlib.use("Agg")
os.environ["PYMOO_FS_OFFLINE"] = "1"


@pytest.fixture(scope="session")
def data_folder():
    """The folder of the papers' data sets; a test that asks for it skips without one."""
    folder = Path(os.environ.get("PYMOO_FS_DATA", ""))
    if not (folder / "sonar.csv.gz").is_file():
        pytest.skip("PYMOO_FS_DATA does not name the folder of the papers' data sets")
    return folder


@pytest.fixture(scope="session")
def paper_data(data_folder):
    def load(name):
        table = pd.read_csv(data_folder / f"{name}.csv.gz")
        return table.drop(columns=["class", "subject"], errors="ignore"), table["class"]

    return load
