"""A selection's result in words, for the terminal and the report alike."""

from typing import Any, Literal, NamedTuple

Result = dict[str, Any]  # the content of result.json

SEARCH_CAVEAT = "The search optimised these scores, so they flatter. They are not estimates."
_STABLE = 0.4  # as for a kappa, which the index is, less is commonly called poor
_MEANINGS = {
    "accuracy": "the share of wrong predictions",
    "balanced_accuracy": "the share of wrong predictions, with each class counting equally",
    "r2": "the share of the variance that is left unexplained",
}


class Verdict(NamedTuple):
    tone: Literal["good", "caution", "bad"]
    sentences: list[str]


def verdict(result: Result) -> Verdict:
    """Whether the selection can be trusted. "Clearly" means by more than its 95% interval."""
    if result["held_out_error"] is None:
        untested = "This selection was not tested on held-out rows, so its error is unknown."
        return Verdict("caution", [untested])
    guess, everything = dummy_rule(result), result["all_features_error"]
    low, high = result["held_out_interval"]
    is_useful = result["assessment"]["beats_dummy"]
    if is_useful:
        sentences = [f"The selection predicts clearly better than {guess}."]
    elif result["held_out_error"] >= result["dummy_error"]:
        sentences = [f"The selection does no better than {guess}. Do not rely on it."]
    else:
        sentences = [f"The selection is not clearly better than {guess}: the gap may be chance."]
    if len(result["selected"]) == len(result["features"]):
        sentences.append("No feature could be spared.")
    elif everything < low:
        sentences.append("Using all features is clearly better, so the short list has a price.")
    elif is_useful and everything > high:
        sentences.append("It is also clearly better than using all features.")
    elif is_useful:
        sentences.append("Using all features is not clearly better or worse.")
    if is_useful and result["assessment"]["stability"] < _STABLE:
        sentences.append("Other rows gave quite different lists, so read little into these names.")
    return Verdict("bad" if not is_useful else "caution" if everything < low else "good", sentences)


def dummy_rule(result: Result) -> str:
    return f"always guessing the {'majority class' if result['classes'] else 'mean'}"


def is_percentage(scoring: str) -> bool:
    return scoring in _MEANINGS


def figure(error: float, scoring: str) -> str:
    """An error as it is shown."""
    if is_percentage(scoring):
        return f"{error:.1%}"
    return f"{error:,.0f}" if 1000 <= abs(error) < 1e12 else f"{error:#.3g}".rstrip(".")


def meaning(scoring: str) -> str:
    """Which score was used, and what an error of it is."""
    is_loss = scoring.startswith("neg_")
    usual = f"the {scoring[4:].replace('_', ' ')}" if is_loss else "1 minus that score"
    return f"The score is {scoring}, and an error is {_MEANINGS.get(scoring, usual)}."


def comparison(result: Result) -> list[tuple[str, float]]:
    """The held-out errors by name, the selection's first."""
    return [
        ("Selected features", result["held_out_error"]),
        (f"All {counted(len(result['features']), 'feature')}", result["all_features_error"]),
        (dummy_rule(result).capitalize(), result["dummy_error"]),
    ]


def interval(result: Result) -> str:
    low, high = (figure(end, result["scoring"]) for end in result["held_out_interval"])
    return f"95% interval {low} to {high}"


def setting(result: Result) -> str:
    """The table, the task and the model in a line."""
    task = result["task"] + (f", {len(result['classes'])} classes" if result["classes"] else "")
    groups = f", grouped by {result['groups']}" if result["groups"] else ""
    return (
        f"{result['file']['name']}: {result['rows']:,} rows{groups}. "
        f"Target: {result['target']} ({task}). Model: {result['model']}."
    )


def front_rows(result: Result) -> list[dict[str, Any]]:
    """The front with the recommended subset marked. It is added if the pick lies off the front."""
    selected = result["selected"]
    rows = [row | {"recommended": row["features"] == selected} for row in result["front"]]
    if not any(row["recommended"] for row in rows):
        pick = {"size": len(selected), "search_error": result["search_error"], "features": selected}
        rows.append(pick | {"recommended": True})
    return sorted(rows, key=lambda row: row["size"])


def front_caveats(result: Result) -> list[str]:
    is_on_front = any(row["features"] == result["selected"] for row in result["front"])
    why = "The recommended subset is not on the front, whose best scores may well be luck."
    return [SEARCH_CAVEAT] if is_on_front else [SEARCH_CAVEAT, why]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_of(names: list[str], most: int) -> str:
    """The first few names, and how many are left."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
