"""What the registry knows about an algorithm."""

from collections.abc import Callable
from typing import NamedTuple

from pymoo_fs.algorithms.core.base import Search


class Entry(NamedTuple):
    """`source` cites the method, and `note` says in a sentence what is reconstructed or changed."""

    build: Callable[..., Search]
    title: str
    source: str = ""
    note: str = ""
