"""LIBSVM's format: a label, then "index:value" for each value that is not 0."""

import io
import re

import pandas as pd

from pymoo_fs.data.dataset import failing_as
from pymoo_fs.data.source import Options, Source
from pymoo_fs.data.sparse import from_sparse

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
    return from_sparse(X[:, first:], first, pd.Series(y, name="label"), options)
