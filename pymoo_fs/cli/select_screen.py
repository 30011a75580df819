"""The one screen that `pymoo-fs select` prints."""

from typing import Any

from rich.cells import cell_len, set_cell_size

from pymoo_fs.cli.console import out, printable
from pymoo_fs.report import verdict as words
from pymoo_fs.report.verdict import Result, counted, figure, first_of

_FRONT_ROWS, _LISTED, _NAMED = 8, 10, 200
_COLOURS = {"good": "green", "caution": "yellow", "bad": "red"}


def show(result: Result) -> None:
    if result["partial"]:
        _say(f"PARTIAL RESULT. {result['partial_reason']}", "bold yellow")
    _say(words.setting(result))
    if dropped := [f"{name} ({reason})" for name, reason in result["dropped"].items()]:
        _say(f"Left out: {first_of(dropped, 6)}.")
    _show_selected(result)
    _show_errors(result)
    _show_front(result)


def _say(text: str = "", style: str | None = None) -> None:
    # The terminal wraps long lines itself, so that a name is whole when it is copied or piped.
    out.print(printable(text), style=style, soft_wrap=True)


def _show_selected(result: Result) -> None:
    names = [name + " (required)" * (name in result["required"]) for name in result["selected"]]
    _say()
    _say(f"Recommended: {len(names):,} of {counted(len(result['features']), 'feature')}", "bold")
    for line in names if len(names) <= _LISTED else [first_of(names, _NAMED)]:
        _say(f"  {line}")
    _say()


def _show_errors(result: Result) -> None:
    if result["held_out_error"] is not None:
        _say("Held-out error, on rows that the search never saw", "bold")
        for row, (name, error) in enumerate(words.comparison(result)):
            spread = "" if row else f"  ({words.interval(result)})"
            _say(f"  {name:<35}{figure(error, result['scoring']):>8}{spread}")
    _say(words.meaning(result["scoring"]))
    tone, sentences = words.verdict(result)
    for sentence in sentences:
        _say(sentence, _COLOURS[tone])
    _say()


def _show_front(result: Result) -> None:
    rows = words.front_rows(result)
    shown = _thinned(rows)
    part = f"; {len(shown)} of {len(rows)} shown" if len(shown) < len(rows) else ""
    _say(f"Front: the best subsets found, by size (* recommended{part})", "bold")
    _say("  Size  Search error  Features")
    for row in shown:
        mark, error = (
            "*" if row["recommended"] else " ",
            figure(row["search_error"], result["scoring"]),
        )
        line = printable(f"{mark} {row['size']:>4}  {error:>12}  {', '.join(row['features'])}")
        _say(line if cell_len(line) <= out.width else set_cell_size(line, out.width - 3) + "...")
    for caveat in words.front_caveats(result):
        _say(caveat, "dim")


def _thinned(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Rows spread evenly from the first to the last, and the recommended one."""
    kept = {round(step * (len(rows) - 1) / (_FRONT_ROWS - 1)) for step in range(_FRONT_ROWS)}
    return [row for number, row in enumerate(rows) if number in kept or row["recommended"]]
