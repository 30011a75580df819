"""The default search."""

from pymoo_fs.algorithms.guided.search import Guided

__all__ = ["Guided"]
