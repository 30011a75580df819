"""Loading the papers' data sets by name.

Every source gives a frame of the same form: numeric features, "class", and perhaps "subject".
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pymoo_fs.data.catalogue import FOLDER_VARIABLE, DatasetInfo, dataset_info, local_file
from pymoo_fs.data.dataset import DataError, Dataset, failing_as
from pymoo_fs.data.downloads import by_hand, download, refuse_if_offline

# Each bundled loader, and the code that the files use for each of its classes.
_BUNDLED = {
    "breast_ew": ("load_breast_cancer", (1, 0)),
    "iris": ("load_iris", (0, 1, 2)),
    "wine": ("load_wine", (1, 2, 3)),
}
_WITH_A_RULE = ("exactly", "m_of_n")
_OPENML_SUBJECTS = ("molecule_name", "id")
_OPENML_EXTRAS = ("conformation_name", "ID")
_RECORDINGS_PER_SPEAKER = 3

_Parts = tuple[pd.DataFrame, pd.Series, pd.Series | None]


class UnavailableError(DataError):
    """No source supplied a named data set. The message says where to get it."""


def load_dataset(name: str) -> Dataset:
    """Load one of the data sets that `dataset_names` lists.

    It is read from NAME.csv.gz in the folder that PYMOO_FS_DATA names, else from scikit-learn,
    else from a pinned download or OpenML. A generator is the last resort. All columns are kept,
    and categories are coded as numbers, as in the papers.

    Raises:
        UnavailableError: If no source supplies the set.
        DataError: If the name is unknown, or your own copy's shape is wrong.
    """
    info = dataset_info(name)
    name, notices = info.name, [info.note] if info.note else []
    try:
        X, y, groups = _load(info)
    except UnavailableError as error:
        if name not in _WITH_A_RULE:
            raise
        name, (X, y, groups) = f"{name}_regenerated", _checked(info, _generate(info))
        notices.append(f"Regenerated from the set's rule: these are not the papers' rows. {error}")
    if info.grouped_by and groups is None:
        notices.append(
            f"This copy does not say which {info.grouped_by} each row belongs to, so errors "
            "measured on it will look too low."
        )
    if groups is not None:
        groups = groups.rename(info.grouped_by or "subject")
    return Dataset(name, X, y, groups, notices=notices, credit=info.credit)


def _load(info: DatasetInfo) -> _Parts:
    if info.source == "file":
        return _checked(info, _from_file(info))
    if info.source == "scikit-learn":
        return _checked(info, _from_scikit_learn(info))
    subject = f", the {info.grouped_by} in 'subject'" if info.grouped_by else ""
    own_copy = (
        f"{info.name}.csv.gz ({info.rows:,} rows, {info.features:,} numeric features{subject} "
        f"and the label in 'class') in a folder, and set {FOLDER_VARIABLE} to that folder."
    )
    if info.source == "unavailable":
        raise UnavailableError(f"{info.name} cannot be downloaded. {info.note} Put {own_copy}")
    is_pinned = info.source == "download"
    try:
        with failing_as(f"{'Its host' if is_pinned else 'OpenML'} did not supply {info.name}"):
            return _checked(info, download(info.name) if is_pinned else _from_openml(info))
    except DataError as error:
        page = f"It is at https://www.openml.org/d/{info.openml_id}. Put"
        cure = f"{by_hand(info.name)}, or put" if is_pinned else page
        raise UnavailableError(f"{error} {cure} {own_copy}") from error


def _checked(info: DatasetInfo, frame: pd.DataFrame) -> _Parts:
    """The features, the labels and any subjects."""
    origin = f"{info.name}.csv.gz" if info.source == "file" else f"{info.source}'s {info.name}"
    if "class" not in frame or frame["class"].isna().any():
        raise DataError(f"{origin} needs a label for every row, in a column named 'class'.")
    y, features = frame["class"], frame.drop(columns=["class", "subject"], errors="ignore")
    found, expected = (*features.shape, y.nunique()), (info.rows, info.features, info.classes)
    if found != expected:
        raise DataError(f"{origin} has (rows, features, classes) = {found}, not {expected}.")
    with failing_as(f"{origin} has a feature that is not coded as numbers"):
        X = pd.DataFrame(features.to_numpy(dtype=float), columns=features.columns)
    return X, y, frame.get("subject")


def _from_file(info: DatasetInfo) -> pd.DataFrame:
    with failing_as(f"{info.name}.csv.gz cannot be read"):
        frame = pd.read_csv(local_file(f"{info.name}.csv.gz"), low_memory=False)
    if path := local_file(f"groups/{info.name}.csv"):
        with failing_as(f"{path} does not give a group for each row"):
            subjects = pd.read_csv(path).iloc[:, 0].dropna().to_numpy()
            frame = frame.copy().assign(subject=subjects)
    return frame


def _from_scikit_learn(info: DatasetInfo) -> pd.DataFrame:
    from sklearn import datasets

    loader, codes = _BUNDLED[info.name]
    X, y = getattr(datasets, loader)(return_X_y=True, as_frame=True)
    return X.assign(**{"class": np.take(codes, y)})


def _generate(info: DatasetInfo) -> pd.DataFrame:
    """Random bits, of which the odd ones up to f11 count: exactly, or at least, three are set."""
    bits = np.random.default_rng(0).integers(2, size=(info.rows, info.features))
    ones = bits[:, 0:11:2].sum(axis=1)
    holds = ones == 3 if info.name == "exactly" else ones >= 3
    frame = pd.DataFrame(bits, columns=[f"f{j + 1}" for j in range(info.features)])
    return frame.assign(**{"class": 1 + holds})


def _from_openml(info: DatasetInfo) -> pd.DataFrame:
    from sklearn.datasets import fetch_openml

    target = "selector" if info.name == "liver_disorders" else "default-target"
    refuse_if_offline()
    # Only as arrays do categories keep their declared order, which the files' codes follow.
    fetched = fetch_openml(
        data_id=info.openml_id, target_column=target, as_frame=False, parser="liac-arff"
    )
    frame = pd.DataFrame(fetched.data, columns=fetched.feature_names)
    for name in frame.columns.intersection(list(fetched.categories)):
        frame[name] = frame[name].map(pd.Series(_codes(fetched.categories[name])))
    labels, classes = pd.factorize(fetched.target, sort=True)
    y = pd.Series(_codes(classes)[labels])
    frame["class"] = y
    if info.grouped_by:
        frame = frame.drop(columns=list(_OPENML_EXTRAS), errors="ignore")
        frame = frame.rename(columns=dict.fromkeys(_OPENML_SUBJECTS, "subject"))
    if info.name == "parkinsons_speech" and "subject" not in frame:
        speakers = np.arange(len(y)) // _RECORDINGS_PER_SPEAKER
        # The id column may be hidden. Consecutive rows are trusted only if their labels agree.
        if (y.groupby(speakers).nunique() == 1).all():
            frame["subject"] = speakers
    return frame


def _codes(categories: Sequence[object]) -> np.ndarray:
    """Code categories by their position, unless they are whole numbers already."""
    numbers = pd.to_numeric(pd.Series(categories), errors="coerce")
    return numbers.to_numpy(dtype=np.int64) if (numbers % 1 == 0).all() else np.arange(len(numbers))
