import numpy as np
import pandas as pd
import pytest

from pymoo_fs.data import DataError, read_rows, read_table

SAMPLES = [f"m{i}" for i in range(12)]
GENES = pd.DataFrame(
    np.random.default_rng(0).normal(size=(12, 3)).round(2), SAMPLES, ["TP53", "7157", "MYC"]
)
LABELS = pd.DataFrame({"mouse": SAMPLES, "tumour": [*"aaabbbaaabbb"]})
ACROSS = GENES.T.to_csv(index_label="gene")


def assert_matched(data):
    pd.testing.assert_frame_equal(data.X, GENES.reset_index(drop=True))
    assert data.y.tolist() == LABELS["tumour"].tolist()
    assert data.identifier.tolist() == SAMPLES


def test_samples_in_columns_are_pointed_out(read):
    with pytest.raises(DataError, match=r"--transpose, with --labels FILE"):
        read(ACROSS)


def test_samples_are_matched_by_name(read, tmp_path):
    LABELS[::-1].to_csv(path := tmp_path / "labels.csv", index=False)
    assert_matched(read(ACROSS, transpose=True, labels=path))
    assert_matched(read(GENES.T.to_csv(index_label=False), transpose=True, labels=path))
    assert_matched(read(GENES.to_csv(), labels=path))
    assert_matched(read_table(GENES.T, transpose=True, labels=LABELS[::-1].set_index("mouse")))


def test_labels_in_a_row_of_the_file(read):
    assert_matched(read(ACROSS + "class," + ",".join(LABELS["tumour"]), transpose=True))


def test_labels_give_other_roles_and_no_features(read):
    labels = LABELS.assign(cage=np.arange(12) // 3, mass=2.5, ill=[True, False] * 6)[::-1]
    with pytest.raises(DataError, match="Which column of --labels"):
        read(ACROSS, transpose=True, labels=labels)
    data = read(ACROSS, transpose=True, labels=labels, target="tumour", groups="cage")
    assert_matched(data)
    assert data.groups.tolist() == [str(i // 3) for i in range(12)]
    assert read(ACROSS, transpose=True, labels=labels[1:], target="ill").y.dtype == bool


def test_unmatched_and_repeated_names(read):
    data = read(ACROSS, transpose=True, labels=LABELS.replace("m3", "x3"))
    assert data.notices[:2] == [
        "1 sample(s) are not in --labels: 'm3'.",
        "1 name(s) in --labels match no sample: 'x3'.",
    ]
    assert (len(data.y), data.unlabelled_rows) == (11, 1)
    with pytest.raises(DataError, match="more than one row for 'm2'"):
        read(ACROSS, transpose=True, labels=LABELS.replace("m3", "m2"))
    with pytest.raises(DataError, match=r"no column that names the samples.*--transpose"):
        read(ACROSS, labels=LABELS)


def test_two_ways_to_match(read):
    with pytest.raises(DataError, match="could be matched by"):
        read(ACROSS, transpose=True, labels=LABELS.assign(twin=SAMPLES[::-1]), target="tumour")


@pytest.mark.parametrize("content", [GENES[:1].T.to_csv(), GENES[:1].to_csv(index_label="sample")])
def test_new_sample_either_way_up(content, read, tmp_path):
    schema = read(ACROSS, transpose=True, labels=LABELS).schema.only(["MYC", "TP53"])
    (path := tmp_path / "new.csv").write_text(content)
    rows = read_rows(path, schema)
    assert rows.X.to_numpy().tolist() == GENES[["MYC", "TP53"]][:1].to_numpy().tolist()
    assert rows.identifier.tolist() == ["m0"]
