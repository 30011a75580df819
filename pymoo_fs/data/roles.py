"""The columns that the user singled out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from pymoo_fs.data.dataset import DataError, listing
from pymoo_fs.data.screening import name_words
from pymoo_fs.data.source import TARGET_NAMES, Source

TARGET_WORDS = {*TARGET_NAMES, "y", "outcome", "diagnosis", "status", "result", "response"}


@dataclass(frozen=True)
class Roles:
    """The columns of each option, by index."""

    target: int
    groups: int | None
    time: int | None
    weights: int | None
    drop: set[int]
    keep: set[int]
    require: set[int]  # Always among `keep`.
    categorical: set[int]


def assign_roles(
    source: Source, single: Mapping[str, int], several: Mapping[str, set[int]]
) -> Roles:
    """Complete the options' columns with those that the file gives, and allow each one role."""
    target = single["--target"] if "--target" in single else _default_target(source)
    single = {"--target": target, **single}
    taken: dict[int, str] = {}
    claims: dict[str, Iterable[int]] = {option: [j] for option, j in single.items()}
    claims |= {"--drop": several["--drop"], "--require": several["--require"]}
    for option, columns in (claims | {"--keep": several["--keep"] - several["--require"]}).items():
        for j in columns:
            if taken.setdefault(j, option) != option:
                raise DataError(f"{source.names[j]!r} cannot be both {taken[j]} and {option}.")
    rivals = [source.names[j] for j in source.targets if j not in taken]
    if rivals and len(source.targets) > 1:
        source.notices.append(f"{listing(rivals)} may be further labels. If so, use --drop.")
    return Roles(
        target,
        single.get("--groups"),
        single.get("--time"),
        single.get("--weights", None if source.weights in taken else source.weights),
        several["--drop"],
        several["--keep"] | several["--require"],
        several["--require"],
        several["--categorical"],
    )


def _default_target(source: Source) -> int:
    """Return the target that a plain name or the format gives. Nothing else is guessed."""
    named, formal = source.named(*TARGET_NAMES), source.targets
    if len(named) == 1:
        if len(formal) == 1 and formal != named:
            source.notices.append(
                f"The target is {source.names[named[0]]!r} because of its name, but by the format "
                f"it would be {source.names[formal[0]]!r}. Say which with --target."
            )
        return named[0]
    if len(formal) == 1:
        return formal[0]
    if formal:
        raise DataError(
            f"Which columns are labels? {listing([source.names[j] for j in formal])} all look like "
            "one. Give the one to predict to --target, and any other label to --drop."
        )
    advice = (
        f"Likely columns: {listing([source.names[j] for j in named])}."
        if named
        else _advice(source)
    )
    raise DataError(
        "Which column is to be predicted? Give --target a name, a position from 1, 'first' or "
        f"'last'. {advice}"
    )


def _advice(source: Source) -> str:
    """List the likely targets, unless the samples seem to run across the page."""
    cells, last, rows = source.parse(), source.width - 1, len(source.frame)

    def has_few_values(j: int) -> bool:
        return 2 <= len(cells.text(j).values) <= min(30, rows / 2)

    hinted = [j for j, name in enumerate(source.names) if TARGET_WORDS & set(name_words(name))]
    worded = np.flatnonzero(cells.worded)[:20].tolist()
    likely = [*hinted, *filter(has_few_values, [last, 0, *worded])]
    if not likely and 0 < len(worded) < last / 2:
        return (
            "If each column is a sample and each row a feature, use --transpose, with "
            "--labels FILE if the labels are in another file."
        )
    return (
        f"Likely columns: {listing([source.names[j] for j in dict.fromkeys([*likely, last])][:5])}."
    )
