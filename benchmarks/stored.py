"""What the quality benchmarks share: the data sets, and results that outlive an interruption."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from pymoo_fs.data import dataset_info, dataset_names, load_dataset


def local_sets(min_features=1):
    """The named sets in the folder that PYMOO_FS_DATA names."""
    infos = map(dataset_info, sorted(dataset_names()))
    names = [info.name for info in infos if info.source == "file" and info.features >= min_features]
    if not names:
        raise SystemExit("Set PYMOO_FS_DATA to the folder of the papers' data sets.")
    return names


@cache
def arrays(name):
    data = load_dataset(name)
    groups = None if data.groups is None else np.asarray(data.groups)
    return data.X.to_numpy(float), data.y.to_numpy(), groups


def stored(folder, key, compute):
    """`compute()`, kept as JSON. Delete the folder after changing the code that is measured."""
    path = Path(folder, "-".join(map(str, key)) + ".json")
    if not path.exists():
        text = json.dumps(compute())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return json.loads(path.read_text())
