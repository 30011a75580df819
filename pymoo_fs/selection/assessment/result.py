"""What an assessment found."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from pymoo_fs.messages import counted, first_of
from pymoo_fs.selection.assessment.diagnostics import Curves
from pymoo_fs.selection.assessment.scores import ScoreStyle
from pymoo_fs.selection.dependence import Split

Comparison = Literal["better", "worse", "unclear"]

TOO_FEW, FEW = 8, 20  # independent units, and half as many of the second commonest class
_STABLE = 0.4  # as for a kappa, which the index is, less is commonly called poor


def is_scarce(n_units: int, n_minority: int | None, least: int) -> bool:
    return n_units < least or (n_minority is not None and 2 * n_minority < least)


class Verdict(NamedTuple):
    tone: Literal["good", "caution", "bad"]
    sentences: list[str]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Assessment:
    """What to expect of a selection on new rows. Every error but `search_error` is held out.

    Attributes:
        error, interval: The error of the selection's model, and its 95% interval.
        scoring, best_score: The score that all errors come from; an error is `best_score` less it.
        split: How rows were held out, and why.
        all_features_error, required_error: The errors of every feature and of the required ones
            alone, on the same folds. NaN where there is no such model.
        dummy_error, dummy: The error of the best guess without features, and what that is.
        beats_dummy, versus_all_features, versus_required: Paired comparisons with those.
        search_error: The mean search score of the picks, which flatters them.
        leaks: Picked features that alone give the target away.
        overlap: What a validation cohort shares with the training rows, in words.
        n_rows: The rows that were used.
        n_units, unit, n_minority: How many independent subjects or rows were tested, what they
            are, and how many have the second commonest class.
        by_size: size, search_error and held_out_error of the fronts' best subsets up to each size.
        subsets, sizes: The features that each fold picked, and their count or cost.
        models: The name of each fold's model.
        frequencies: The share of folds that picked each feature.
        effects: How much the error rises if the folds that picked a feature go without it.
        stability: Nogueira's index: 1 if all folds agree, about 0 if they agree only by chance.
        metrics, confusion, positive: For classifiers: metrics by name, counts [true, predicted],
            and the positive one of two classes.
        auc, brier: With their intervals, where the model gives what they need.
        predictions, curves: The held-out predictions, and summaries of them to plot.
        internal: Under a validation cohort, the assessment by cross-validation.
    """

    error: float
    interval: tuple[float, float]
    scoring: str
    best_score: float
    split: Split
    all_features_error: float
    dummy_error: float
    dummy: str
    beats_dummy: bool
    versus_all_features: Comparison
    required_error: float = np.nan
    versus_required: Comparison = "unclear"
    search_error: float
    leaks: list[str] = field(default_factory=list)
    overlap: str | None = None
    n_rows: int
    n_units: int
    unit: str = "row"
    n_minority: int | None = None
    by_size: pd.DataFrame
    models: list[str] = field(default_factory=list)
    subsets: list[list[str]]
    sizes: np.ndarray
    size_label: str = "Features"
    frequencies: pd.Series
    effects: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))
    stability: float
    metrics: dict[str, float] = field(default_factory=dict)
    confusion: pd.DataFrame | None = None
    positive: object = None
    auc: float | None = None
    auc_interval: tuple[float, float] | None = None
    brier: float | None = None
    brier_interval: tuple[float, float] | None = None
    predictions: pd.DataFrame | None = None
    curves: Curves = field(default_factory=Curves)
    internal: Self | None = None

    @property
    def score(self) -> float:
        """The held-out score itself, as scikit-learn would give it."""
        return self.best_score - self.error

    @property
    def style(self) -> ScoreStyle:
        return ScoreStyle(self.scoring, self.best_score)

    def verdict(self, keeps_all: bool = False) -> Verdict:
        """Whether the selection can be trusted. `keeps_all` says that it spares no feature."""
        evidence = counted(self.n_units, self.unit)
        if self.n_minority is not None and 2 * self.n_minority < min(FEW, self.n_units):
            evidence += f", with only {self.n_minority} in the second largest class"
        if self.leaks and self.error < self.dummy_error:
            names = first_of(list(map(repr, self.leaks)), 4)
            verb = "gives" if len(self.leaks) == 1 else "each give"
            return Verdict(
                "caution",
                [
                    f"This may be a leak: {names} {verb} away the label.",
                    "Drop a column that would not be known when predicting, and run again.",
                ],
            )
        if self.overlap and self.error < self.dummy_error:
            first = f"This may be a leak: the validation cohort is not new, as {self.overlap}."
            return Verdict("caution", [first, "Take those out of it, and run again."])
        if is_scarce(self.n_units, self.n_minority, TOO_FEW):
            return Verdict("bad", [f"There is too little data to tell: {evidence}."])
        if self.error >= self.dummy_error:
            return Verdict(
                "bad",
                [
                    f"The selection does no better than {self.dummy}. Do not rely on it.",
                    *self._against_features(keeps_all),
                ],
            )
        if not self.beats_dummy:
            first = f"The selection is not clearly better than {self.dummy}: the gap may be chance."
            return Verdict("bad", [first, *self._against_features(keeps_all)])
        is_thin = is_scarce(self.n_units, self.n_minority, FEW)
        doubt = f", but on little data: {evidence}" if is_thin else ""
        sentences = [f"The selection predicts clearly better than {self.dummy}{doubt}."]
        sentences += self._against_features(keeps_all)
        adds_nothing = not np.isnan(self.required_error) and self.versus_required != "better"
        if not np.isnan(self.required_error):
            sentences.append(
                f"It is {'not ' * adds_nothing}clearly better than the required features alone."
            )
        if self.stability < _STABLE:
            sentences.append(
                "Other rows gave quite different lists, so read little into these names."
            )
        has_caveat = (
            is_thin or adds_nothing or (self.versus_all_features == "worse" and not keeps_all)
        )
        return Verdict("caution" if has_caveat else "good", sentences)

    def _against_features(self, keeps_all: bool) -> list[str]:
        if keeps_all:
            return ["Every feature was selected."]
        if self.versus_all_features == "worse":
            return ["Using all features is clearly better, so the short list has a price."]
        if not self.beats_dummy or np.isnan(self.all_features_error):
            return []
        if self.versus_all_features == "better":
            return ["It is also clearly better than using all features."]
        return ["Using all features is not clearly better or worse."]

    def further_scores(self) -> list[str]:
        """The AUC and the Brier score in words, unless one of them is the main score."""
        named = [
            ("roc_auc", "AUC", self.auc, self.auc_interval),
            ("neg_brier_score", "Brier score", self.brier, self.brier_interval),
        ]
        return [
            f"{title} {value:.3f} ({ends[0]:.3f} to {ends[1]:.3f})"
            for scoring, title, value, ends in named
            if value is not None and ends and not self.scoring.startswith(scoring)
        ]

    def __repr__(self) -> str:
        style = self.style
        rows = {
            "Score": self.scoring,
            f"Held-out {style.title}": f"{style(self.error)} ({style.interval(self.interval)})",
            "Split": self.split,
            "All features": style(self.all_features_error),
            "Required alone": None if np.isnan(self.required_error) else style(self.required_error),
            "Dummy": f"{style(self.dummy_error)}, {self.dummy}",
            "Search": f"{style(self.search_error)} (optimistic)",
            "Cross-validated": self.internal and style(self.internal.error),
            "Also": ", ".join(self.further_scores()) or None,
            "Positive class": self.positive,
            "Stability": f"{self.stability:.2f}, at a mean size of {self.sizes.mean():.3g}",
        }
        width = max(map(len, rows)) + 2
        lines = [f"{name:<{width}}{text}" for name, text in rows.items() if text is not None]
        return "\n".join(lines + self.verdict().sentences)
