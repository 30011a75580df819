"""Showing an error as the score that people know it by."""

import math
from typing import NamedTuple

_ERROR_RATES = {
    "accuracy": ("error", "the share of wrong predictions"),
    "balanced_accuracy": (
        "balanced error",
        "the share of wrong predictions, with each class counting equally",
    ),
}
_TITLES = {
    "r2": "R²",
    "roc_auc": "AUC",
    "roc_auc_ovr": "AUC",
    "f1": "F1",
    "f1_macro": "macro F1",
    "f1_weighted": "weighted F1",
    "matthews_corrcoef": "Matthews correlation",
    "neg_brier_score": "Brier score",
}


class ScoreStyle(NamedTuple):
    """Calling it writes an error as an error rate, as a loss, or as the score itself."""

    scoring: str
    best: float = 1.0

    @property
    def is_percentage(self) -> bool:
        return self.scoring in _ERROR_RATES

    @property
    def is_lower_better(self) -> bool:
        return self.is_percentage or self.best == 0

    @property
    def title(self) -> str:
        if self.is_percentage:
            return _ERROR_RATES[self.scoring][0]
        if not self.scoring.replace("_", "").isalnum():  # the description of a scorer
            return "loss" if self.is_lower_better else "score"
        return _TITLES.get(self.scoring, self.scoring.removeprefix("neg_").replace("_", " "))

    @property
    def meaning(self) -> str:
        if self.is_percentage:
            return f"The score is {self.scoring}, and an error is {_ERROR_RATES[self.scoring][1]}."
        better = "lower" if self.is_lower_better else "higher"
        return f"The score is {self.scoring}; {better} is better."

    def value(self, error: float) -> float:
        return error if self.is_lower_better else self.best - error

    def number(self, value: float) -> str:
        if math.isnan(value):
            return "unknown"
        if self.is_percentage:
            return f"{value:.1%}"
        if not self.is_lower_better and abs(value) < 100:
            return f"{value:.3f}"
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:#.3g}".rstrip(".")

    def __call__(self, error: float) -> str:
        return self.number(self.value(error))

    def change(self, rise: float) -> str:
        """A rise of the error as a signed change of the value that is shown."""
        step = rise if self.is_lower_better else -rise
        if self.is_percentage and not math.isnan(step):
            return f"{100 * step:+.1f} points"
        return ("+" if step >= 0 else "") + self.number(step + 0.0)

    def interval(self, ends: tuple[float, float]) -> str:
        if not all(map(math.isfinite, ends)):
            return "no interval can be given"
        low, high = map(self.number, sorted(map(self.value, ends)))
        return f"95% interval {low} to {high}"
