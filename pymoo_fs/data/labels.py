"""Taking the target from a second table, by the names of the samples."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from pymoo_fs.data.cells import text_of
from pymoo_fs.data.dataset import DataError, listing
from pymoo_fs.data.screening import names_rows
from pymoo_fs.data.source import TARGET_NAMES, NameOrPosition, Source


def join_labels(
    source: Source, labels: Source, wanted: Mapping[str, NameOrPosition]
) -> tuple[Source, dict[str, int]]:
    """Add to a table the target, and any other `wanted` column that its labels have.

    Returns:
        The joined table, and the index in it of each option's column that came from the labels.
    """
    key, their_key = _keys(source, labels)
    taken = {"--target": _target(labels, their_key, wanted.get("--target"))}
    for option, column in wanted.items():
        found = labels.named(str(column))
        if option not in taken and found and not (their_key in found and source.named(str(column))):
            taken[option] = labels.find(column, option)
    notices = source.notices + [f"In --labels: {notice}" for notice in labels.notices]
    rows = _matching_rows(_names(source, key), _names(labels, their_key), notices)

    frame, nominal, places = source.frame.copy(deep=False), set(source.nominal), {}
    for option, k in taken.items():
        name, cells = labels.names[k], labels.frame.iloc[:, k].reset_index(drop=True)
        # As objects, whole numbers and booleans stay what they are beside a gap.
        cells = cells.astype(object) if cells.dtype.kind in "iub" else cells
        cells = cells.reindex(rows).set_axis(frame.index)
        places[option] = j = next(iter(source.named(name)), frame.shape[1])
        if j < frame.shape[1]:
            frame.isetitem(j, cells)
            notices.append(f"Both tables have a column {name!r}. That of --labels was used.")
        else:
            frame = pd.concat([frame, cells.rename(name)], axis=1)
        nominal = nominal | {j} if k in labels.nominal else nominal - {j}
    joined = replace(
        source,
        frame=frame,
        nominal=nominal,
        unusable=source.unusable | {key: "identifier"},
        added=frame.shape[1] - source.width,
        typed=labels.typed,
        notices=notices,
    )
    return joined, places


def _keys(source: Source, labels: Source) -> tuple[int, int]:
    """The column of each table that names the samples: the pair with the most names in common."""
    ours = {j: set(_names(source, j)) - {""} for j in _possible_keys(source, labels)}
    theirs = {k: set(_names(labels, k)) - {""} for k in _possible_keys(labels, source)}

    def merit(j: int, k: int) -> tuple[int, bool]:
        heading = source.headings[j].casefold()
        return len(ours[j] & theirs[k]), bool(heading) and heading == labels.headings[k].casefold()

    def pairing(j: int, k: int) -> list[int | None]:
        row_of = {name: row for row, name in enumerate(_names(labels, k))}
        return [row_of.get(name) for name in _names(source, j)]

    best, *others = sorted(product(ours, theirs), key=lambda pair: merit(*pair), reverse=True)
    if merit(*best)[0] < 2:
        raise DataError(
            "--labels has no column that names the samples. They have names such as "
            f"{listing(_names(source, best[0])[:3].tolist())}, and its rows have "
            f"{listing(_names(labels, best[1])[:3].tolist())}. Are the samples in columns? That "
            "is what --transpose says."
        )
    for other in others:
        if merit(*other) == merit(*best) and pairing(*other) != pairing(*best):
            ways = (f"{source.names[j]!r} to {labels.names[k]!r}" for j, k in (best, other))
            raise DataError(
                f"--labels could be matched by {' or by '.join(ways)}. "
                "Give the samples' names the same heading in both tables."
            )
    return best


def _possible_keys(table: Source, other: Source) -> list[int]:
    """Columns marked or named as identifiers, else the first, shared and text columns."""
    marked = [j for j, reason in table.unusable.items() if reason == "identifier"]
    named = [j for j, heading in enumerate(table.headings) if names_rows(heading)]
    shared = table.named(*filter(None, other.headings))
    worded = np.flatnonzero(replace(table, frame=table.frame[:20]).parse().worded)[:20].tolist()
    # Two row counters agree without meaning to.
    first = [0] if table.headings[0] or table.positional else []
    return list(dict.fromkeys([*marked, *named[:20], *first, *shared[:20], *worded])) or [0]


def _names(table: Source, j: int) -> pd.Index:
    return pd.Index(text_of(table.frame, j).cells(), dtype=object)


def _target(labels: Source, key: int, wanted: NameOrPosition | None) -> int:
    if wanted is not None:
        return labels.find(wanted, "--target")
    others = [k for k in range(len(labels.names)) if k != key]
    for candidates in (others, labels.named(*TARGET_NAMES)):
        if len(candidates) == 1:
            return candidates[0]
    raise DataError(
        "Which column of --labels is to be predicted? Give it to --target. Its columns are "
        f"{listing(labels.names, 12)}."
    )


def _matching_rows(ours: pd.Index, theirs: pd.Index, notices: list[str]) -> np.ndarray:
    """The row of the labels for each sample, or -1."""
    used = theirs.isin(ours) & (theirs != "")
    if len(repeats := theirs[used & theirs.duplicated()].unique()):
        raise DataError(f"--labels has more than one row for {listing(repeats.tolist())}.")
    rows = np.append(np.flatnonzero(used), -1)[theirs[used].get_indexer(ours)]
    for names, problem in (
        (ours[rows < 0], "sample(s) are not in --labels"),
        (theirs[~used], "name(s) in --labels match no sample"),
        (ours[ours.duplicated() & (rows >= 0)], "name(s) stand for several rows, with one label"),
    ):
        if distinct := names.unique().tolist():
            notices.append(f"{len(distinct):,} {problem}: {listing(distinct)}.")
    return rows
