"""A `Result` as result.json, and back."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np
import pandas as pd

from pymoo_fs.selection.assessment.diagnostics import Curves
from pymoo_fs.selection.assessment.result import Assessment
from pymoo_fs.selection.dependence import Split
from pymoo_fs.selection.profiles import Profile
from pymoo_fs.selection.result import FrontRow, Result
from pymoo_fs.selection.settings import as_option

FORMAT = 1


def to_json(result: Result) -> str:
    """Strict JSON: a number that is not finite becomes null."""
    held = result.assessment
    content = {
        "format": FORMAT,
        "partial": result.partial_reason is not None,
        "verdict": result.verdict.sentences,
        "tone": result.verdict.tone,
        "held_out_error": held and held.error,
        "held_out_interval": held and held.interval,
        "held_out_score": held and held.score,
        "all_features_error": held and held.all_features_error,
        "dummy_error": held and held.dummy_error,
        **vars(result),
    }
    finite = json.loads(json.dumps(content, default=_plain), parse_constant=lambda _: None)
    return json.dumps(finite, indent=2) + "\n"


def from_json(stored: Mapping[str, Any]) -> Result:
    """The result that any release wrote."""
    if stored["format"] != FORMAT:
        raise ValueError(f"its result has the format {stored['format']}, of a later release")
    stored = stored if "split" in stored else _upgraded(stored)
    parts = _known(Result, stored)
    parts["split"] = Split(**_known(Split, stored["split"]))
    parts["front"] = [FrontRow(**row) for row in stored["front"]]
    parts["assessment"] = stored["assessment"] and _assessment(stored["assessment"])
    parts["profiles"] = [Profile(**profile) for profile in stored.get("profiles", ())]
    return Result(**parts)


def _known(kind: type, stored: Mapping[str, Any]) -> dict[str, Any]:
    return {item.name: stored[item.name] for item in fields(kind) if item.name in stored}


def _plain(value: Any) -> object:
    """JSON for what a result is made of."""
    if isinstance(value, Assessment):
        counts, shares = value.confusion, value.frequencies
        return {
            name: v for name, v in vars(value).items() if name not in ("predictions", "n_rows")
        } | {
            "rows": value.n_rows,
            "by_size": value.by_size.to_dict("records"),
            "frequencies": shares[shares > 0].to_dict(),
            "effects": value.effects.to_dict(),
            "confusion": None
            if counts is None
            else {"labels": list(map(str, counts.index)), "counts": counts.to_numpy()},
        }
    if isinstance(value, Split):
        return asdict(value) | {"text": value.spelled(as_option)}
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else asdict(value)


def _assessment(stored: Mapping[str, Any]) -> Assessment:
    parts, counts = _known(Assessment, stored), stored["confusion"]
    for name, value in parts.items():  # null stood for NaN
        if value is None and name.endswith(("error", "stability")):
            parts[name] = np.nan
        elif value and name.endswith("interval"):
            parts[name] = tuple(np.array(value, float).tolist())
    parts.update(
        n_rows=stored["rows"],
        split=Split(**_known(Split, stored["split"])),
        by_size=pd.DataFrame(stored["by_size"]).apply(pd.to_numeric),
        sizes=np.array(stored["sizes"]),
        frequencies=pd.Series(stored["frequencies"], dtype=float),
        effects=pd.Series(stored.get("effects"), dtype=float),
        confusion=counts and pd.DataFrame(counts["counts"], counts["labels"], counts["labels"]),
        curves=Curves(**stored.get("curves", {})),
        internal=stored.get("internal") and _assessment(stored["internal"]),
    )
    return Assessment(**parts)


def _upgraded(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A result of the first release, with what followed from its other keys."""
    groups, held = stored["groups"], stored["assessment"]
    how = (
        f"Whole subjects are held out by {groups!r}." if groups else "Rows are held out at random."
    )
    shared = {
        "split": asdict(Split("subjects" if groups else "rows", how, groups, is_given=True)),
        "best_score": float(not stored["scoring"].startswith("neg_")),
    }
    if held:
        (low, high), everything = stored["held_out_interval"], stored["all_features_error"]
        held = (
            held
            | shared
            | {
                name: stored[name]
                for name in ("scoring", "search_error", "all_features_error", "dummy_error")
            }
        )
        held |= {
            "error": stored["held_out_error"],
            "interval": [low, high],
            "dummy": f"always guessing the {'majority class' if stored['classes'] else 'mean'}",
            "versus_all_features": "worse"
            if everything < low
            else "better"
            if everything > high
            else "unclear",
            "n_units": held["rows"],
            "sizes": list(map(len, held["subsets"])),
        }
    return {**stored, **shared, "assessment": held, "model_name": stored["settings"]["model"]}
