"""Studies: algorithms x data sets x seeds, with tables, statistics and a report."""

from pymoo_fs.study.cases import read_suite
from pymoo_fs.study.lineup import read_lineup
from pymoo_fs.study.output import write_study
from pymoo_fs.study.protocol import Protocol
from pymoo_fs.study.results import Study
from pymoo_fs.study.runner import run_study

__all__ = ["Protocol", "Study", "read_lineup", "read_suite", "run_study", "write_study"]
