"""All that a selection from a table found."""

from dataclasses import dataclass, field
from typing import Any

from pymoo_fs.messages import counted
from pymoo_fs.selection.assessment.result import Assessment, Verdict
from pymoo_fs.selection.assessment.scores import ScoreStyle
from pymoo_fs.selection.dependence import Split
from pymoo_fs.selection.profiles import Profile


@dataclass(frozen=True)
class FrontRow:
    size: int
    search_error: float
    features: list[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """The source of the screen, the report and the files. It holds no row of the table.

    The fields are the keys of result.json, which docs/command_line.md describes. Those with a
    default came after the first release.
    """

    partial_reason: str | None
    selected: list[str]
    task: str
    scoring: str
    best_score: float
    model: str
    model_name: str
    split: Split
    search_error: float
    front: list[FrontRow]
    assessment: Assessment | None
    profiles: list[Profile] = field(default_factory=list)
    coefficients: dict[str, dict[str, float]] = field(default_factory=dict)
    evaluations: int
    rows: int
    rows_searched: int
    unlabelled_rows: int
    target: str
    classes: dict[str, int] | None
    positive: object = None
    groups: str | None
    features: list[str]
    required: list[str]
    categorical: list[str]
    dropped: dict[str, str]
    missing: dict[str, int]
    imputed: bool
    notices: list[str]
    file: dict[str, str | None]
    seed: int
    settings: dict[str, Any]
    command: str
    versions: dict[str, str]
    seconds: float

    @property
    def style(self) -> ScoreStyle:
        return ScoreStyle(self.scoring, self.best_score)

    @property
    def verdict(self) -> Verdict:
        if self.assessment is None:
            untested = "This selection was not tested on held-out rows, so its error is unknown."
            return Verdict("caution", [untested])
        return self.assessment.verdict(keeps_all=len(self.selected) == len(self.features))

    @property
    def setting(self) -> str:
        """The table, the task and the model in a line."""
        task = self.task + (f", {len(self.classes)} classes" if self.classes else "")
        positive = "" if self.positive is None else f"; positive class: {self.positive}"
        return (
            f"{self.file['name']}: {self.rows:,} rows. Target: {self.target} ({task}{positive}). "
            f"Model: {self.model}."
        )

    @property
    def comparison(self) -> list[tuple[str, float]]:
        """The held-out errors by name, the selection's first."""
        if (held := self.assessment) is None:
            return []
        required = [("Required features alone", held.required_error)] * bool(self.required)
        internal = (
            [("Cross-validated on the training rows", held.internal.error)] if held.internal else []
        )
        return [
            ("Selected features", held.error),
            (f"All {counted(len(self.features), 'feature')}", held.all_features_error),
            *required,
            (held.dummy[0].upper() + held.dummy[1:], held.dummy_error),
            *internal,
        ]

    @property
    def front_with_pick(self) -> list[FrontRow]:
        """The front, and the recommended subset if it lies off it."""
        pick = FrontRow(len(self.selected), self.search_error, self.selected)
        return (
            self.front
            if self._is_on_front
            else sorted([*self.front, pick], key=lambda row: row.size)
        )

    @property
    def _is_on_front(self) -> bool:
        return any(row.features == self.selected for row in self.front)

    @property
    def front_caveats(self) -> list[str]:
        flatters = "The search optimised these scores, so they flatter. They are not estimates."
        why = "The recommended subset is not on the front, whose best scores may well be luck."
        return [flatters] if self._is_on_front else [flatters, why]
