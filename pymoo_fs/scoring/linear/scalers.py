"""The scalers that may stand before a model. Only their factors matter: no model minds a shift."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from pymoo_fs.scoring.linear.blocks import Blocks
from pymoo_fs.scoring.linear.moments import Moments

_EPS = np.finfo(float).eps


def scaler_and_model(estimator: BaseEstimator) -> tuple[BaseEstimator | None, BaseEstimator]:
    """The steps of a pipeline of a known scaler and a model. Anything else is a model as it is."""
    if (
        type(estimator) is not Pipeline
        or len(estimator.steps) not in (1, 2)
        or estimator.transform_input not in (None, Pipeline([]).transform_input)
    ):
        return None, estimator
    *scalers, model = (step for _, step in estimator.steps)
    if not all(map(_is_known, scalers)):
        return None, estimator
    return next(iter(scalers), None), model


def _is_known(scaler: BaseEstimator) -> bool:
    if type(scaler) is MinMaxScaler:
        ends = scaler.feature_range
        is_pair = isinstance(ends, tuple) and len(ends) == 2
        is_range = is_pair and all(isinstance(end, int | float) for end in ends)
        return is_range and -np.inf < ends[0] < ends[1] < np.inf and not scaler.clip
    return type(scaler) is StandardScaler


def scaler_factors(
    scaler: BaseEstimator | None, blocks: Blocks, columns: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """What the scaler of each fold multiplies each column by. It is fitted without weights.

    `levels` is the first row of the columns, from before they were shifted.
    """
    if scaler is None or not getattr(scaler, "with_std", True):
        return np.ones((len(blocks), len(columns)))
    if type(scaler) is MinMaxScaler:
        spans = blocks.reduce(np.maximum, -np.inf, columns)
        spans -= blocks.reduce(np.minimum, np.inf, columns)
        low, high = scaler.feature_range
        return (high - low) / np.where(spans < 10 * _EPS, 1, spans)
    moments = Moments.unweighted(blocks, columns)
    deviations = np.sqrt(moments.variances[:, 0])
    means = moments.means[:, 0] + (levels - columns[:, 0])
    return 1 / np.where(deviations <= moments.mass * _EPS * abs(means), 1, deviations)
