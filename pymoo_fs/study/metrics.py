"""The columns of a study's table of runs that are summarised and compared."""

from typing import NamedTuple


class Column(NamedTuple):
    title: str
    higher_is_better: bool = False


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
}
TESTED = ("test_error", "test_hv", "fitness", "hv", "igd", "size")


def sign_of(metric: str) -> int:
    """The factor that makes lower values of a metric the better ones."""
    if metric not in METRICS:
        raise ValueError(f"metric must be one of {', '.join(METRICS)}, not {metric!r}")
    return -1 if METRICS[metric].higher_is_better else 1
