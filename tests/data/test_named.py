import gzip
import hashlib
import io
import json
from email.message import Message
from urllib.response import addinfourl

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import _openml

from pymoo_fs.data import DataError, UnavailableError, dataset_info, dataset_names, load_dataset


@pytest.fixture
def no_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("PYMOO_FS_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("PYMOO_FS_DATA", raising=False)


@pytest.fixture
def openml(no_folder, monkeypatch, tmp_path):
    """Answer scikit-learn's requests with a table, in place of the service."""
    monkeypatch.delenv("PYMOO_FS_OFFLINE")
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))

    def serve(name, table, target="class"):
        nominal = {
            column: values.cat.categories
            for column, values in table.items()
            if values.dtype == "category"
        }
        kinds = {column: "{" + ",".join(levels) + "}" for column, levels in nominal.items()}
        head = "".join(f"@attribute {column} {kinds.get(column, 'real')}\n" for column in table)
        rows = table.to_csv(index=False, header=False, na_rep="?")
        arff = f"@relation r\n{head}@data\n{rows}".encode()
        number = dataset_info(name).openml_id
        features = [
            {
                "index": str(index),
                "name": column,
                "data_type": "nominal" if column in nominal else "numeric",
                "is_target": str(column == target).lower(),
                "is_ignore": "false",
                "is_row_identifier": "false",
                "number_of_missing_values": str(table[column].isna().sum()),
            }
            for index, column in enumerate(table)
        ]
        description = {
            "name": name,
            "version": "1",
            "status": "active",
            "format": "ARFF",
            "file_id": "0",
            "url": "https://openml.invalid/download/0",
            "description": "",
            "md5_checksum": hashlib.md5(arff).hexdigest(),
        }
        replies = {
            f"data/{number}": {"data_set_description": description},
            f"features/{number}": {"data_features": {"feature": features}},
            f"qualities/{number}": {"data_qualities": {"quality": []}},
        }

        def urlopen(request, *args, **kwargs):
            url = request.get_full_url()
            key = "/".join(url.split("/")[-2:])
            body = arff if key == "download/0" else json.dumps(replies[key]).encode()
            headers = Message()
            headers["Content-Encoding"] = "gzip"
            return addinfourl(io.BytesIO(gzip.compress(body, 1)), headers, url)

        monkeypatch.setattr(_openml, "urlopen", urlopen)

    return serve


def random_table(name):
    info = dataset_info(name)
    values = np.random.default_rng(0).integers(9, size=(info.rows, info.features))
    labels = pd.Categorical.from_codes(np.arange(info.rows) // 3 % 2, ["sick", "fit"])
    columns = {f"f{j + 1}": column for j, column in enumerate(values.T)}
    return pd.DataFrame(columns | {"class": labels})


def test_catalogue(no_folder):
    infos = [dataset_info(name) for name in dataset_names()]
    assert len(infos) == 48
    assert all(info.credit and info.papers for info in infos)
    info = dataset_info("Tic-Tac-Toe")
    assert (info.rows, info.features, info.classes, info.source) == (958, 9, 2, "openml")
    with pytest.raises(DataError, match="Did you mean 'sonar'"):
        dataset_info("sonnar")


def test_set_with_no_source_says_what_to_put_where(no_folder):
    with pytest.raises(UnavailableError, match=r"modeldata.*means\.csv\.gz .* PYMOO_FS_DATA"):
        load_dataset("parkinsons_speech_subject_means")


@pytest.mark.parametrize(("name", "counts"), [("exactly", [3]), ("m_of_n", [3, 4, 5, 6])])
def test_regenerated(name, counts, no_folder):
    data = load_dataset(name)
    assert data.name == f"{name}_regenerated"
    ones = data.X[["f1", "f3", "f5", "f7", "f9", "f11"]].sum(axis=1)
    assert data.y.tolist() == np.where(ones.isin(counts), 2, 1).tolist()
    assert data.X.equals(load_dataset(name).X)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("iris", {0: 50, 1: 50, 2: 50}),
        ("wine", {1: 59, 2: 71, 3: 48}),
        ("breast_ew", {0: 357, 1: 212}),
    ],
)
def test_bundled_sets_have_the_codes_of_the_files(name, sizes, no_folder):
    assert load_dataset(name).y.value_counts().to_dict() == sizes


def test_own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PYMOO_FS_DATA", str(tmp_path))
    path, table = tmp_path / "heart.csv.gz", random_table("heart").assign(f2=1)
    table.to_csv(path, index=False)
    assert load_dataset("heart").X.equals(table.drop(columns="class").astype(float))

    (tmp_path / "groups").mkdir()
    (tmp_path / "groups" / "heart.csv").write_text("subject\n1\n2\n")
    with pytest.raises(DataError, match="group for each row"):
        load_dataset("heart")
    (tmp_path / "groups" / "heart.csv").unlink()
    table[1:].to_csv(path, index=False)
    with pytest.raises(DataError, match=r"\(269, 13, 2\), not \(270, 13, 2\)"):
        load_dataset("heart")
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(DataError, match="cannot be read"):
        load_dataset("heart")


@pytest.mark.parametrize(
    ("name", "subjects"), [("clean1", 92), ("lsvt", 14), ("parkinsons_replicated", 80)]
)
def test_groups_from_files(name, subjects, data_folder):
    assert load_dataset(name).groups.nunique() == subjects


def test_openml_categories_are_coded_as_in_the_files(openml):
    table = random_table("heart")
    table["f1"] = pd.Categorical.from_codes([0, 1, -1] * 90, ["yes", "no"])
    table["f2"] = pd.Categorical(["3", "7"] * 135)
    openml("heart", table)
    data = load_dataset("heart")
    np.testing.assert_array_equal(data.X["f1"], [0, 1, np.nan] * 90)
    assert data.X["f2"].tolist() == [3, 7] * 135
    assert data.y.tolist() == (table["class"] == "sick").astype(int).tolist()


def test_openml_molecules_become_groups(openml):
    table = random_table("clean1")
    openml("clean1", table.assign(molecule_name=table.index // 6, conformation_name=table.index))
    data = load_dataset("clean1")
    assert list(data.X) == list(table)[:-1]
    assert data.groups.tolist() == (table.index // 6).tolist()


def test_openml_speakers_are_consecutive_rows(openml):
    table = random_table("parkinsons_speech")
    openml("parkinsons_speech", table.assign(**{"class": table["class"].cat.codes}))
    data = load_dataset("parkinsons_speech")
    assert data.groups.tolist() == np.repeat(np.arange(252), 3).tolist()
    assert data.y.dtype == np.int64


def test_openml_copy_without_subjects_says_so(openml):
    openml("lsvt", random_table("lsvt"))
    assert "which subject" in load_dataset("lsvt").notices[0]


def test_openml_target_that_is_not_the_default(openml):
    table = random_table("liver_disorders").rename(columns={"class": "selector"})
    openml("liver_disorders", table, target="f6")
    assert "f6" in load_dataset("liver_disorders").X


def test_openml_failure_names_the_alternative(openml):
    openml("heart", random_table("heart"))
    with pytest.raises(UnavailableError, match=r"supply sonar .*org/d/40\. Put sonar\.csv\.gz"):
        load_dataset("sonar")


def test_openml_copy_of_another_shape_cannot_be_had(openml):
    openml("heart", random_table("heart")[1:])
    with pytest.raises(UnavailableError, match=r"\(269, 13, 2\), not .* Put heart"):
        load_dataset("heart")
