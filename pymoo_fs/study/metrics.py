"""The columns of a study's table of runs that are summarised and compared."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Column(NamedTuple):
    """Values that are `exact` never tie for being close: 1e-30 beats 1e-12."""

    title: str
    higher_is_better: bool = False
    exact: bool = False

    @property
    def sign(self) -> int:
        """The factor that makes lower values the better ones."""
        return -1 if self.higher_is_better else 1


METRICS = {
    "test_error": Column("Held-out error"),
    "test_hv": Column("Held-out hypervolume", True),
    "fitness": Column("Search fitness"),
    "error": Column("Search error"),
    "hv": Column("Search hypervolume", True),
    "igd": Column("Search IGD"),
    "size": Column("Features"),
    "selection_ratio": Column("Selection ratio"),
    "seconds": Column("Seconds"),
    "test_accuracy": Column("Held-out accuracy", True),
    "test_balanced_accuracy": Column("Held-out balanced accuracy", True),
    "test_precision": Column("Held-out precision", True),
    "test_recall": Column("Held-out recall", True),
    "test_f1": Column("Held-out F1", True),
    "test_specificity": Column("Held-out specificity", True),
    "test_hamming_loss": Column("Held-out Hamming loss"),
    "test_ranking_loss": Column("Held-out ranking loss"),
    "test_igd": Column("Held-out IGD"),
    "test_igd_plus": Column("Held-out IGD+"),
    "igd_plus": Column("Search IGD+"),
    "front_size": Column("Subsets on the front", True),
    "accuracy": Column("Search accuracy", True),
    "balanced_accuracy": Column("Search balanced accuracy", True),
    "precision": Column("Search precision", True),
    "recall": Column("Search recall", True),
    "f1": Column("Search F1", True),
    "cost": Column("Cost"),
    "value": Column("Best value", exact=True),
}
TESTED = ("test_error", "test_hv", "fitness", "hv", "igd", "size", "value")
OF_ONE_CLASS = ("precision", "recall", "f1", "specificity")  # if there are two classes

IDENTITY = ["problem", "algorithm", "seed"]
BEFORE_METRICS = [*IDENTITY, "n_evals", "generations", "few_generations"]
AFTER_METRICS = ["test_all_features_error", "test_dummy_error", "features"]
OTHER_TABLES = ["ranks", "friedman", "algorithms", "protocols"]
TABLE_KINDS = ("_paper", "_tests", "_wins")


def score_columns(names: Iterable[str]) -> dict[str, Column]:
    """The columns of the user's scorers."""
    kinds = {"test_": "Held-out", "": "Search"}
    return {
        prefix + name: Column(f"{kind} {name}", True)
        for name in names
        for prefix, kind in kinds.items()
    }


def check_names(names: Iterable[str], taken: Iterable[str] = METRICS) -> None:
    """A metric of the user's names a column and some files."""
    used = {*taken, *BEFORE_METRICS, *AFTER_METRICS, *OTHER_TABLES}
    for name in names:
        if not (isinstance(name, str) and re.fullmatch(r"[a-z][a-z0-9_]{0,59}", name)):
            raise ValueError(f"a metric's name takes a-z, digits and '_', unlike {name!r}")
        if name in METRICS or f"test_{name}" in METRICS:
            raise ValueError(f"the name {name!r} is kept for a metric that studies report unasked")
        if {name, f"test_{name}"} & used or name.startswith("test_") or name.endswith(TABLE_KINDS):
            raise ValueError(f"the name {name!r} is kept for a column or table; choose another")
