import signal
import threading
from itertools import count

import numpy as np
import pandas as pd
import pytest

from pymoo_fs import FeatureSelectionProblem, ParetoFeatureSelector
from pymoo_fs.cli import select_run
from pymoo_fs.cli.select_brake import Brake


@pytest.fixture
def press_at(monkeypatch):
    """Press Ctrl-C at the start of the nth call of a method."""

    def arrange(owner, method, nth):
        original, calls = getattr(owner, method), count(1)

        def pressed(*args, **kwargs):
            if next(calls) == nth:
                signal.raise_signal(signal.SIGINT)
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


@pytest.mark.parametrize(("method", "nth"), [("_adopt", 1), ("fit", 3)])
def test_ctrl_c_after_the_search_keeps_its_pick(method, nth, press_at, select):
    press_at(ParetoFeatureSelector, method, nth)
    run = select()
    assert run.exit_code == 130
    assert run.stdout.startswith("PARTIAL RESULT. Ctrl-C stopped the assessment")
    assert "  a\n  b\n" in run.stdout
    assert "Held-out error" not in run.stdout


def test_ctrl_c_before_any_score(press_at, select, tmp_path):
    press_at(FeatureSelectionProblem, "_evaluate", 1)
    run = select("--out", tmp_path / "out")
    assert (run.exit_code, run.stdout) == (130, "")
    assert not (tmp_path / "out").exists()


def test_time_is_shared_among_all_searches(result, monkeypatch):
    limits, fit = [], ParetoFeatureSelector.fit

    def recorded(self, *args, **kwargs):
        limits.append(self.max_time)
        return fit(self, *args, **kwargs)

    monkeypatch.setattr(ParetoFeatureSelector, "fit", recorded)
    assert not result("--max-time", 8000)["partial"]
    assert limits == pytest.approx([1000] * 6, rel=0.05)


def test_time_that_is_already_up_still_gives_a_selection(result, table):
    noise = {f"x{j}": np.random.default_rng(j).random(90) for j in range(40)}
    wide = pd.DataFrame(noise).assign(outcome=table.outcome)
    found = result("--max-time", 1e-6, "--evals", 10**6, frame=wide)
    assert found["partial_reason"].startswith("--max-time stopped the assessment")
    assert found["selected"]
    assert "--max-time ended the search" in found["notices"][0]


def test_deadline_interrupts_without_counting_as_ctrl_c():
    brake = Brake()
    with pytest.raises(KeyboardInterrupt), brake.listening(), brake.armed(0.01):
        for _ in range(6000):
            threading.Event().wait(0.01)
    assert not brake.is_pressed


def test_failed_assessment_keeps_the_selection(result, monkeypatch):
    def fail(*args, **kwargs):
        raise ValueError("cv=5 needs more groups")

    monkeypatch.setattr(select_run, "assess", fail)
    found = result()
    assert found["selected"] == ["a", "b"]
    assert found["partial_reason"] == "The assessment failed: --folds 5 needs more groups."
