"""One run of a study, and its row in the table of runs."""

import json
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_fs.indicators import hypervolume, igd, igd_plus, reference_front, weighted_fitness
from pymoo_fs.study.metrics import IDENTITY
from pymoo_fs.study.outline import Outline

FEW_GENERATIONS = 5


class Run(NamedTuple):
    """`record` is what the store holds under `key`, or a `Failure`."""

    case: Outline
    algorithm: str
    seed: int
    key: str
    record: Any

    @property
    def identity(self) -> tuple[str, str, int]:
        return self.case.name, self.algorithm, self.seed

    def judged(self) -> "Run":
        """With the front that its problem asks for in the place of the other."""
        other = self.record.get("population", {}) if self.case.front == "population" else {}
        return self._replace(record=self.record | other)

    def objectives(self, held_out: bool = False) -> np.ndarray:
        """The (error, size) of each subset on the front."""
        F = np.array(self.record["front"])
        return np.column_stack([self.record["test_errors"], F[:, 1]]) if held_out else F

    def features(self, row: int) -> list[str]:
        """The names of the features of one subset on the front."""
        names = self.case.features
        return [names[j] for j in positions(self.record["masks"][row], len(names))]

    def front(self) -> pd.DataFrame:
        if not self.case.features:
            return pd.DataFrame({"value": self.objectives()[0], "point": [self.record["point"]]})
        error, cost = self.objectives().T
        features = [self.features(row) for row in range(len(error))]
        table = {
            "size": list(map(len, features)),
            "error": error,
            "test_error": self.record["test_errors"] or np.nan,
            "chosen": np.arange(len(error)) == self.record["chosen"],
            "features": features,
        }
        return pd.DataFrame(table | ({"cost": cost} if self.case.has_costs else {}))

    def row(self, references: dict[bool, np.ndarray]) -> dict[str, Any]:
        """`references` has the best known front of its split, in the search and held out."""
        record, F = self.record, self.objectives()
        scale, chosen = np.array(record["scale"]), record["chosen"]
        row = dict(zip(IDENTITY, self.identity, strict=True))
        row |= {name: record[name] for name in ("n_evals", "generations", "seconds")}
        row["few_generations"] = record["generations"] < FEW_GENERATIONS
        if not self.case.features:
            return row | {"value": F[0, 0]}
        features = self.features(chosen)
        row |= {
            "fitness": weighted_fitness(F, scale, self.case.weight)[chosen],
            "size": len(features),
            "selection_ratio": len(features) / len(self.case.features),
            "cost": F[chosen, 1] if self.case.has_costs else np.nan,
            "front_size": len(F),
            "features": json.dumps(features, ensure_ascii=False),
        }
        for held_out, reference in references.items():
            prefix, points = "test_" * held_out, self.objectives(held_out)
            row[f"{prefix}error"] = points[chosen, 0]
            row[f"{prefix}hv"] = hypervolume(points, scale)
            for distance in (igd, igd_plus):
                row[prefix + distance.__name__] = distance(
                    reference_front(points), reference, scale
                )
        held_out_metrics = {f"test_{name}": v for name, v in record["test_metrics"].items()}
        return row | held_out_metrics | record.get("search_metrics", {})


def positions(mask: str, count: int) -> list[int]:
    """Which of `count` features a stored mask has."""
    bits = np.unpackbits(np.frombuffer(bytes.fromhex(mask), np.uint8), count=count)
    return np.flatnonzero(bits).tolist()
