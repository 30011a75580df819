"""The model that a `Selection` predicts with, and its place in a saved file."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.utils import gen_batches

from pymoo_fs.kinds import Table
from pymoo_fs.messages import UnseenValueNotice
from pymoo_fs.models.calibration import fit_softmax
from pymoo_fs.models.plain import FORMS, Form
from pymoo_fs.models.rule import bare, shares_of
from pymoo_fs.models.to_plain import plain_form
from pymoo_fs.problems.encoder import TableEncoder
from pymoo_fs.problems.rows import Rows
from pymoo_fs.problems.scaling import Scaling
from pymoo_fs.scoring import Target
from pymoo_fs.scoring.estimators import respond
from pymoo_fs.scoring.target import Predictions
from pymoo_fs.selection.assessment.held_out import class_scores, fullest_methods
from pymoo_fs.selection.model import Recipe
from pymoo_fs.threads import one_native_thread, thread_count, thread_map

_BATCH = 16_384  # rows
_CALIBRATION_ROWS, _CALIBRATION_FOLDS = 3000, 3


@dataclass(frozen=True, eq=False)
class FinalModel:
    """Predicts from the selected columns.

    Attributes:
        form: A named model as plain arrays, or an estimator of the user's.
        factors: What multiplies the probabilities before the largest decides, if anything does.
        calibration: For a model that gives only margins: their factor, then an offset per class.
    """

    encoder: TableEncoder
    form: Form | BaseEstimator
    classes: np.ndarray | None
    factors: np.ndarray | None = None
    calibration: np.ndarray | None = None

    @classmethod
    def fit(cls, recipe: Recipe, rows: Rows, is_named: bool) -> Self:
        """Fit on rows that have only the selected columns."""
        _, encoder, model = recipe.fit(rows, np.ones(rows.X.shape[1], bool)).named_steps.values()
        factors = model.factors_ if bare(model) is not model and model.power else None
        needs_odds = rows.target.classes is not None and not hasattr(model, "predict_proba")
        is_shifted = factors is not None or getattr(bare(model), "class_weight", None) is not None
        calibration = _calibrate(recipe, rows, is_shifted) if needs_odds else None
        form = plain_form(bare(model)) if is_named else model
        return cls(encoder, form, rows.target.classes, factors, calibration)

    def predict(self, X: pd.DataFrame) -> pd.DataFrame:
        """The column "prediction", and for classes a column "p_LABEL" each."""
        # The reader counts unseen categories. On one thread a batch cannot change how ties fall.
        with (
            warnings.catch_warnings(action="ignore", category=UnseenValueNotice),
            one_native_thread(),
        ):
            first, *others = (X.iloc[rows] for rows in gen_batches(len(X), _BATCH))
            parts = [self._predict(first), *thread_map(self._predict, others, thread_count(-1))]
        values, proba, *_ = Predictions.joined(parts)
        if self.classes is None or proba is None:
            return pd.DataFrame({"prediction": values[0]}, X.index)
        columns = {f"p_{label}": p for label, p in zip(self.classes, proba[0].T, strict=True)}
        labels = pd.Series(self.classes).take(values[0]).array  # text is typed once for each class
        return pd.DataFrame({"prediction": labels, **columns}, X.index)

    def _predict(self, X: pd.DataFrame) -> Predictions:
        matrix = self.encoder.transform(X)
        if not isinstance(self.form, Form):
            said = _in_full(self.form, matrix, Target(np.zeros(len(X), int), self.classes))
            if self.classes is None or said.proba is not None:
                return said
            return said._replace(proba=self._odds(class_scores(said, len(self.classes)))[None])
        outputs = self.form.outputs(matrix)
        if self.classes is None:
            return Predictions(outputs.T)
        proba = shares = (
            softmax(outputs.T.copy(), axis=0).T if self.form.gives == "logits" else outputs
        )
        if self.form.gives == "margins":
            proba = self._odds(outputs)
            shares = outputs if self.factors is None else shares_of(outputs)
        values = (shares if self.factors is None else shares * self.factors).argmax(axis=1)
        return Predictions(values[None], proba[None])

    def _odds(self, margins: np.ndarray) -> np.ndarray:
        assert self.calibration is not None
        return softmax(self.calibration[0] * margins + self.calibration[1:], axis=1)

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """A description for JSON, and arrays by name."""
        encoder = self.encoder
        description = {
            "form": type(self.form).__name__,
            "classes": None if self.classes is None else self.classes.tolist(),
            "levels": [encoder.levels_.get(c) for c in range(encoder.n_features_in_)],
            "impute": encoder.impute,
        }
        arrays = {
            f"form.{field.name}": getattr(self.form, field.name) for field in fields(self.form)
        }
        arrays |= {f"scaling.{name}": values for name, values in encoder.scaling_._asdict().items()}
        arrays |= {"factors": self.factors, "calibration": self.calibration}
        return description, {name: np.asarray(a) for name, a in arrays.items() if a is not None}

    @classmethod
    def restored(
        cls, description: Mapping[str, Any], arrays: Mapping[str, np.ndarray], names: list[str]
    ) -> Self:
        encoder, levels = TableEncoder(impute=description["impute"]), description["levels"]
        encoder.n_features_in_, encoder.names_ = len(levels), np.array(names, object)
        encoder.levels_ = {c: own for c, own in enumerate(levels) if own is not None}
        encoder.scaling_ = Scaling(*(arrays[f"scaling.{name}"] for name in Scaling._fields))
        kind, classes = FORMS[description["form"]], description["classes"]
        form = kind(**{field.name: arrays[f"form.{field.name}"] for field in fields(kind)})
        labels = None if classes is None else np.array(classes)
        return cls(encoder, form, labels, arrays.get("factors"), arrays.get("calibration"))


def _in_full(model: BaseEstimator, X: Table, target: Target) -> Predictions:
    return respond(model, X, target, fullest_methods(model))


def _calibrate(recipe: Recipe, rows: Rows, is_shifted: bool) -> np.ndarray:
    """Fit a softmax to held-out margins.

    Offsets would let the likeliest class differ from the predicted one, so they are fitted only if
    the decisions are shifted towards rare classes anyway.
    """
    rows, n = rows.take(rows.sample(_CALIBRATION_ROWS, recipe.seed)), rows.target.n_classes
    folds, support = rows.folds(_CALIBRATION_FOLDS, recipe.seed), np.ones(rows.X.shape[1], bool)
    margins, truth = [np.zeros((0, n))], [np.zeros(0, int)]
    with warnings.catch_warnings(action="ignore", category=UnseenValueNotice):
        for train, test in (map(rows.take, pair) for pair in folds):
            if np.ptp(train.target.values):
                margins.append(
                    class_scores(_in_full(recipe.fit(train, support), test.X, test.target), n)
                )
                truth.append(test.target.values)
    hits = np.eye(n)[np.concatenate(truth)]
    return fit_softmax(np.concatenate(margins), hits, np.ones(len(hits)), with_offsets=is_shifted)
