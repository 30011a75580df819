"""A model's `class_weight` on each training fold."""

import numpy as np
from sklearn.utils.class_weight import compute_class_weight


def class_weights(
    setting: dict[object, float] | str | None, labels: np.ndarray | None, amounts: np.ndarray
) -> np.ndarray:
    """The factor of each [fold, class]. "balanced" evens out the `amounts` of the classes present.

    Raises:
        ValueError: A dict does not suit the classes of some fold.
    """
    factors, present = np.ones(amounts.shape), amounts > 0
    if setting == "balanced":
        even = amounts.sum(axis=1, keepdims=True) / present.sum(axis=1, keepdims=True)
        np.divide(even, amounts, out=factors, where=present)
    elif setting and labels is not None:
        for seen in np.unique(present, axis=0):
            cells = np.ix_((present == seen).all(axis=1), seen)
            factors[cells] = compute_class_weight(setting, classes=labels[seen], y=labels[seen])
    return factors
