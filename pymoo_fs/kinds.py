"""Names for the kinds of argument that users give."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.model_selection import BaseCrossValidator

TableLike: TypeAlias = ArrayLike | pd.DataFrame | sparse.sparray
# A checked one: an array, a sparse array or a DataFrame, which a type checker cannot tell apart.
Table: TypeAlias = Any

Column: TypeAlias = str | int
Columns: TypeAlias = Column | Iterable[Column] | None  # names, positions or a mask
ColumnGroups: TypeAlias = Iterable[Columns] | Mapping[str, Columns] | None
Costs: TypeAlias = ArrayLike | Mapping[Column, float] | None

Splitting: TypeAlias = int | BaseCrossValidator | Iterable[Iterable[ArrayLike]] | None
Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None
