"""From a subset of columns to its cross-validated error."""

from pymoo_fs.scoring import elm, estimators, linear, ruled  # noqa: F401  (each is a predictor)
from pymoo_fs.scoring.folds import Folds
from pymoo_fs.scoring.knn import votes  # noqa: F401
from pymoo_fs.scoring.scorer import Scorer
from pymoo_fs.scoring.tables import take
from pymoo_fs.scoring.target import Target

__all__ = ["Folds", "Scorer", "Target", "take"]
