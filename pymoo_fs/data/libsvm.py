"""LIBSVM's format: a label, then "index:value" for each value that is not 0."""

import io
import re

import numpy as np
import pandas as pd

from pymoo_fs.data.dataset import failing_as
from pymoo_fs.data.source import Options, Source, check_size

_NUMBER = r"[+-]?[\d.]+(?:[eE][+-]?\d+)?"
_LINE = re.compile(rf"(?:{_NUMBER}(?:,\d+)*(?:\s+|$))?(?:(?:\d+|qid):{_NUMBER}(?:\s+|$))*")
_CLOCK = re.compile(r"[0-2]?\d:[0-5]\d")


def is_libsvm(text: bytes) -> bool:
    """Whether a text starts with lines of pairs, and these are not times of day."""
    head = text[:20_000].rpartition(b" ")[0].rstrip() if len(text) > 20_000 else text
    lines = [line.partition("#")[0].strip() for line in head.decode().split("\n")[:40]]
    if not all(map(_LINE.fullmatch, lines)):
        return False
    return not all(map(_CLOCK.fullmatch, re.findall(r"\S+:\S+", " ".join(lines))))


def read_libsvm(text: bytes, options: Options) -> Source:
    """Read the values with index N as "column_N", and put the label after them."""
    from sklearn.datasets import load_svmlight_file

    text = re.sub(rb"(?m)^[ \t]*(?=\d+:)", b"nan ", text)  # New rows need no label.
    with failing_as("The file is not valid LIBSVM with one label a row"):
        X, y = load_svmlight_file(io.BytesIO(text), zero_based=True)
    first = 0 if 0 in X.indices else 1
    check_size(rows=X.shape[0], columns=X.shape[1] - first)
    names = [f"column_{index}" for index in range(first, X.shape[1])]
    frame = pd.DataFrame(X[:, first:].toarray(), np.arange(len(y)) + 1, names)
    if options.schema:  # An index that no row has is 0 in all of them.
        needed = [name for name in options.schema.names if re.fullmatch(r"column_\d+", name)]
        frame = frame.reindex(columns=list(dict.fromkeys(names + needed)), fill_value=0.0)
    frame["label"] = y
    return Source(frame, targets=[frame.shape[1] - 1], positional=True)
