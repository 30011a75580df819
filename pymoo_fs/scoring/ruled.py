"""A decision rule on top of any other predictor."""

from collections.abc import Callable, Set
from dataclasses import replace

import numpy as np

from pymoo_fs.models.needs import weight_keyword
from pymoo_fs.models.rule import DecisionRule, class_factors, has_fractions, shares_of
from pymoo_fs.scoring.folds import Folds
from pymoo_fs.scoring.jit import kernel
from pymoo_fs.scoring.predictor import CrossValidation, Outcome, Predictor, predictor_for
from pymoo_fs.scoring.target import Predictions, Target


class FoldRule:
    """Applies a `DecisionRule` to out-of-fold output, with each fold's own class shares.

    The probabilities are reweighted too, so that a search's losses follow the rule.
    """

    def __init__(self, rule: DecisionRule, target: Target, folds: Folds) -> None:
        if not weight_keyword(rule.estimator):
            target = replace(target, weights=None)
        trainings = (target.take(train) for train, _ in folds)
        factors = [class_factors(t.values, t.weights, t.n_classes, rule.power) for t in trainings]
        self._factors = np.repeat(factors, folds.sizes, axis=0)

    def __call__(self, predicted: Predictions) -> Predictions:
        if predicted.proba is None:
            assert predicted.decision is not None
            shares = shares_of(predicted.decision) * self._factors
            return predicted._replace(values=shares.argmax(axis=2))
        values = np.empty(predicted.proba.shape[:2], np.intp)
        shares = np.empty(predicted.proba.shape)
        _reweigh(predicted.proba, self._factors, values, shares)
        return predicted._replace(values=values, proba=shares)


@kernel
def _reweigh(proba: np.ndarray, factors: np.ndarray, winners: np.ndarray, out: np.ndarray) -> None:
    for s in range(proba.shape[0]):
        for i in range(proba.shape[1]):
            total, most, winner = 0.0, -1.0, 0
            for c in range(proba.shape[2]):
                out[s, i, c] = share = proba[s, i, c] * factors[i, c]
                winner = c if share > most else winner
                total, most = total + share, max(most, share)
            winners[s, i] = winner
            for c in range(proba.shape[2]):
                out[s, i, c] /= total


class RuledPredictor(Predictor):
    """Applies a `DecisionRule` to the output of its estimator's own predictor."""

    @classmethod
    def covers(cls, trial: CrossValidation) -> bool:
        return type(trial.estimator) is DecisionRule

    def __init__(self, trial: CrossValidation) -> None:
        estimator, target, folds = trial.estimator.estimator, trial.target, trial.folds
        assert target.classes is not None
        if has_fractions(target.classes):
            target = replace(target, classes=np.arange(target.n_classes))
        self._inner = predictor_for(replace(trial, estimator=estimator, target=target))
        self._power = trial.estimator.power
        self._source = (
            "predict_proba" if hasattr(estimator, "predict_proba") else "decision_function"
        )
        self._decide = FoldRule(trial.estimator, target, folds)

    @property
    def is_compiled(self) -> bool:
        return self._inner.is_compiled

    def map(
        self,
        judge: Callable[[Predictions], Outcome],
        masks: np.ndarray,
        methods: Set[str],
        n_jobs: int | None,
    ) -> list[Outcome | Exception]:
        if not self._power or "predict" not in methods:
            return self._inner.map(judge, masks, methods, n_jobs)
        wanted = (methods - {"predict"}) | {self._source}
        return self._inner.map(lambda p: judge(self._decide(p)), masks, wanted, n_jobs)
