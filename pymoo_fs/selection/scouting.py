"""A search of many rows in two stages: most subsets are tried on a sample, and the best on all.

The cost of k-NN grows with the square of the rows, and a quarter of them is enough to tell which
features matter. Which subset of those is best takes all rows, but few tries.
"""

import time

import numpy as np
from pymoo.core.result import Result

from pymoo_fs.models.names import name_of
from pymoo_fs.problems import FeatureSelectionProblem
from pymoo_fs.problems.task import Model
from pymoo_fs.selection.picking import Picks
from pymoo_fs.selection.searching import N_EVALS, Searcher

_LEAST_ROWS, _LEAST_EVALS = 1500, 200
_ROW_SHARE, _LEAST_SCOUTED = 0.25, 600
_FULL_SHARE = 0.15  # of the evaluations are on all rows
_SCOUTING_TIME = 0.4
_PREFIX_RATIO, _LONGEST_PREFIX = 1.3, 4  # times the scouts' best subset


def search_under(
    searcher: Searcher,
    model: Model,
    problem: FeatureSelectionProblem,
    n_evals: int | None,
    seconds: float | None,
    n_searches: int = 1,
) -> tuple[Result, Picks]:
    """Search the problem of a model. The result has only scores on all of its rows."""
    budget, name, start = n_evals or N_EVALS // n_searches, name_of(model), time.monotonic()
    count = problem.space.count()
    is_large = min(budget, count) >= _LEAST_EVALS and not count <= (n_evals or 0)
    if not is_large or (sample := _sample_problem(searcher, model, problem)) is None:
        return searcher.run(searcher.algorithm(problem, n_evals, seconds, n_searches), name)

    planned = budget - int(_FULL_SHARE * budget)
    scouts = searcher.algorithm(sample, planned, seconds and seconds * _SCOUTING_TIME)
    order = searcher.explore(scouts, sample.folds.n_rows).ranking(sample.rankings()["f_score"])
    front = scouts.ledger.X
    if searcher.interrupted:
        return searcher.run(searcher.algorithm(problem, len(front), None, initial=front), name)

    longest = _LONGEST_PREFIX * front[-1].sum()
    initial = np.vstack([front[::-1], problem.space.prefixes([order], _PREFIX_RATIO, longest)])
    problem.known_rankings = problem.rankings() | {"scouted": order}
    n_evals = max(int((budget - planned) * scouts.ledger.n_eval / planned), 1)
    seconds = seconds and start + seconds - time.monotonic()
    return searcher.run(searcher.algorithm(problem, n_evals, seconds, initial=initial), name)


def _sample_problem(
    searcher: Searcher, model: Model, problem: FeatureSelectionProblem
) -> FeatureSelectionProblem | None:
    """The same problem on a sample of the rows, if scouting is allowed and pays."""
    settings, n_rows = searcher.settings, problem.folds.n_rows
    own = settings.initial, settings.patience, searcher.inherited
    is_default = settings.algorithm == "guided" and all(given is None for given in own)
    if not (is_default and n_rows >= _LEAST_ROWS and problem.scorer.predictor.is_compiled):
        return None
    size = max(int(_ROW_SHARE * n_rows), _LEAST_SCOUTED)
    try:
        scout = searcher.on(searcher.whole, max_rows=size)
        sample = scout.problem_for(model, is_short=searcher.chooses_model)
    except ValueError:  # the user's folds or score may not suit so few rows
        return None
    sample.known_rankings = problem.rankings()
    return sample if 2 * sample.folds.n_rows <= n_rows else None
