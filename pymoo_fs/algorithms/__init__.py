"""Searches over feature subsets, each a pymoo `Algorithm`."""

from pymoo_fs.algorithms.baselines.exhaustive import Exhaustive
from pymoo_fs.algorithms.baselines.nsga2 import SubsetNSGA2
from pymoo_fs.algorithms.baselines.random_search import RandomSearch
from pymoo_fs.algorithms.bmsgo import BMSGO, MSGO
from pymoo_fs.algorithms.core.adapter import MultiObjective, SingleObjective
from pymoo_fs.algorithms.core.base import Members, Phase, Search
from pymoo_fs.algorithms.core.lifecycle import state
from pymoo_fs.algorithms.guided import Guided
from pymoo_fs.algorithms.gwo_srs import GWOSRS
from pymoo_fs.algorithms.ibbo import IBBO
from pymoo_fs.algorithms.mhgs import MHGS
from pymoo_fs.algorithms.ncobl_mofsa import NCOBLMOFSA
from pymoo_fs.algorithms.registry import algorithm_names, get_algorithm, register_algorithm

__all__ = [
    "BMSGO",
    "GWOSRS",
    "IBBO",
    "MHGS",
    "MSGO",
    "NCOBLMOFSA",
    "Exhaustive",
    "Guided",
    "Members",
    "MultiObjective",
    "Phase",
    "RandomSearch",
    "Search",
    "SingleObjective",
    "SubsetNSGA2",
    "algorithm_names",
    "get_algorithm",
    "register_algorithm",
    "state",
]
