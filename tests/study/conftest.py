import numpy as np
import pytest

from pymoo_fs.study import output, run_study


@pytest.fixture(autouse=True)
def no_figures(request, monkeypatch):
    """Figures take most of a small study's time, so a test must ask for them."""
    if "with_figures" not in request.fixturenames:
        monkeypatch.setattr(output, "exhibits", lambda study: [])


@pytest.fixture
def with_figures():
    """Lets a study write its figures."""


@pytest.fixture(scope="session")
def toy():
    """90 rows in which the first two of ten columns decide the class."""
    X = np.random.default_rng(0).random((90, 10))
    return X, (X[:, 0] + X[:, 1] > 1).astype(int)


@pytest.fixture(scope="session")
def subjects():
    """30 subjects of four near-equal rows, whose labels have nothing to do with them."""
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(30), 4)
    return rng.random((30, 6))[groups] + rng.normal(0, 0.01, (120, 6)), groups % 2, groups


@pytest.fixture(scope="session")
def small_study(toy):
    return run_study({"toy": toy, "wine": "wine"}, "ibbo,v-bmsgo,random", runs=3, evals=100)


@pytest.fixture(scope="session")
def untimed():
    return lambda runs: runs.drop(columns="seconds")
