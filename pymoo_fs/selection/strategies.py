"""How the selector spends its budget: on one search, on choosing a model too, or on a shortlist."""

import time
from dataclasses import replace

import numpy as np
from pymoo.core.result import Result

from pymoo_fs.models.names import name_of
from pymoo_fs.problems.encoder import stays_sparse
from pymoo_fs.scoring.metric import takes_any_predictions
from pymoo_fs.selection.model_choice import ModelChoice, best_of, scored
from pymoo_fs.selection.picking import Pick, Picks, stable_subset
from pymoo_fs.selection.preparation import default_scoring
from pymoo_fs.selection.scouting import search_under
from pymoo_fs.selection.searching import Searcher
from pymoo_fs.selection.shortlist import Shortlist, promising_subsets

RESAMPLES, _LEFT_OUT = 11, 0.3  # for the stable pick
_SEARCH_TIME = 0.8  # of max_time; the pick may need the rest
_LEAST_TIME = 0.25  # of max_time, however long it took to prepare
_TIME_OF_EACH = 0.35  # of that, for each of two searches whose models are still to be compared
_LEAST_TO_SHARE, _EVALS_TO_PROPOSE = 20, 250
_FEW_SUBSETS = 15  # which a slow model may as well try all of
_PER_SLOW_FEATURE, _MOST_PER_FEATURE = 5.0, 0.005  # as in `best_of`, and as a share of the loss


def search(searcher: Searcher, started: float) -> tuple[Result, Picks]:
    """A front and its picks, for a fit that `started` then. Ctrl-C keeps the best so far."""
    is_stable, seconds = searcher.settings.pick == "stable", searcher.settings.max_time
    if seconds is not None:
        seconds = max(started + seconds - time.monotonic(), _LEAST_TIME * seconds)
        seconds *= _SEARCH_TIME / (1 + RESAMPLES * is_stable)
    result, picks = _once(searcher, seconds)
    if is_stable:
        pick, masks = picks.by_rule["auto"], _resampled_picks(searcher, seconds)
        if not searcher.interrupted:
            mask = stable_subset(result.problem, masks)
            pick = Pick(mask, float(result.problem.evaluate(mask)[0]), pick.recipe)
        picks.by_rule["stable"] = pick
    if searcher.space is not None:
        picks.widen(searcher.space)
    return result, picks


def _resampled_picks(searcher: Searcher, seconds: float | None) -> list[np.ndarray]:
    sample, masks = searcher.sample, list[np.ndarray]()
    while len(masks) < RESAMPLES and not searcher.interrupted:
        kept, _ = sample.rows.set_aside(_LEFT_OUT, [sample.seed, len(masks)])
        other = searcher.on(sample.take(kept))
        try:
            masks.append(_once(other, seconds)[1].by_rule["auto"].mask)
        except KeyboardInterrupt:
            other.note_interrupt()
        searcher.n_evals, searcher.interrupted = searcher.n_evals + other.n_evals, other.interrupted
    return masks


def _once(searcher: Searcher, seconds: float | None) -> tuple[Result, Picks]:
    settings, problem = searcher.settings, searcher.problem
    if searcher.chooses_model:
        return _with_model_choice(searcher, seconds)
    is_default = (
        settings.algorithm == "guided" and settings.n_evals is None and settings.initial is None
    )
    is_slow = not problem.scorer.predictor.is_compiled and problem.space.count() > _FEW_SUBSETS
    if (
        is_default
        and is_slow
        and not (searcher.whole.is_plain or stays_sparse(searcher.sample.rows.X))
    ):
        return _with_shortlist(searcher, seconds)
    found = search_under(searcher, searcher.model, problem, settings.n_evals, seconds)
    searcher.budget = searcher.n_evals
    return found


def _with_model_choice(searcher: Searcher, seconds: float | None) -> tuple[Result, Picks]:
    """Search under k-NN and under the linear model, with half the budget each, and choose."""
    knn = searcher.problem
    linear = searcher.problem_for("linear", True)
    total = searcher.settings.n_evals
    linear.known_rankings = knn.known_rankings
    seconds = seconds and seconds * _TIME_OF_EACH
    # Half of a tiny budget is no search, and a budget that covers every subset is not split.
    is_shared = total is None or not (
        total < _LEAST_TO_SHARE or total // 2 < knn.space.count() <= total
    )
    n_evals = total and total - total // 2 * is_shared
    found = {"knn": search_under(searcher, "knn", knn, n_evals, seconds, n_searches=2)}
    try:
        if is_shared and not searcher.interrupted:
            n_evals = searcher.n_evals if searcher.timed_out else total and total // 2
            found["linear"] = search_under(searcher, "linear", linear, n_evals, seconds, 2)
        searcher.budget = searcher.n_evals
        if not searcher.interrupted:
            masks = {name: picks.by_rule["auto"].mask for name, (_, picks) in found.items()}
            pick = ModelChoice(linear, knn).with_subset(
                masks.get("linear", masks["knn"]), masks["knn"]
            )
            result, picks = found.get(pick.recipe.name, found["knn"])
            picks.adopt(pick)
            return result, picks
    except KeyboardInterrupt:
        searcher.note_interrupt()
    return found["knn"]


def _with_shortlist(searcher: Searcher, seconds: float | None) -> tuple[Result, Picks]:
    """Let the fast models propose subsets, and fit the slow one only on those."""
    settings, slow, start = searcher.settings, searcher.problem, time.monotonic()
    quiet = {"estimator": None, "scale": "auto", "callback": None, "verbose": False}
    scoring = searcher.whole.scoring
    scoring = scoring if takes_any_predictions(scoring) else default_scoring(slow.target)
    fast = searcher.on(replace(searcher.whole, scoring=scoring), **quiet)
    linear, masks = fast.problem_for("linear", True), []
    linear.known_rankings = fast.problem.known_rankings
    for problem in (fast.problem, linear):
        _, picks = fast.run(fast.algorithm(problem, _EVALS_TO_PROPOSE, seconds and seconds / 8), "")
        if fast.interrupted:
            raise KeyboardInterrupt
        masks.append(picks.by_rule["auto"].mask)

    size = settings.max_features if isinstance(settings.pick, str) else settings.pick
    subsets, name = promising_subsets(slow, linear, masks, size), name_of(settings.estimator)
    limit = ("time", max(start + seconds - time.monotonic(), 1e-6)) if seconds else ("n_gen", 1)

    def best(result: Result) -> Pick:
        tried = subsets[: result.algorithm.ledger.n_eval]
        charge = min(_PER_SLOW_FEATURE, _MOST_PER_FEATURE * slow.scorer.metric.effective_rows)
        return best_of(slow, scored(slow, name, tried), charge)

    return searcher.run(
        Shortlist(subsets=subsets).setup(slow, termination=limit, seed=slow.seed), name, best
    )
