"""What each selected feature does to the model's prediction."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from pymoo_fs.messages import UnseenValueNotice
from pymoo_fs.scoring import Target
from pymoo_fs.scoring.estimators import respond
from pymoo_fs.selection.assessment.held_out import class_scores

MOST_FEATURES = 24
_ROWS, _POINTS = 100, 9
_LEAST_ROWS = 3  # with a level, so that a report never names one that points to a single row


@dataclass(frozen=True)
class Profile:
    """A partial dependence: the mean prediction if every row had each of some values.

    Attributes:
        about: The class whose probability is followed, or None for a quantity.
        direction: "rises", "falls", "mixed" or "flat" for numbers; else the highest level.
    """

    feature: str
    about: str | None
    values: list[float] | list[str]
    means: list[float]
    direction: str


def profiles_of(
    model: Pipeline, X: pd.DataFrame, target: Target, names: list[str]
) -> list[Profile]:
    """The profiles of the first few of `names`. `X` has the columns that the model needs."""
    some = X.iloc[np.random.default_rng(0).permutation(len(X))[:_ROWS]]
    found = []
    for name in names[:MOST_FEATURES]:
        if values := _grid(X[name]):
            table = some.iloc[np.tile(np.arange(len(some)), len(values))].copy()
            table[name] = pd.array(np.repeat(values, len(some)), X[name].dtype)
            means = _outputs(model, table, target).reshape(len(values), len(some), -1).mean(axis=1)
            followed = target.positive if target.n_classes == 2 else np.ptp(means, axis=0).argmax()
            about = None if target.classes is None else str(target.classes[followed])
            course = means[:, followed]
            found.append(Profile(name, about, values, course.tolist(), _direction(values, course)))
    return found


def _grid(column: pd.Series) -> list:
    if isinstance(column.dtype, pd.CategoricalDtype):
        counts = column.value_counts().iloc[:_POINTS]
        return sorted(counts.index[counts >= _LEAST_ROWS])
    distinct = column.dropna().drop_duplicates()
    points = (
        distinct if len(distinct) <= _POINTS else column.quantile(np.linspace(0.05, 0.95, _POINTS))
    )
    return sorted({float(f"{point:.4g}") for point in points})


def _outputs(model: Pipeline, X: pd.DataFrame, target: Target) -> np.ndarray:
    """The probabilities, else the predicted classes as 0 or 1, or the predicted numbers."""
    methods = {"predict_proba" if hasattr(model, "predict_proba") else "predict"}
    with warnings.catch_warnings(action="ignore", category=UnseenValueNotice):
        said = respond(model, X, target, methods)
    return class_scores(said, target.n_classes) if target.n_classes else said.values.T


def _direction(values: list, means: np.ndarray) -> str:
    if np.ptp(means) <= 1e-9 * np.abs(means).max():
        return "flat"
    if isinstance(values[0], str):
        return f"highest for {values[means.argmax()]}"
    steps = np.diff(means)
    if abs(steps.sum()) < 0.6 * np.abs(steps).sum():
        return "mixed"
    return "rises" if steps.sum() > 0 else "falls"
