"""The rivals that the papers compare against."""

from pymoo_fs.algorithms.entry import Entry

BASELINES: dict[str, Entry] = {}
