import io

import numpy as np
import pandas as pd

from pymoo_fs import load_selection


def test_from_a_file_to_predictions(select, command, table, tmp_path):
    model, new, out = tmp_path / "model.npz", tmp_path / "new.tsv", tmp_path / "said.csv"
    run = select("--save", model, "--no-assess", "--model", "knn")
    assert "holds training rows" in run.stderr
    table[["b", "id", "a"]].to_csv(new, sep="\t", index=False)
    printed = pd.read_csv(io.StringIO(command("predict", model, new).stdout))
    assert list(printed) == ["id", "prediction", "p_ill", "p_well"]
    assert (printed.id.tolist(), printed.prediction.tolist()) == (
        table.id.tolist(),
        table.outcome.tolist(),
    )
    assert command("predict", model, new, "--out", out).stdout == ""
    pd.testing.assert_frame_equal(pd.read_csv(out), printed)
    np.testing.assert_array_equal(load_selection(model).predict(new).p_ill, printed.p_ill)

    before = new.read_bytes(), model.read_bytes()
    for taken in (new, model):
        assert "would overwrite the input" in command("predict", model, new, "--out", taken).stderr
    assert "would overwrite the input" in select("--save", tmp_path / "table.csv").stderr
    assert (new.read_bytes(), model.read_bytes()) == before


def test_mistakes(select, command, table, tmp_path):
    model, new = tmp_path / "model.npz", tmp_path / "new.csv"
    assert "training rows" not in select("--save", model, "--no-assess", "--model", "lda").stderr
    table.drop(columns="b").to_csv(new, index=False)
    for words, message in (
        ((model, new), "lacks the column(s) 'b'"),
        ((new, model), "not a saved"),
    ):
        run = command("predict", *words)
        assert (run.exit_code, run.stdout) == (1, "")
        assert message in run.stderr


def test_validation_weights_and_held_out_predictions(result, table, tmp_path):
    frame = table.assign(w=2.0 + table.id % 2)[["id", "w", "a", "b", "outcome"]]
    frame[60:].drop(columns="w").to_csv(tmp_path / "cohort.csv", index=False)
    options = "--validation", tmp_path / "cohort.csv", "--predictions", tmp_path / "said.csv"
    found = result(*options, "--weights", "w", "--positive", "well", frame=frame[:60])
    said = pd.read_csv(tmp_path / "said.csv")
    assert (found["split"]["kind"], found["positive"], found["features"]) == (
        "validation",
        "well",
        ["a", "b"],
    )
    assert said.actual.tolist() == table.outcome[60:].tolist()
    assert found["held_out_error"] == round(np.mean(said.actual != said.prediction), 12)


def test_samples_as_columns(command, table, tmp_path):
    named = table.set_index("S" + table.id.astype(str))
    named[["a", "b", "noise"]].T.to_csv(genes := tmp_path / "genes.csv")
    named[["outcome"]][::-1].to_csv(labels := tmp_path / "labels.csv")
    options = "--transpose", "--labels", labels, "--no-assess", "--save", tmp_path / "m"
    assert "  a\n  b\n" in command("select", genes, *options).stdout
    said = pd.read_csv(io.StringIO(command("predict", tmp_path / "m", genes).stdout), index_col=0)
    assert (said.prediction == named.outcome).mean() > 0.95


def test_a_column_that_came_empty_is_named(select, command, table, tmp_path):
    model, new = tmp_path / "model.npz", tmp_path / "new.csv"
    select("--save", model, "--no-assess", "--model", "knn")
    table.assign(b=np.nan).to_csv(new, index=False)
    assert "No row has a value in 'b'" in command("predict", model, new).stderr
