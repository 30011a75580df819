"""The one protocol by which subsets become out-of-fold predictions."""

from collections.abc import Callable, Set
from dataclasses import dataclass
from typing import ClassVar, TypeVar

import numpy as np
from sklearn.base import BaseEstimator

from pymoo_fs.kinds import Table
from pymoo_fs.scoring.folds import Folds
from pymoo_fs.scoring.target import Predictions, Target

Outcome = TypeVar("Outcome")


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """An estimator, and the encoded rows and the folds to try it on.

    `function` is a scoring function that needs the fitted model itself. For k-NN, the last
    `n_coded` columns may hold the codes of categories.
    """

    estimator: BaseEstimator
    X: Table
    target: Target
    folds: Folds
    seed: int
    function: Callable[..., float] | None = None
    n_coded: int = 0


class Predictor:
    """Cross-validates an estimator on subsets of the columns. A subclass registers itself.

    Its predictions for a mask must not depend on the batch or on the number of threads.
    """

    _registry: ClassVar[list[type["Predictor"]]] = []
    is_general: ClassVar[bool] = False  # it fits any estimator, and so is the last resort

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Predictor._registry.append(cls)

    def __init__(self, trial: CrossValidation) -> None:
        raise NotImplementedError

    @classmethod
    def covers(cls, trial: CrossValidation) -> bool:
        """Whether it predicts what scikit-learn would."""
        raise NotImplementedError

    @property
    def is_compiled(self) -> bool:
        """Whether a subset costs far less than fitting the estimator on it."""
        return not self.is_general

    def map(
        self,
        judge: Callable[[Predictions], Outcome],
        masks: np.ndarray,
        methods: Set[str],
        n_jobs: int | None,
    ) -> list[Outcome | Exception]:
        """`judge` the predictions of consecutive slices of `masks`.

        They hold at least the output of the estimator's `methods`. A mask that fails is a slice
        of its own, and gives its exception.
        """
        raise NotImplementedError


def predictor_for(trial: CrossValidation) -> Predictor:
    """The fastest predictor that covers a trial."""
    kinds = [kind for kind in Predictor._registry if kind.is_general or not trial.function]
    kinds.sort(key=lambda kind: kind.is_general)
    return next(kind for kind in kinds if kind.covers(trial))(trial)
