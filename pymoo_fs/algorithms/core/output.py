"""The table that `verbose=True` prints."""

from pymoo.core.algorithm import Algorithm
from pymoo.util.display.column import Column
from pymoo.util.display.output import Output

from pymoo_fs.indicators import hypervolume


class SearchOutput(Output):
    """A line per generation: the front's size and hypervolume, and the fittest subset."""

    def initialize(self, algorithm: Algorithm) -> None:
        names = ["front", "hypervolume", "search error", "size"] if algorithm.on_subsets else []
        self.columns += [Column(name, width=max(len(name), 6)) for name in names]
        self.columns.append(Column("fitness", width=12))

    def update(self, algorithm: Algorithm) -> None:
        super().update(algorithm)
        front, best = algorithm.ledger.F, algorithm.best
        values = [f"{best.fitness:.6g}"]
        if algorithm.on_subsets:
            volume = hypervolume(front, algorithm.problem)
            values[:0] = [str(len(front)), f"{volume:.6f}", f"{best.F[0]:.6g}", f"{best.F[1]:g}"]
        for column, value in zip(self.columns[2:], values, strict=True):
            column.set(value)
