"""How earlier releases named things, so that what they stored is still found under its hash."""

from pymoo_fs.models.rule import has_fractions
from pymoo_fs.problems.task import as_target
from pymoo_fs.scoring import Target

# A class is known in a hash by its first home.
FIRST_HOMES = {"pymoo_fs.models.papers": "pymoo_fs.classifiers"}


def as_hashed(target: Target) -> Target:
    """Fractional classes enter a hash as text."""
    if target.classes is None or not has_fractions(target.classes):
        return target
    return as_target(target.labels.astype(str), target.values)


def last_as_positive(target: Target) -> int:
    """The positive class of the first release: 1, else the last."""
    classes = [] if target.classes is None else target.classes.tolist()
    return classes.index(1) if 1 in classes else len(classes) - 1


def later_additions(target: Target) -> list[object]:
    """What enters a hash only where it differs from all that the first release knew."""
    has_own_positive = target.n_classes == 2 and target.positive != last_as_positive(target)
    return (
        [target.weights, target.positive] if target.weights is not None or has_own_positive else []
    )
