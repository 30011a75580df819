"""MATLAB files."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from pymoo_fs.data.dataset import DataError, failing_as, listing
from pymoo_fs.data.source import TARGET_NAMES, Options, Source, check_size
from pymoo_fs.data.sparse import MOST_READ_DENSE, from_sparse
from pymoo_fs.kinds import Table

_FEATURES = ("x", "fea", "features", "data")
_TARGETS = ("y", "gnd", "labels", *TARGET_NAMES)


def read_mat(path: Path, options: Options) -> Source:
    """Read a matrix and a vector of labels, or one matrix that holds both."""
    from scipy.io import loadmat

    with failing_as("The file is not a readable MAT file of version 7 or older"):
        content = loadmat(path, spmatrix=False)
    variables = {name: value for name, value in content.items() if name[:2] != "__"}
    notices: list[str] = []
    shapes = {name: value.shape for name, value in variables.items()}
    x_name, y_name = _choose(shapes, notices, labelled=options.schema is None)
    X = variables[x_name]
    if X.ndim != 2 or X.dtype.kind not in "biuf":
        raise DataError(f"{x_name} must be a matrix of real numbers.")
    y = None if y_name is None else _vector(variables[y_name], y_name)
    if y is not None and len(y) != X.shape[0]:
        if len(y) != X.shape[1]:
            raise DataError(f"{x_name} has {X.shape[0]:,} rows, but {y_name} has {len(y):,}.")
        X = X.T
        notices.append(f"{x_name} has one column for each label, so it was transposed.")
    elif y is not None and len(y) == X.shape[1]:
        notices.append(f"{x_name} is square. Its rows, not its columns, were taken as the samples.")
    if issparse(X) and (options.schema or X.shape[0] * X.shape[1] > MOST_READ_DENSE):
        source = from_sparse(X, 1, None if y is None else pd.Series(y, name=y_name), options)
        source.textual = set(source.targets if y is not None and y.dtype != float else ())
        source.notices += notices
        return source
    check_size(rows=X.shape[0], columns=X.shape[1])
    X = X.toarray() if issparse(X) else X
    frame = pd.DataFrame(X, range(1, len(X) + 1), [""] * X.shape[1], dtype=float)
    if y is None:
        return Source(frame, positional=True, notices=notices)
    frame[y_name], last = y, X.shape[1]
    textual = set() if y.dtype == float else {last}
    return Source(frame, textual=textual, targets=[last], positional=True, notices=notices)


def _choose(
    shapes: Mapping[str, tuple[int, ...]], notices: list[str], *, labelled: bool
) -> tuple[str, str | None]:
    """The variables of the features and of the labels: by their usual names, else by shape."""
    by_name = {name.lower(): name for name in shapes}
    xs, ys = ([by_name[n] for n in usual if n in by_name] for usual in (_FEATURES, _TARGETS))
    for first, *others in filter(lambda names: len(names) > 1, (xs, ys)):
        notices.append(f"The variable {first!r} was read, and not {listing(others)}.")
    matrices = [name for name, shape in shapes.items() if len(shape) == 2 and min(shape) > 1]
    matrices = xs[:1] or [name for name in matrices or shapes if name not in ys]
    if len(matrices) == 1:
        (x_name,) = matrices
        vectors = ys[:1] or [
            name
            for name, shape in shapes.items()
            if name != x_name and np.prod(shape) == max(shape) > 1 and max(shape) in shapes[x_name]
        ]
        vectors = [name for name in vectors if max(shapes[name]) == shapes[x_name][0]] or vectors
        if len(vectors) == 1:
            return x_name, vectors[0]
        if xs or not labelled:
            return x_name, None
    raise DataError(
        "Expected one matrix and one vector of labels, or the variables X and Y, but found: "
        f"{listing(list(shapes))}."
    )


def _vector(value: Table, name: str) -> np.ndarray:
    if np.prod(value.shape) != max(value.shape) or value.dtype.kind not in "biufUO":
        raise DataError(f"{name} must hold one label for each row, but has shape {value.shape}.")
    value = value.toarray() if issparse(value) else value
    if value.dtype == object:  # A cell array: each label is an array of its own.
        return np.array([cell.flat[0] if cell.size else None for cell in value.flat], dtype=object)
    return value.ravel().astype(object if value.dtype.kind == "U" else float)
