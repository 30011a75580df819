import json

import pytest

from pymoo_fs.data import DataError, Schema

STORED = {
    "columns": [
        {"name": "dose", "kind": "number", "decimal": ",", "range": [0.5, 2.0]},
        {"name": "ward", "kind": "category", "levels": ["east", "west"]},
        {"name": "class", "kind": "integer", "decimal": ",", "range": [0.0, 1.0]},
        {"name": "home", "kind": "text"},
        {"name": "seen", "kind": "date", "day_first": True},
    ],
    "missing": ["-9"],
    "identifier": "id",
}


@pytest.fixture
def schema(read):
    rows = ["id;dose;ward;home;seen;class", "p7;0,5;west;h1;13.1.24;0", "p8;2;east;h2;1.2.24;1"]
    content = "\n".join([*rows, "p9;inf;east;h2;2.2.24;1"])
    return read(content, groups="home", time="seen", missing="-9").schema


def test_stored_form_is_fixed(schema):
    assert json.loads(json.dumps(schema.to_dict(), allow_nan=False)) == STORED
    assert Schema.from_dict(STORED) == schema


def test_only_keeps_nothing_of_other_columns(schema):
    assert schema.only(["dose"]).to_dict() == STORED | {"columns": STORED["columns"][:1]}
    with pytest.raises(DataError, match="no column 'id'"):
        schema.only(["id"])


@pytest.mark.parametrize(
    "stored",
    [
        None,
        {},
        STORED | {"future": 1},
        STORED | {"columns": STORED["columns"] * 2},
        STORED | {"width": 2, "positions": {"dose": 3}},
        {"columns": ["dose"]},
        {"columns": [{"name": "a"}]},
        {"columns": [{"name": "a", "kind": "colour"}]},
        {"columns": [{"name": "a", "kind": "number", "range": [2, 1]}]},
        {"columns": [{"name": "a", "kind": "number", "range": [1, float("inf")]}]},
        {"columns": [{"name": "a", "kind": "category", "levels": ["x", "x"]}]},
        {"columns": [{"name": "a", "kind": "category", "levels": [["x"]]}]},
    ],
)
def test_damage_is_refused(stored):
    with pytest.raises(DataError, match="damaged"):
        Schema.from_dict(stored)
