"""Small tables and unusual scores give a result or a clear error."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

from pymoo_fs import ParetoFeatureSelector, assess, select_features

X = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 4)), columns=list("abcd"))
LEVEL = X.a + X.b


@pytest.mark.parametrize("scoring", ["neg_mean_poisson_deviance", "neg_mean_squared_log_error"])
def test_a_logarithmic_score_gets_a_model_that_stays_positive(scoring):
    selector = ParetoFeatureSelector(scoring=scoring).fit(X, np.exp(LEVEL))
    assert (selector.model_name_, selector.selected_features_) == ("knn", ["a", "b"])


def test_too_few_rows_for_neighbours_get_the_linear_model():
    rows = np.arange(len(X))
    report = assess(ParetoFeatureSelector(), X, LEVEL, groups=rows % 10, time=rows // 10)
    assert report.models[0] == "linear"


@pytest.mark.filterwarnings("ignore::pymoo_fs.messages.Notice")
@pytest.mark.parametrize("model", ["lda", "linear"])
def test_a_class_of_two_rows_is_too_little_data(model):
    report = assess(ParetoFeatureSelector(model), X, LEVEL.nlargest(3).min() < LEVEL)
    assert "too little data" in report.verdict().sentences[0]


def test_a_metric_is_told_from_a_scorer():
    with pytest.raises(ValueError, match=r"make_scorer\(accuracy_score\)"):
        ParetoFeatureSelector(scoring=accuracy_score).fit(X, LEVEL > 0)


def test_predictions_that_are_not_written_are_mentioned(tmp_path):
    table = X.assign(y=LEVEL)
    with pytest.warns(UserWarning) as said:
        select_features(table, target="y", max_time=0.001, predictions=tmp_path / "held.csv")
    assert "stopped the assessment" in str(said[0].message)
    assert "held.csv was not written" in str(said[1].message)
    with pytest.raises(ValueError, match="writes CSV"):
        select_features(table, target="y", predictions=tmp_path / "held.xlsx")
