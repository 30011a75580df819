"""Training tables from users' files, and the papers' data sets by name."""

from pymoo_fs.data.catalogue import DatasetInfo, dataset_info, dataset_names
from pymoo_fs.data.dataset import DataError, Dataset
from pymoo_fs.data.leaks import leaking_columns
from pymoo_fs.data.named import UnavailableError, load_dataset
from pymoo_fs.data.new_rows import NewRows, read_rows
from pymoo_fs.data.reader import read_table
from pymoo_fs.data.schema import Schema
from pymoo_fs.data.screening import names_subjects

__all__ = [
    "DataError",
    "Dataset",
    "DatasetInfo",
    "NewRows",
    "Schema",
    "UnavailableError",
    "dataset_info",
    "dataset_names",
    "leaking_columns",
    "load_dataset",
    "names_subjects",
    "read_rows",
    "read_table",
]
