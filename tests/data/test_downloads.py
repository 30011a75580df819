"""Pinned downloads, from a local server that holds made-up files in the published layouts."""

import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest

from pymoo_fs.data import UnavailableError, dataset_info, dataset_names, load_dataset
from pymoo_fs.data.downloads import pinned


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serves texts as a set's files, pins their checksums, and returns their paths."""
    (served := tmp_path / "served").mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setenv("PYMOO_FS_MIRROR", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("PYMOO_FS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("PYMOO_FS_DATA", raising=False)
    monkeypatch.delenv("PYMOO_FS_OFFLINE")

    def put(name, *texts):
        paths = []
        for file, text in zip(pinned()[name]["files"], texts, strict=True):
            monkeypatch.setitem(file, "sha256", hashlib.sha256(text.encode()).hexdigest())
            paths.append(served / unquote(file["url"].rpartition("/")[2]))
            paths[-1].write_bytes(text.encode())
        return paths

    yield put
    server.shutdown()
    server.server_close()


def made_up(name):
    info = dataset_info(name)
    X = pd.DataFrame(np.random.default_rng(0).integers(3, size=(info.rows, info.features)))
    return X.add_prefix("v"), pd.Series(np.arange(info.rows) % info.classes + 1, name="class")


def bare(X, y, **options):
    return X.join(y).to_csv(header=False, index=False, **options)


def test_only_the_stand_in_has_no_source(publish):
    lacking = [name for name in dataset_names() if dataset_info(name).source == "unavailable"]
    assert lacking == ["parkinsons_speech_subject_means"]


def test_a_file_is_fetched_once_and_then_read_offline(publish, monkeypatch):
    X, y = made_up("meter_a")
    (path,) = publish("meter_a", bare(X, y, sep="\t") + "\t\t\n\n")
    data = load_dataset("meter_a")
    assert (data.X.to_numpy() == X).all(axis=None) and data.y.equals(y)
    path.unlink()
    monkeypatch.setenv("PYMOO_FS_OFFLINE", "1")
    assert load_dataset("meter_a").X.equals(data.X)


def test_a_missing_vote_is_no_class(publish):
    X, y = made_up("vote")
    publish("vote", bare(X, y))
    data = load_dataset("vote")
    assert (data.X.isna().to_numpy() == (X == 2)).all(axis=None) and data.y.equals(y)


def test_two_parts_with_worded_labels(publish):
    X, y = made_up("land_cover")
    table = pd.concat([y.map("kind {}".format), X], axis=1)
    padded = table[168:].assign(**{"class": table["class"] + " "})
    publish("land_cover", table[:168].to_csv(index=False), padded.to_csv(index=False))
    data = load_dataset("land_cover")
    assert data.X.equals(X.astype(float)) and data.y.equals(y - 1)


def test_subjects_in_a_file_that_repeats_itself(publish):
    X, y = made_up("parkinsons_replicated")
    table = X.assign(ID=X.index // 3, Recording=X.index % 3, Status=y)
    publish("parkinsons_replicated", pd.concat([table, table]).to_csv(index=False))
    data = load_dataset("parkinsons_replicated")
    assert data.X.equals(X.astype(float)) and data.groups.tolist() == table.ID.tolist()


def test_an_altered_file_is_refused_and_the_advice_works(publish, tmp_path, monkeypatch):
    text = bare(*made_up("exactly2"))
    (path,) = publish("exactly2", text)
    path.write_text(text.replace("0", "1", 1))
    with pytest.raises(UnavailableError, match=r"SHA256.* Save https:.*/Exactly2\.csv in .*cache"):
        load_dataset("exactly2")
    path.write_text(text)
    monkeypatch.setenv("PYMOO_FS_OFFLINE", "1")
    with pytest.raises(UnavailableError, match="PYMOO_FS_OFFLINE is set"):
        load_dataset("exactly2")
    path.rename(tmp_path / "cache/exactly2/Exactly2.csv")
    assert len(load_dataset("exactly2").y) == 1000


def test_the_generator_is_the_last_resort(publish):
    assert load_dataset("exactly").name == "exactly_regenerated"
    publish("exactly", bare(*made_up("exactly")))
    assert load_dataset("exactly").name == "exactly"
