from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification

from pymoo_fs import FeatureSelectionProblem, ParetoFeatureSelector
from pymoo_fs.problems.inputs import Names
from pymoo_fs.problems.space import SubsetSpace
from pymoo_fs.selection.default_pick import Consensus
from pymoo_fs.selection.model import fit_model
from pymoo_fs.selection.picking import stable_subset


def test_consensus_by_hand():
    # Of seven subsets the best three vote: feature 2 three times, 0 twice, 3 once.
    masks = np.array(
        [[1, 0, 1, 0, 0], [0, 0, 1, 1, 0], [0, 0, 1, 0, 0], *np.eye(5)[[1, 3, 4]], [1, 0, 1, 0, 1]],
        bool,
    )
    masks[2, 0] = masks[2, 1] = True
    consensus = Consensus(5)
    consensus(masks, {"F": np.arange(7)[:, None] / 10})
    assert consensus.ranking(tie_order=np.array([4, 3, 2, 1, 0])).tolist() == [2, 0, 3, 1, 4]


def test_the_final_model_of_a_file_sorted_by_class_has_no_bias():
    """With one constant column every row ties, so the first rows would always be the neighbours."""
    X, y = np.ones((400, 1)), np.repeat([0, 1], [40, 360])
    problems = (FeatureSelectionProblem(X, y, random_state=seed) for seed in range(9))
    shares = [fit_model(problem, X, [True]).predict_proba([[1]])[0, 0] for problem in problems]
    assert np.mean(shares) == pytest.approx(0.1, abs=0.1)


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({}, [0, 2]),
        ({"max_features": 1}, [2]),
        ({"min_features": 3}, [0, 2, 3]),
        ({"must_include": [1], "max_features": 2}, [1, 2]),
    ],
)
def test_stable_subset_by_hand(limits, expected):
    problem = SimpleNamespace(
        space=SubsetSpace(Names(pd.DataFrame(columns=list("abcd"))), **limits)
    )
    masks = np.array([[1, 0, 1, 0], [1, 0, 1, 1], [0, 0, 1, 0]], bool)
    assert np.flatnonzero(stable_subset(problem, masks)).tolist() == expected


def test_the_stable_pick_keeps_the_real_features():
    X, y = make_classification(200, 25, n_redundant=0, class_sep=1.5, shuffle=False, random_state=1)
    selector = ParetoFeatureSelector("knn", pick="stable", n_evals=60).fit(X, y)
    assert (selector.selected_features_, selector.n_evals_) == (["x0", "x1"], 12 * 60)
    with pytest.raises(ValueError, match="searches of its own"):
        ParetoFeatureSelector("knn", n_evals=10).fit(X, y).repick("stable", X, y)
