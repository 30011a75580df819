import signal
from itertools import count

import numpy as np
import pandas as pd
import pytest

from pymoo_fs import FeatureSelectionProblem, ParetoFeatureSelector
from pymoo_fs.messages import ParameterError
from pymoo_fs.selection import from_table


@pytest.fixture
def press_at(monkeypatch):
    """Press Ctrl-C at the start of the nth call of a method."""

    def arrange(owner, method, nth, kind=signal.SIGINT):
        original, calls = getattr(owner, method), count(1)

        def pressed(*args, **kwargs):
            if next(calls) == nth:
                signal.raise_signal(kind)
            return original(*args, **kwargs)

        monkeypatch.setattr(owner, method, pressed)

    return arrange


def test_ctrl_c_in_the_search(press_at, result, tmp_path):
    press_at(FeatureSelectionProblem, "_evaluate", 2)
    found = result("--out", tmp_path / "out", status=130)
    assert (found["partial"], found["held_out_error"]) == (True, None)
    assert 0 < found["evaluations"] < 15
    assert found["selected"]
    assert (
        "Partial result.</b> The search was interrupted"
        in (tmp_path / "out/report.html").read_text()
    )


@pytest.mark.parametrize(("method", "nth"), [("_adopt", 1), ("fit_prepared", 3)])
def test_ctrl_c_after_the_search_keeps_its_pick(method, nth, press_at, select):
    press_at(ParetoFeatureSelector, method, nth)
    run = select("--jobs", 1)
    assert run.exit_code == 130
    assert run.stdout.startswith("PARTIAL RESULT. Ctrl-C stopped the assessment")
    assert "  a\n  b\n" in run.stdout
    assert "Held-out error" not in run.stdout


def test_sigterm_in_the_assessment_keeps_the_pick(press_at, result):
    press_at(ParetoFeatureSelector, "fit_prepared", 2, signal.SIGTERM)
    found = result("--jobs", 1, status=143)
    assert (found["selected"], found["partial"]) == (["a", "b"], True)
    assert "SIGTERM stopped the assessment" in found["partial_reason"]


def test_ctrl_c_before_any_score(press_at, select, tmp_path):
    press_at(FeatureSelectionProblem, "_evaluate", 1)
    run = select("--out", tmp_path / "out")
    assert (run.exit_code, run.stdout) == (130, "")
    assert not (tmp_path / "out").exists()


@pytest.fixture
def wide(table):
    noise = {f"x{j}": np.random.default_rng(j).random(90) for j in range(40)}
    return pd.DataFrame(noise).assign(outcome=table.outcome)


def test_the_folds_get_the_budget_that_the_list_had(result, wide, monkeypatch):
    spent, fit = [], ParetoFeatureSelector.fit_prepared

    def recorded(self, *args, **kwargs):
        if not spent:
            assert self.max_time == pytest.approx(1000, rel=0.05)
            self.max_time = 0.05
        spent.append(fit(self, *args, **kwargs).n_evals_)
        return self

    monkeypatch.setattr(ParetoFeatureSelector, "fit_prepared", recorded)
    found = result("--max-time", 8000, "--evals", 10**6, frame=wide)
    assert not found["partial"]
    assert spent == [found["evaluations"]] * 6


def test_time_that_is_already_up_still_gives_a_selection(result, wide):
    found = result("--max-time", 1e-6, "--evals", 10**6, frame=wide)
    assert found["partial_reason"].startswith("--max-time stopped the assessment")
    assert found["selected"]
    assert "--max-time ended the search" in found["notices"][0]


def test_failed_assessment_keeps_the_selection(result, monkeypatch):
    def fail(*args, **kwargs):
        raise ParameterError("{cv} needs more groups", cv=5)

    monkeypatch.setattr(from_table.Nested, "assessment", fail)
    found = result()
    assert found["selected"] == ["a", "b"]
    assert found["partial_reason"] == "The assessment failed: --folds 5 needs more groups."
