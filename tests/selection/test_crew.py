"""Folds in helper processes."""

import multiprocessing
import os
import time
import warnings
from functools import partial

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from pymoo_fs import ParetoFeatureSelector, assess
from pymoo_fs.messages import Notice
from pymoo_fs.problems.rows import Rows
from pymoo_fs.selection import crew
from pymoo_fs.selection.assessment.nested import travels

X, y = make_classification(120, 12, random_state=0)


@pytest.fixture
def helpers():
    (helper,) = called = crew.call(2, 1)
    helper.submit(os.getpid).result()
    return called


def shared(task, helpers):
    """The outcomes of three tasks, of which this process holds one long enough to lose another."""
    tasks = [partial(task, number, os.getpid()) for number in range(3)]
    working = crew.Crew(tasks, helpers)
    while not working._away:
        time.sleep(0.01)
    return working.outcomes(lambda share: None)


def test_outcomes_come_in_order_with_their_notices(helpers):
    def task(number, home):
        warnings.warn(Notice("Task {} of {cv}", number, cv=3), stacklevel=1)
        return number, os.getpid() != home

    with pytest.warns(Notice) as caught:
        numbers, were_away = zip(*shared(task, helpers), strict=True)
    assert (numbers, were_away[0]) == ((0, 1, 2), True)
    assert sorted(str(w.message) for w in caught) == [f"Task {n} of cv=3" for n in range(3)]


def test_an_assessment_is_the_same_on_two_cores(helpers):
    one, two = (assess(ParetoFeatureSelector(n_evals=60, n_jobs=n), X, y) for n in (1, 2))
    assert (one.subsets, one.models, one.error) == (two.subsets, two.models, two.error)
    assert one.all_features_error == two.all_features_error
    np.testing.assert_allclose(one.predictions["p_1"], two.predictions["p_1"])


def test_the_task_of_a_helper_that_dies_is_done_here(helpers):
    def task(number, home):
        return number if os.getpid() == home else os._exit(1)

    assert shared(task, helpers) == [0, 1, 2]


def test_another_pools_worker_calls_no_helper(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "name", "ForkProcess-1")
    assert crew.call(2, 1) == []


def test_a_users_code_stays_in_this_process():
    def stays(*model, **options):
        return not travels(ParetoFeatureSelector(*model, **options), Rows.checked(X, y))

    assert not any([stays(), stays("forest"), stays(LogisticRegression(), scoring="f1")])
    assert stays(make_pipeline(FunctionTransformer(lambda X: X), LogisticRegression()))
    assert stays(scoring=lambda *_: 1)
    assert stays(callback=print)
    assert stays(max_time=5)
