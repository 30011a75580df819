"""The columns that the user singled out."""

from dataclasses import dataclass

import numpy as np

from pymoo_fs.data.cells import Parsed
from pymoo_fs.data.dataset import DataError, listing
from pymoo_fs.data.screening import name_words
from pymoo_fs.data.source import TARGET_NAMES, Source

_TARGET_WORDS = {*TARGET_NAMES, "y", "outcome", "diagnosis", "status", "result", "response"}


@dataclass(frozen=True)
class Roles:
    """The columns of each option, by index."""

    target: int
    groups: int | None
    drop: set[int]
    keep: set[int]
    require: set[int]  # Always among `keep`.
    categorical: set[int]

    def check(self, names: list[str]) -> None:
        """Refuse a column that has two roles."""
        taken: dict[int | None, str] = {}
        for option, columns in {
            "--target": [self.target],
            "--groups": {self.groups} - {None},
            "--drop": self.drop,
            "--require": self.require,
            "--keep": self.keep - self.require,
        }.items():
            for j in columns:
                if taken.setdefault(j, option) != option:
                    raise DataError(f"{names[j]!r} cannot be both {taken[j]} and {option}.")


def default_target(source: Source) -> int:
    """Return the target that a plain name or the format gives. Nothing else is guessed."""
    named = source.named(*TARGET_NAMES)
    if len(named) == 1:
        return named[0]
    if source.target is not None:
        return source.target
    likely = listing([source.names[j] for j in named or _likely_targets(source)])
    raise DataError(
        "Which column is to be predicted? Give --target a name, a position from 1, 'first' or "
        f"'last'. Likely columns: {likely}."
    )


def _likely_targets(source: Source) -> list[int]:
    cells, last = Parsed(source.frame), len(source.names) - 1

    def has_few_values(j: int) -> bool:
        return 2 <= len(cells.text(j).values) <= min(30, len(source.frame) / 2)

    hinted = [j for j, name in enumerate(source.names) if _TARGET_WORDS & set(name_words(name))]
    others = [last, 0, *np.flatnonzero(cells.worded)[:20].tolist()]
    return list(dict.fromkeys([*hinted, *filter(has_few_values, others), last]))[:5]
