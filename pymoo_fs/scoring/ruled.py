"""A decision rule on top of any other predictor."""

from collections.abc import Callable, Set
from dataclasses import replace

import numpy as np

from pymoo_fs.models.needs import weight_keyword
from pymoo_fs.models.rule import DecisionRule, class_factors, has_fractions, shares_of
from pymoo_fs.scoring.predictor import CrossValidation, Outcome, Predictor, predictor_for
from pymoo_fs.scoring.target import Predictions


class RuledPredictor(Predictor):
    """Applies a `DecisionRule` to its estimator's output, with each fold's own class shares."""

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
        if not weight_keyword(estimator):
            target = replace(target, weights=None)
        factors = [
            class_factors(
                target.values[rows], target.weights_of(rows), target.n_classes, self._power
            )
            for rows, _ in folds
        ]
        self._factors = np.repeat(factors, folds.sizes, axis=0)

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

    def _decide(self, predicted: Predictions) -> Predictions:
        """The probabilities are reweighted too, so that a search's losses follow the rule."""
        if predicted.proba is None:
            assert predicted.decision is not None
            shares = shares_of(predicted.decision) * self._factors
            return predicted._replace(values=shares.argmax(axis=2))
        shares = predicted.proba * self._factors
        values = shares.argmax(axis=2)
        shares /= np.einsum("src->sr", shares)[..., None]
        return predicted._replace(values=values, proba=shares)
