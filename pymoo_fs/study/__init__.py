"""Studies: algorithms x data sets x seeds, with tables, statistics and a report."""

from pymoo_fs.plots import Math
from pymoo_fs.study.cases import read_suite
from pymoo_fs.study.index import load_study
from pymoo_fs.study.lineup import read_lineup
from pymoo_fs.study.output import write_study
from pymoo_fs.study.paper import paper_table
from pymoo_fs.study.protocol import Protocol
from pymoo_fs.study.results import Study
from pymoo_fs.study.runner import run_study

__all__ = [
    "Math",
    "Protocol",
    "Study",
    "load_study",
    "paper_table",
    "read_lineup",
    "read_suite",
    "run_study",
    "write_study",
]
