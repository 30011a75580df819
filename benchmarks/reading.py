"""CPU time of `read_table` and `read_rows` on large CSV files, against `pandas.read_csv`.

python benchmarks/reading.py [--scale 0.1]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pymoo_fs.data import read_rows, read_table


class Table(NamedTuple):
    """The shape of a file. It may start with an "identifier", a "date" or a "timestamp"."""

    rows: int
    numeric: int
    text: int
    first: str = ""
    decimal: str = "."

    @property
    def separator(self) -> str:
        return ";" if self.decimal == "," else ","

    def scaled(self, scale: float) -> "Table":
        rows, numeric, text = (int(n * scale) if n > 1000 else n for n in self[:3])
        return self._replace(rows=rows, numeric=numeric, text=text)

    def columns(self) -> str:
        numeric = "numeric" if self.decimal == "." else "with decimal commas"
        kinds = {numeric: self.numeric, "text": self.text, self.first: int(bool(self.first))}
        return ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)


TABLES = [
    Table(1_000_000, 10, 0),
    Table(1_000_000, 50, 0),
    Table(1_000_000, 7, 3),
    Table(1_000_000, 7, 3, "identifier"),
    Table(1_000_000, 7, 3, "date"),
    Table(1_000_000, 7, 3, "timestamp"),
    Table(1_000_000, 10, 0, decimal=","),
    Table(100, 60_000, 0),
    Table(50, 0, 60_000),
]
DATE_UNITS = {"date": "datetime64[D]", "timestamp": "datetime64[s]"}
SELECTED = 5
REPEATS = 3


def write_table(path: Path, table: Table) -> None:
    """Write normal draws with four decimals, words of four kinds, and a text label."""
    rng, rows = np.random.default_rng(0), table.rows
    columns = {}
    if table.first == "identifier":
        columns[table.first] = np.char.add("P", rng.permutation(rows).astype(str))
    elif table.first:
        moments = np.datetime64("2015-01-01T00:00:00") + rng.integers(300_000_000, size=rows)
        columns[table.first] = moments.astype(DATE_UNITS[table.first])
    for j in range(table.numeric):
        numbers = pa.array(rng.normal(size=rows).round(4)).cast(pa.string())
        columns[f"x{j}"] = pc.replace_substring(numbers, ".", table.decimal)
    for j in range(table.text):
        columns[f"t{j}"] = rng.choice(["north", "south", "east", "west"], rows)
    columns["class"] = rng.choice(["yes", "no"], rows)
    options = pyarrow.csv.WriteOptions(delimiter=table.separator, quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns), path, options)


def seconds(read: Callable[[], object]) -> float:
    """Return the least CPU time of a few runs."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        read()
        times.append(time.process_time() - start)
    return min(times)


def measure(path: Path, table: Table) -> list[str]:
    """Return the cells of one row of the results."""
    schema = read_table(path).schema
    assert schema is not None
    selected = schema.only(schema.names[:SELECTED])
    read_csv = partial(pd.read_csv, path, sep=table.separator, decimal=table.decimal)
    pandas = seconds(read_csv)
    ours = seconds(partial(read_table, path)), seconds(partial(read_rows, path, selected))
    dated = table.first in DATE_UNITS
    return [
        f"{table.rows:,}",
        table.columns(),
        f"{path.stat().st_size / 1e6:.0f} MB",
        f"{pandas:.2f} s",
        f"{seconds(partial(read_csv, parse_dates=[table.first])):.2f} s" if dated else "",
        *(f"{taken:.2f} s ({taken / pandas:.1f}x)" for taken in ours),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="shrink each table's long side")
    scale = parser.parse_args().scale
    print("| Rows | Columns | Size | `read_csv` | `parse_dates` | `read_table` | `read_rows` |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for table in (table.scaled(scale) for table in TABLES):
            write_table(path, table)
            print(f"| {' | '.join(measure(path, table))} |", flush=True)


if __name__ == "__main__":
    main()
