"""CPU time of `read_table` and `read_rows` on large CSV files, against `pandas.read_csv`.

python benchmarks/reading.py [--scale 0.1]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from pymoo_fs.data import read_rows, read_table

# Rows, numeric columns, text columns, and whether each row has an identifier.
TABLES = [
    (1_000_000, 10, 0, False),
    (1_000_000, 50, 0, False),
    (1_000_000, 7, 3, False),
    (1_000_000, 7, 3, True),
    (100, 60_000, 0, False),
    (50, 0, 60_000, False),
]
SELECTED = 5
REPEATS = 2


def write_table(path: Path, rows: int, numeric: int, text: int, named: bool) -> None:
    """Write normal draws with four decimals, words of four kinds, and a text label."""
    rng = np.random.default_rng(0)
    columns: dict[str, np.ndarray] = {}
    if named:
        columns["id"] = np.char.add("P", rng.permutation(rows).astype(str))
    columns |= {f"x{j}": rng.normal(size=rows).round(4) for j in range(numeric)}
    columns |= {f"t{j}": rng.choice(["north", "south", "east", "west"], rows) for j in range(text)}
    columns["class"] = rng.choice(["yes", "no"], rows)
    pyarrow.csv.write_csv(pa.table(columns), path, pyarrow.csv.WriteOptions(quoting_style="none"))


def seconds(read: Callable[[], object]) -> float:
    """Return the least CPU time of a few runs."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        read()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="shrink each table's long side")
    scale = parser.parse_args().scale
    print(
        "| Rows | Columns | Size | `read_csv` | `read_table` | `read_rows` |\n" + "|---" * 6 + "|"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for *shape, named in TABLES:
            rows, numeric, text = (int(n * scale) if n > 1000 else n for n in shape)
            write_table(path, rows, numeric, text, named)
            schema = read_table(path).schema
            assert schema is not None
            selected = schema.only(schema.names[:SELECTED])
            pandas = seconds(partial(pd.read_csv, path))
            ours = seconds(partial(read_table, path)), seconds(partial(read_rows, path, selected))
            kinds = {"numeric": numeric, "text": text, "identifier": int(named)}
            cells = [
                f"{rows:,}",
                ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count),
                f"{path.stat().st_size / 1e6:.0f} MB",
                f"{pandas:.2f} s",
                *(f"{taken:.2f} s ({taken / pandas:.1f}x)" for taken in ours),
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
