"""Gathering a `Result` from a table, its fitted selector and its assessment."""

import hashlib
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from pymoo_fs import __version__
from pymoo_fs.data import Dataset
from pymoo_fs.models.names import MODELS
from pymoo_fs.problems.rows import Rows
from pymoo_fs.scoring import Target
from pymoo_fs.selection.assessment import Assessment
from pymoo_fs.selection.profiles import profiles_of
from pymoo_fs.selection.result import FrontRow, Result
from pymoo_fs.selection.selector import ParetoFeatureSelector
from pymoo_fs.selection.settings import Settings

_LIBRARIES = ("pymoo", "scikit-learn", "numpy", "scipy", "numba", "pandas", "pyarrow")


def describe_file(source: object) -> dict[str, str | None]:
    if isinstance(source, pd.DataFrame):
        return {"name": "DataFrame", "sha256": None}
    digest, path = None, Path(str(source)).expanduser()
    if path.is_file():  # a pipe cannot be read twice
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    return {"name": path.name, "sha256": digest}


def summarise(
    data: Dataset,
    selector: ParetoFeatureSelector,
    rows: Rows,
    held: Assessment | None,
    settings: Settings,
    **circumstances: Any,
) -> Result:
    """`rows` has the selected columns, and `circumstances` are the fields that a run knows."""
    target, name, excluded = rows.target, selector.model_name_, selector.excluded_
    subjects = {column: why for column in data.X if (why := excluded.get(column)) == "subject"}
    features = [column for column in data.X if column not in subjects]
    gaps, kinds = data.X.isna().sum()[features], data.X.dtypes[features]
    effects = {} if held is None else held.effects.fillna(0).to_dict()
    by_effect = sorted(selector.selected_features_, key=lambda feature: -effects.get(feature, 0))
    counts = np.bincount(target.values).tolist() if target.n_classes else []
    return Result(
        selected=selector.selected_features_,
        task=selector.task_,
        scoring=selector.scoring_,
        best_score=selector.picks_.best_score,
        model=MODELS[name].titles[target.task] if name in MODELS else name,
        model_name=name,
        split=held.split if held else selector.split_,
        search_error=selector.search_error_,
        front=[FrontRow(**row) for row in selector.front_.to_dict("records")],
        assessment=held,
        profiles=profiles_of(selector.estimator_, rows.X, target, by_effect),
        coefficients=_coefficients(selector.estimator_, target),
        evaluations=selector.n_evals_,
        rows=len(rows),
        rows_searched=selector.n_rows_searched_,
        unlabelled_rows=data.unlabelled_rows,
        target=str(data.y.name),
        classes=None
        if target.classes is None
        else dict(zip(map(str, target.classes), counts, strict=True)),
        positive=selector.positive_,
        groups=selector.split_.subject,
        features=features,
        required=data.required,
        categorical=[column for column, kind in kinds.items() if kind.kind != "f"],
        dropped=data.dropped | subjects,
        missing=gaps[gaps > 0].to_dict(),
        imputed=selector.estimator_["encode"].impute,
        seed=settings.seed,
        settings=settings.as_json(),
        versions={
            "pymoo_fs": __version__,
            "python": platform.python_version(),
            **{library: version(library) for library in _LIBRARIES},
        },
        **circumstances,
    )


def _coefficients(model: Pipeline, target: Target) -> dict[str, dict[str, float]]:
    """A linear model's coefficients in the columns' own units, by class and by encoded column."""
    if not hasattr(model[-1], "coef_") or not hasattr(model[-1], "intercept_"):
        return {}
    encoder, weights = model["encode"], np.atleast_2d(model[-1].coef_)
    shift, spread = np.zeros(weights.shape[1]), np.ones(weights.shape[1])
    is_numeric = np.isin(encoder.owners_, encoder.numeric_)
    shift[is_numeric], spread[is_numeric] = encoder.scaling_.shift, encoder.scaling_.spread
    table = np.column_stack([weights / spread, model[-1].intercept_ - (weights / spread) @ shift])
    outputs = ["prediction"] if target.classes is None else list(map(str, target.classes))
    if target.n_classes == 2:
        outputs, table = [outputs[target.positive]], table * (1 if target.positive else -1)
    if len(outputs) != len(table):  # an output for each pair of classes
        return {}
    names = [*encoder.get_feature_names_out(), "(intercept)"]
    return {
        o: dict(zip(names, row, strict=True))
        for o, row in zip(outputs, table.tolist(), strict=True)
    }
