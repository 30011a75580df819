"""Predicting for a million rows of a file."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from timing import in_new_process

from pymoo_fs import select_features


def write_rows(path, rows, width):
    rng = np.random.default_rng(rows)
    table = pd.DataFrame(rng.normal(size=(rows, width)).round(5)).add_prefix("f")
    table.insert(0, "id", pd.Series(np.arange(rows)).map("P{}".format))
    table["site"] = rng.choice(["north", "south", "east"], rows)
    signal = table.f0 + table.f1 * table.f2 + (table.site == "east") + rng.normal(size=rows) / 2
    table["class"] = np.where(signal > 0, "yes", "no")
    plain = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(table), path, plain)


def predict(_):
    """Over `read_csv` and the bare model's `predict`. Target: at most 2, in bounded memory."""
    with tempfile.TemporaryDirectory() as folder:
        small, large, saved, out = (
            str(Path(folder, n)) for n in ("s.csv", "l.csv", "m.npz", "o.csv")
        )
        for width in (10, 50):
            write_rows(small, 2000, width), write_rows(large, 1_000_000, width)
            for model in ("linear", "boosting", "knn"):
                select_features(small, model=model, assess=False, save=saved)
                setup = SETUP.format(small=small, large=large, saved=saved, out=out, model=model)
                (peer, peer_peak), (python, _), (command, peak) = (
                    in_new_process(setup, work) for work in WORK
                )
                yield {
                    **{"Columns": width, "Model": model, "Peer, s": peer, "Peer, MB": peer_peak},
                    **{"In Python": python / peer, "Command": command / peer, "Command, MB": peak},
                }


SETUP = """
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from pymoo_fs import load_selection
from pymoo_fs.cli import app

large, saved, out = {large!r}, {saved!r}, {out!r}
selection, known = load_selection(saved), pd.read_csv({small!r})
selection.predict({small!r})
numbers = lambda table: pd.get_dummies(table[selection.selected]).to_numpy(float)
kinds = dict(linear=LogisticRegression, boosting=HistGradientBoostingClassifier)
bare = kinds.get({model!r}, KNeighborsClassifier)().fit(numbers(known), known["class"])
"""
WORK = (
    "bare.predict(numbers(pd.read_csv(large)))",
    "load_selection(saved).predict(large)",
    "app(['predict', saved, large, '--out', out], standalone_mode=False)",
)
SECTIONS = [predict]
