"""A progress bar on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import Progress

from pymoo_fs.algorithms import Search


def share_done(search: Search) -> float:
    """How much of a search is over, from 0 to 1."""
    return min(search.termination.perc, 1.0)


@contextmanager
def watching(
    verbose: bool, callback: Callable[[Search], object] | None, sample: int | None
) -> Iterator[Callable[[Search], None]]:
    """A search callback that calls the user's own and, if `verbose`, shows the best so far.

    Scores on a `sample` of so many rows are not shown.
    """
    with Progress(console=Console(stderr=True)) if verbose else nullcontext() as bar:
        task = bar.add_task("Searching", total=1) if bar else None

        def notify(search: Search) -> None:
            if bar and task is not None and len(search.ledger.F):
                error, size = search.ledger.F[-1]
                text = f"Lowest search error {error:.3g} ({search.problem.scoring}), size {size:g}"
                text = f"Scouting on {sample:,} rows" if sample else text
                bar.update(task, completed=share_done(search), description=text)
            if callback:
                callback(search)

        yield notify
