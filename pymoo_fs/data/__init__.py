"""Training tables from users' files, and the papers' data sets by name."""

from pymoo_fs.data.catalogue import DatasetInfo, dataset_info, dataset_names
from pymoo_fs.data.dataset import DataError, Dataset
from pymoo_fs.data.named import load_dataset
from pymoo_fs.data.reader import read_table

__all__ = [
    "DataError",
    "Dataset",
    "DatasetInfo",
    "dataset_info",
    "dataset_names",
    "load_dataset",
    "read_table",
]
