"""The one screen that `pymoo-fs select` prints."""

from rich.cells import cell_len, set_cell_size

from pymoo_fs.cli.console import out, printable
from pymoo_fs.messages import counted, first_of
from pymoo_fs.selection.result import FrontRow, Result
from pymoo_fs.selection.settings import as_option

_FRONT_ROWS, _LISTED, _NAMED = 8, 10, 200
_COLOURS = {"good": "green", "caution": "yellow", "bad": "red"}


def show(result: Result) -> None:
    if result.partial_reason:
        _say(f"PARTIAL RESULT. {result.partial_reason}", "bold yellow")
    _say(result.setting)
    if dropped := [f"{name} ({reason})" for name, reason in result.dropped.items()]:
        _say(f"Left out: {first_of(dropped, 6)}.")
    _show_selected(result)
    _show_errors(result)
    _show_front(result)


def _say(text: str = "", style: str | None = None) -> None:
    # The terminal wraps long lines itself, so that a name is whole when it is copied or piped.
    out.print(printable(text), style=style, soft_wrap=True)


def _show_selected(result: Result) -> None:
    names = [name + " (required)" * (name in result.required) for name in result.selected]
    _say()
    _say(f"Recommended: {len(names):,} of {counted(len(result.features), 'feature')}", "bold")
    for line in names if len(names) <= _LISTED else [first_of(names, _NAMED)]:
        _say(f"  {line}")
    _say()


def _show_errors(result: Result) -> None:
    style = result.style
    if held := result.assessment:
        _say(f"Held-out {style.title}, on rows that the search never saw", "bold")
        for row, (name, error) in enumerate(result.comparison):
            spread = "" if row else f"  ({style.interval(held.interval)})"
            _say(f"  {name:<36}{style(error):>7}{spread}")
    _say(result.split.spelled(as_option))
    further = ", ".join(held.further_scores()) if held else ""
    _say(f"{style.meaning} {further}." if further else style.meaning)
    tone, sentences = result.verdict
    for sentence in sentences:
        _say(sentence, _COLOURS[tone])
    _say()


def _show_front(result: Result) -> None:
    rows, heading = result.front_with_pick, f"Search {result.style.title}"
    shown = _thinned(rows, result.selected)
    part = f"; {len(shown)} of {len(rows)} shown" if len(shown) < len(rows) else ""
    _say(f"Front: the best subsets found, by size (* recommended{part})", "bold")
    _say(f"  Size  {heading}  Features")
    for row in shown:
        mark = "*" if row.features == result.selected else " "
        score = result.style(row.search_error)
        line = printable(
            f"{mark} {row.size:>4}  {score:>{len(heading)}}  {', '.join(row.features)}"
        )
        _say(line if cell_len(line) <= out.width else set_cell_size(line, out.width - 3) + "...")
    for caveat in result.front_caveats:
        _say(caveat, "dim")


def _thinned(rows: list[FrontRow], selected: list[str]) -> list[FrontRow]:
    """Rows spread evenly from the first to the last, and the recommended one."""
    kept = {round(step * (len(rows) - 1) / (_FRONT_ROWS - 1)) for step in range(_FRONT_ROWS)}
    return [row for number, row in enumerate(rows) if number in kept or row.features == selected]
