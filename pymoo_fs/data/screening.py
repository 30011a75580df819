"""Which columns cannot be features, and why."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pymoo_fs.data.cells import Parsed, are_whole
from pymoo_fs.data.dates import DATE_OR_TIME

FEW_VALUES = 10
LEAST_DATE = 10_000  # as a number

_ID_WORDS = {"id", "identifier", "uuid", "guid"}
_NUMBER_WORDS = _ID_WORDS | {"no", "nr", "num", "number", "code", "key", "name", "index", "idx"}
_ROW_WORDS = {"row", "record", "sample", "case", "serial", "obs", "instance", "account", "order"}
_SUBJECT_WORDS = {
    *("subject", "subj", "patient", "participant", "person", "individual", "respondent"),
    *("speaker", "user", "customer", "client", "student", "donor", "animal", "molecule"),
}
_ANY_ID_WORD = re.compile("|".join(_NUMBER_WORDS | _ROW_WORDS | _SUBJECT_WORDS))
_DATE_WORDS = {"date", "datetime", "timestamp"}
_QUANTITY = re.compile(r"[+-]?[\d.,]+ ?[^\d\s.,]{1,6}")
_NAME_PART = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*|\d+|[^\W\d_]+")


def name_words(heading: str) -> list[str]:
    """Split "PatientID" or "patient_id" into lower-case words."""
    return [word.lower() for word in _NAME_PART.findall(heading)]


def names_subjects(heading: str) -> bool:
    """Whether a heading is like "subject", "patient_id" or a bare "id"."""
    words = name_words(heading)
    stem = set(words) - _NUMBER_WORDS
    if not stem:
        return bool(_ID_WORDS & set(words))
    return stem <= _SUBJECT_WORDS or (
        len(words) == 1 and words[0].removesuffix("id") in _SUBJECT_WORDS
    )


def names_rows(heading: str) -> bool:
    """Whether a heading is that of an identifier, like "id", "patient" or "sample_no"."""
    return _may_identify(heading) and (names_subjects(heading) or _least_share(heading) < 1)


def names_dates(heading: str) -> bool:
    return bool(_DATE_WORDS & set(name_words(heading)))


def are_dates(sample: Sequence[str]) -> bool:
    return sum(bool(DATE_OR_TIME.fullmatch(value)) for value in sample) >= 0.8 * len(sample)


def screen_numbers(
    numbers: np.ndarray, headings: Sequence[str], candidates: np.ndarray
) -> dict[int, str]:
    """Return the reason to leave out each of the `candidates` that has one, by index.

    Distinct values alone never make an identifier: counts and intensities are often all different.
    """
    count = len(numbers)
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    low, high, whole = low[candidates], high[candidates], are_whole(numbers, candidates)
    reasons = {}
    for k in np.flatnonzero(whole & (low < high)):
        j = candidates[k]
        values, heading, first = numbers[:, j], headings[j], j == 0
        if high[k] - low[k] == count - 1 and _is_counter(values, first=first):
            reasons[j] = "row counter"
        elif heading.startswith("Unnamed: 0") or (
            first and not heading and any(headings[other] for other in candidates[1:2])
        ):
            if _distinct_share(values) > 0.5:
                reasons[j] = "row counter"
        elif low[k] >= LEAST_DATE and names_dates(heading):
            reasons[j] = "dates"
        elif _numbers_identify(heading, values) or (
            first and not heading and _dwarfs(values, high[1:])
        ):
            reasons[j] = "identifier"
    reasons.update(dict.fromkeys(candidates[low == high], "constant"))
    reasons.update(dict.fromkeys(candidates[np.isnan(low)], "empty"))
    return {int(j): reason for j, reason in reasons.items()}


def screen_text(values: tuple[str, ...], present: int, rows: int, heading: str) -> str | None:
    """Return the reason, if any, to leave out a column whose `present` cells have these values."""
    levels = len(values)
    if levels == 0:
        return "empty"
    if levels == 1 and present == rows:  # With gaps it is a tick box.
        return "constant"
    scattered = (levels == present and levels > 5) or levels > max(2 * FEW_VALUES, present / 2)
    reason = _screen_sample(values[:: max(1, levels // 50)], scattered, levels > 2 * FEW_VALUES)
    named = _may_identify(heading) and _is_identifier(heading, levels, present)
    return reason or ("identifier" if scattered or named else None)


def screen_scattered(cells: Parsed, j: int) -> str | None:
    """Return the reason to leave out a long column of text, if a sample is enough to show one."""
    sample = cells.scattered(j)
    return screen_text(sample, len(sample), len(sample), "") if sample else None


@lru_cache(256)
def _screen_sample(sample: tuple[str, ...], scattered: bool, many: bool) -> str | None:
    if are_dates(sample):
        return "dates"
    words = sum(len(value.split()) for value in sample) / len(sample)
    if words > 3 and (scattered or (words > 6 and many)):
        return "free text"
    if scattered and all(_QUANTITY.fullmatch(value) for value in sample):
        return "numbers with units: move the unit to the heading"
    return None


def _counts(values: np.ndarray) -> tuple[int, int]:
    """How many distinct values there are, and how many cells with a value."""
    present = values[~np.isnan(values)]
    return len(np.unique(present)), len(present)


def _distinct_share(values: np.ndarray) -> float:
    levels, present = _counts(values)
    return levels / present


def _is_counter(values: np.ndarray, *, first: bool) -> bool:
    """Whether whole numbers that span as many values as there are rows count those rows."""
    if len(values) >= 5 and values[0] in (0, 1) and (np.diff(values) == 1).all():
        return True
    # Elsewhere than in the first column, a shuffled or offset run is more likely a rank or a year.
    return first and len(values) >= 30 and _distinct_share(values) == 1


def _may_identify(heading: str) -> bool:
    """A quick test that spares most columns a closer look."""
    return bool(_ANY_ID_WORD.search(heading.lower()))


def _is_identifier(heading: str, levels: int, present: int) -> bool:
    if names_subjects(heading):
        return levels > (2 if _is_marked(heading) else FEW_VALUES)
    return levels / present > _least_share(heading)


def _numbers_identify(heading: str, values: np.ndarray) -> bool:
    if not _may_identify(heading):
        return False
    levels, present = _counts(values)
    # Among subjects, the rows without a number count as one more.
    return _is_identifier(
        heading, levels + (present < len(values) and names_subjects(heading)), present
    )


def _is_marked(heading: str) -> bool:
    words = name_words(heading)
    return bool(_ID_WORDS & {*words[:1], *words[-1:]})


def _least_share(heading: str) -> float:
    """The share of distinct values above which a column with this heading is an identifier."""
    words = set(name_words(heading))
    return (
        0.5 if _is_marked(heading) else 0.9 if words and words <= _NUMBER_WORDS | _ROW_WORDS else 1
    )


def _dwarfs(values: np.ndarray, other_maxima: np.ndarray) -> bool:
    """Whether a nameless column holds long serial numbers, far above every measurement."""
    largest = np.fmax.reduce(other_maxima, initial=0)
    return bool(
        len(values) >= 20
        and np.nanmedian(values) >= max(100_000, 100 * largest)
        and _distinct_share(values) > 0.8
    )
