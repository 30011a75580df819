"""Long files of new rows, read a piece at a time."""

import gzip

import numpy as np
import pandas as pd
import pytest

from pymoo_fs.data import DataError, files, new_rows, pieces, read_rows, read_table
from pymoo_fs.storage.files import csv_bytes

rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "id": [f"P{i}" for i in range(900)],
        "a": np.where(rng.random(900) < 0.1, np.nan, rng.normal(size=900).round(3)),
        "note": rng.choice(["x", "y, z"], 900),
        "site": rng.choice(["north", "süd"], 900),
        "class": rng.integers(2, size=900),
    }
)
SCHEMA = read_table(TABLE).schema.only(["site", "a"])
TEXT = TABLE.to_csv(index=False)
LINES = TEXT.splitlines(keepends=True)
REGULAR = {
    "plain.csv": TEXT.encode(),
    "no last line break.csv": TEXT.strip().encode(),
    "excel.csv": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "european.csv": TABLE.to_csv(index=False, sep=";", decimal=",").encode("cp1252"),
    "title.csv": f"Patients of 2026\n\n{TEXT}".encode(),
    "line breaks.csv": "".join([*LINES[:70], "".join(LINES[70:]).replace("y, ", "y,\n")]).encode(),
    "packed.csv.gz": gzip.compress(TEXT.encode()),
    "columns.parquet": TABLE.to_parquet(),
}
IRREGULAR = {
    "footer.csv": f"{TEXT}Source: the registry\n".encode(),
    "empty rows.csv": "".join([*LINES[:500], ",,,,\n", *LINES[500:]]).encode(),
    "gap at the end of the top.csv": "".join([*LINES[:59], "\n", *LINES[59:]]).encode(),
    "unicode.txt": TEXT.encode("utf-16"),
}


def read_both_ways(path, monkeypatch):
    """The rows read whole, those read with small pieces, and whether the pieces were given up."""
    whole, gave_up = read_rows(path, SCHEMA), []
    for module in (files, pieces):
        monkeypatch.setattr(module, "PIECE_BYTES", 3000)
    monkeypatch.setattr(
        new_rows, "read_source", lambda *a: gave_up.append(1) or files.read_source(*a)
    )
    return whole, read_rows(path, SCHEMA), bool(gave_up)


@pytest.mark.parametrize("name", [*REGULAR, *IRREGULAR])
def test_pieces_add_up_to_the_whole(name, tmp_path, monkeypatch):
    (path := tmp_path / name).write_bytes((REGULAR | IRREGULAR)[name])
    whole, joined, gave_up = read_both_ways(path, monkeypatch)
    assert gave_up == (name in IRREGULAR)
    pd.testing.assert_frame_equal(joined.X, whole.X)
    assert joined.identifier.tolist() == TABLE["id"].tolist()
    assert joined.notices == whole.notices


def test_rows_keep_their_numbers_in_the_file(tmp_path, monkeypatch):
    (path := tmp_path / "t.csv").write_text(
        "".join([*LINES[:700], "Q,,x,,1\n", *LINES[700:]]), "utf-8"
    )
    _, joined, gave_up = read_both_ways(path, monkeypatch)
    assert not gave_up
    assert joined.notices[-1].endswith("from row 701.")
    path.write_text("".join([*LINES[:700], "Q,1\n", *LINES[700:]]), "utf-8")
    with pytest.raises(DataError, match="Row 701 has 2 cell"):
        read_rows(path, SCHEMA)


@pytest.mark.parametrize("word", ["yes", " =1+1", 'a, "b"', "süd"])
def test_a_long_table_is_written_like_a_short_one(word):
    short = pd.DataFrame({"id": ["P1", None], "label": [word, "no"], "p": [1 / 3, np.nan]})
    short["flag"] = [True, False]
    header, body = csv_bytes(short).split(b"\r\n", 1)
    assert csv_bytes(pd.concat([short] * 11_000)) == header + b"\r\n" + body * 11_000
