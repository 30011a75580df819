"""The default pick."""

from typing import Any

import numpy as np


def cautious_subset(result: Any, cut_short: bool) -> tuple[np.ndarray, float]:
    return result.best.mask, result.best.error
