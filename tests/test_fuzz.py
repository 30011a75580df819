"""Damaged and odd input gives a result or a clear error. PYMOO_FS_FUZZ multiplies the trials."""

import json
import os
import random
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pymoo_fs import FeatureSelectionProblem, ParetoFeatureSelector, load_selection
from pymoo_fs.data import DataError, read_rows, read_table
from pymoo_fs.messages import ParameterError
from pymoo_fs.study import load_study, paper_table, run_study

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

STORED = Path(__file__).parent / "storage"
ROWS = [
    (f"P{i}", i * 0.37 % 1, i % 7, "ab"[i % 3 > 0], f"2026-01-{i + 1:02}", i % 2) for i in range(14)
]
TEXTS = {
    "t.csv": "id,x,n,kind,date,class\n"
    + "".join("{},{:.2f},{},{},{},{}\n".format(*r) for r in ROWS),
    "t.txt": "".join("{1:.2f};{2};{3};{5}\n".format(*r).replace(".", ",") for r in ROWS),
    "t.arff": "@relation r\n@attribute x real\n@attribute kind {a,b}\n@attribute c {0,1}\n@data\n"
    + "".join("{1:.2f},{3},{5}\n".format(*r) for r in ROWS),
    "t.svm": "".join("{5} 1:{1:.2f} 3:{2}\n".format(*r) for r in ROWS),
}
PIECES = [
    *("", " ", "\n", "\n\n", "\r", ",", ";", "\t", '"', "'", "\\", "\0", "?", "NA", "-", "#REF!"),
    *("1e999", "-1e308", "1e-320", "inf", "nan", "1,234", "5%", "$-", "007", "9" * 25, "²", "٣"),
    *(
        "Total",
        "class",
        "sep=;\n",
        "13/13/2026",
        "25:61",
        "{",
        "}",
        "0:1",
        "99999999:1",
        "é",
        "\ufeff",
    ),
]
VALUES = [None, True, -1, 0, 2**70, 0.5, float("nan"), float("inf"), "", "x", [], [[]], [0], {}]
EXTREMES = [0, 1, 5e-324, 1e-160, 1e-30, 1e19, 1e39, 1e160, np.finfo(float).max, np.nan]


def trials(count):
    return (random.Random(seed) for seed in range(count * int(os.environ.get("PYMOO_FS_FUZZ", 1))))


def damaged_text(text, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        start, piece = rng.randrange(len(text) + 1), rng.choice(PIECES)
        if rng.random() < 0.25:
            text = text.replace(text[start : start + rng.choice([1, 2])] or ",", piece)
        else:
            text = text[:start] + piece + text[start + rng.choice([0, 1, 4, 30, 400]) :]
    return text


def damaged_json(value, rng):
    """A copy in which one part is gone or has another value."""
    if not (value and isinstance(value, dict | list)) or rng.random() < 0.1:
        return rng.choice(VALUES)
    value, key = (
        value.copy(),
        rng.choice(list(value) if isinstance(value, dict) else range(len(value))),
    )
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = damaged_json(value[key], rng)
    return value


def damaged_array(array, rng):
    changed = array.copy()
    if array.size:
        changed.flat[rng.randrange(array.size)] = np.array(rng.choice([-1, 0, 10**6])).astype(
            array.dtype
        )
    others = [array.T, array.ravel(), array[None], array.ravel()[:-1], np.zeros(0), array * np.nan]
    return rng.choice([changed, changed, array.astype(str), array.astype(np.int8), *others])


@pytest.mark.parametrize("name", TEXTS)
def test_tables(name, tmp_path):
    (path := tmp_path / name).write_text(TEXTS[name])
    schema, read = read_table(path, target="last").schema, 0
    for rng in trials(40):
        path.write_text(damaged_text(TEXTS[name], rng), "utf-8")
        with suppress(DataError):
            data = read_table(path, target="last", transpose=rng.random() < 0.05)
            assert len(data.X) == len(data.y) == data.y.count()
            assert not np.isinf(data.X.select_dtypes("number").to_numpy(float)).any()
            read += 1
        with suppress(DataError):
            assert list(read_rows(path, schema).X) == schema.names
    assert read


@pytest.mark.parametrize("model", ["knn", "weighted-knn", "linear", "naive-bayes"])
def test_extreme_numbers(model):
    for rng in trials(12):
        draws = np.random.default_rng(rng.randrange(1000))
        X = draws.choice(rng.sample(EXTREMES, 3), (30, 3)) * draws.choice([-1, 1, 0.5], (30, 3))
        scale = rng.choice([None, "minmax", "standard", "robust-minmax", "robust-standard"])
        with np.errstate(all="ignore"), suppress(ParameterError):
            problem = FeatureSelectionProblem(X, np.arange(30) % 2, estimator=model, scale=scale)
            assert 0 <= problem.evaluate(np.ones(3, bool))[0] <= problem.scorer.metric.worst


@pytest.mark.parametrize("saved", sorted(STORED.glob("models/*.npz")), ids=lambda path: path.stem)
def test_saved_selections(saved, tmp_path):
    with np.load(saved) as file:
        whole, path = dict(file), tmp_path / "model.npz"
    rows = pd.DataFrame(np.nan, range(3), load_selection(saved).schema.names)
    for rng in trials(15):
        arrays, name = whole.copy(), rng.choice([*whole, *["header"] * len(whole)])
        with np.errstate(all="ignore"):
            if name == "header":
                header = damaged_json(json.loads(whole[name].tobytes()), rng)
                arrays[name] = np.frombuffer(json.dumps(header).encode(), np.uint8)
            else:
                arrays[name] = damaged_array(whole[name], rng)
            np.savez(path, **arrays)
            with suppress(DataError):
                selection = load_selection(path)
                assert len(selection.predict(rows)) == 3
                assert repr(selection)


def test_results(tmp_path):
    whole, path = (
        json.loads((STORED / "released/result.json").read_text()),
        tmp_path / "result.json",
    )
    for rng in trials(100):
        path.write_text(json.dumps(damaged_json(whole, rng)))
        with suppress(DataError):
            selection = load_selection(path)
            assert repr(selection)
            assert json.loads(selection.to_json())


def test_stores(tmp_path):
    def study(out):
        return run_study("iris", "random,ibbo", runs=2, evals=20, out=out, report=False)

    study(tmp_path / "whole")
    for rng in trials(10):
        folder = Path(shutil.copytree(tmp_path / "whole", tmp_path / "damaged", dirs_exist_ok=True))
        path = rng.choice(sorted(folder.rglob("*.json")))
        path.write_text(json.dumps(damaged_json(json.loads(path.read_text()), rng)))
        with np.errstate(all="ignore"):
            try:
                assert paper_table(load_study(folder)).to_markdown()
            except ValueError as error:
                assert "run the study again" in str(error)
            assert len(study(folder).runs) == 4


def test_checkpoints(tmp_path):
    X, path = np.random.default_rng(0).random((40, 9)), tmp_path / "scores.jsonl"
    selector = ParetoFeatureSelector("knn", n_evals=30, checkpoint=path)
    selector.fit(X, X[:, 0] > 0.5)
    header, *whole = path.read_text().splitlines()
    for rng in trials(25):
        lines, at = whole.copy(), rng.randrange(len(whole))
        lines[at] = json.dumps(damaged_json(json.loads(lines[at]), rng))
        path.write_text(header + "\n" + damaged_text("\n".join(lines), rng), "utf-8")
        assert 0 <= selector.fit(X, X[:, 0] > 0.5).search_error_ <= 1
