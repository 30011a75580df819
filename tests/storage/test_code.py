"""Changed code is never served old scores."""

import sys
from types import ModuleType

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.storage.checkpoint import Checkpoint
from pymoo_fs.storage.code import users_code

X = np.random.default_rng(0).random((30, 3))
HELPERS = """
import functools
OFFSET = 101
def by_attribute(): return OFFSET
def imported_late(): return 102
@functools.cache
def cached(): return 103
def unused(): return 901
"""
MODEL = '''
import functools
import my_helpers
from my_helpers import cached
from sklearn.naive_bayes import GaussianNB

RATE, TABLE, CALLS, total, X = 104, {"a": 105}, [], 0, 902

def helper(step=106):
    """Number 903."""
    return [RATE * item for item in TABLE.values()] + [107]

def closing_over(share):
    return lambda: share

class Base(GaussianNB):
    limit = 108

class Model(Base):
    fits, share, decay = 0, staticmethod(closing_over(109)), 110

    def __init__(self):
        super().__init__()
        self.start = 111

    @property
    def width(self): return 112

    @functools.cached_property
    def depth(self): return 113

    def fit(self, features, y):
        global total
        from my_helpers import imported_late
        total += 1
        Model.fits += 1
        CALLS.append(1)
        self.decay *= 2
        self.X = helper(), cached(), imported_late(), my_helpers.by_attribute()
        return super().fit(features, y)
'''


@pytest.fixture
def model(monkeypatch):
    """Builds the model above, with one of its numbers edited."""

    def build(edited=999):
        for name, source in (("my_helpers", HELPERS), ("my_model", MODEL)):
            monkeypatch.setitem(sys.modules, name, ModuleType(name))
            exec(source.replace(str(edited), "7"), vars(sys.modules[name]))
        return sys.modules["my_model"].Model()

    return build


def test_what_the_code_uses_counts_and_nothing_else(model):
    first = users_code(model())
    numbers = [*range(101, 114), 901, 902, 903]
    assert [n for n in numbers if users_code(model(n)) == first] == [901, 902, 903]


def test_what_the_code_counts_for_itself_is_no_edit(model):
    first = users_code(mine := model())
    assert users_code(mine.fit(X, X[:, 0] > 0.5)) == first


@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline])
def test_a_checkpoint_is_of_one_code(model, wrap, tmp_path):
    def resumed(edited):
        problem = FeatureSelectionProblem(
            X, X[:, 0] > 0.5, estimator=wrap(model(edited)), cv=2, n_jobs=1
        )
        Checkpoint(tmp_path / "scores", problem, X, None).resume()
        return problem

    resumed(999).evaluate([1, 0, 1])
    with (tmp_path / "scores").open("a") as file:
        file.write(f'\n5\nnull\n["80", NaN, null]\n["40", {10**400}, null]\n[1, 2, 3]')
    assert len(resumed(903).scorer.cache) == 1
    with pytest.raises(ValueError, match="these data, settings and code"):
        resumed(104)
