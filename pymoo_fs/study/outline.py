"""What results need to know of a study's problems and algorithms, without their data and code."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pymoo_fs.indicators import WEIGHT


@dataclass(frozen=True, eq=False, kw_only=True)
class Outline:
    """A problem.

    Attributes:
        features: Their names. A test function has none.
        facts: Its row in the report's table of protocols.
        weight, front: As in its `Protocol`.
        scores: The names of the user's scorers.
    """

    name: str
    facts: dict[str, str]
    features: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    weight: float = WEIGHT
    front: str = "evaluated"
    scores: list[str] = field(default_factory=list)
    holds_out: bool = False
    has_costs: bool = False


class Variant(NamedTuple):
    """An algorithm. One from a grid has the `family`'s label and its own `point` of that grid."""

    label: str
    settings: str
    family: str
    point: dict[str, Any]
