"""The grey wolf optimiser with self-repulsion."""

from functools import partial
from typing import ClassVar

import numpy as np

from pymoo_fs.algorithms.core import transfer
from pymoo_fs.algorithms.core.base import Members, Phase, Search, state

TRANSFERS = {
    "S1": transfer.sigmoid,
    "S2": transfer.steep_sigmoid,
    "V1": transfer.tanh,
    "V2": transfer.algebraic,
    "V3": transfer.arctan,
    "U": transfer.quadratic,
}
_N_BETAS = 4


def hunting_step(
    leader: np.ndarray, x: np.ndarray, a: float, rng: np.random.Generator
) -> np.ndarray:
    """The grey wolves' A |C leader - x|, with A in [-a, a] and C in [0, 2] for each coordinate."""
    r1, r2 = rng.random((2, *x.shape))
    return a * (2 * r1 - 1) * np.abs(2 * r2 * leader - x)


class GWOSRS(Search):
    """Wolves copy bits from a three-layer hierarchy, and the leader sheds a feature if it can.

    Wang et al. (2025), doi:10.1038/s41598-025-97224-8. A generation costs `pop_size` evaluations,
    plus one for each feature of a subset that is newly scanned; the paper runs 100.

    This is a reconstruction: the paper's prose was available, but not its equations. The move is
    that of bGWO1 (Emary et al., 2016). The schedules of `a` and tau, the layers' shares and which
    formula carries which transfer function's name are chosen to fit the prose. An equation's number
    marks the lines that stand in for it.

    It departs from the method section in two ways. There the betas shed features too, which
    `repulsion="elite"` does; the default follows the abstract. And there alpha is the best of the
    current pack, while here it is the best subset so far, as in bGWO1.

    Args:
        transfer: "S1" 1 / (1 + exp(-z)); "S2" 1 / (1 + exp(-10 (z - 0.5))); "V1" |tanh z|;
            "V2" |z| / sqrt(1 + z^2); "V3" |(2 / pi) arctan(pi z / 2)|; or "U" min(1, z^2).
        time_varying: Whether z is the step divided by tau, which falls from 4 to 0.01.
        a: A constant step size, or "adaptive" to rise from 0 to 2.
        mixing: How a bit chooses its layer: "plunder" by the gap to the worst fitness,
            "traditional" evenly, "adaptive" by time, or "roulette" by reciprocal fitness.
        repulsion: Who sheds features: "alpha", "elite" (alpha and the betas) or "none".

    Example:
        >>> minimize(problem, GWOSRS(transfer="V1"), seed=1).best.mask  # doctest: +SKIP
    """

    is_binary: ClassVar = True
    default_termination: ClassVar = ("n_gen", 101)
    min_pop_size: ClassVar = _N_BETAS + 1

    pop_size: int = 7
    transfer: str = "S2"
    time_varying: bool = True
    a: float | str = "adaptive"
    mixing: str = "plunder"
    repulsion: str = "alpha"

    previous_fitness: np.ndarray = state()
    betas: np.ndarray = state()
    scanned: np.ndarray = state()  # the last alpha that tried to shed a feature

    def check(self) -> None:
        self.require_one_of("transfer", TRANSFERS)
        self.require_one_of("mixing", ("plunder", "traditional", "adaptive", "roulette"))
        self.require_one_of("repulsion", ("alpha", "elite", "none"))
        if self.a != "adaptive":
            self.require("a", 0)

    def start(self) -> np.ndarray:
        return self.fair_bits()

    def begin(self, batch: Members) -> None:
        self.previous_fitness = batch.fitness.copy()
        self.scanned = np.zeros_like(self.best.X)

    def phases(self) -> list[Phase]:
        # `best` is alpha, so a fitter subset from any batch replaces it without further ado.
        phases = [Phase(self.hunt, self.replace_pack)]
        if self.repulsion != "none":
            phases.append(Phase(self.repel_alpha))
        if self.repulsion == "elite":
            phases += [Phase(partial(self.repel_beta, b), self.keep_best) for b in range(_N_BETAS)]
        return phases

    def hierarchy(self) -> tuple[np.ndarray, np.ndarray]:
        """Betas: the two fittest, the most improved and the most changed. Omegas: the rest."""
        gain = self.previous_fitness - self.members.fitness  # Eqs. 21-25
        wolves = self.members.fitness.argsort(kind="stable").tolist()
        betas, omegas = wolves[:2], wolves[2:]
        for merit in (gain, np.abs(gain)):
            betas.append(omegas.pop(merit[omegas].argmax()))
        return np.array(betas), np.array(omegas)

    def layer_shares(self, betas: np.ndarray, omegas: np.ndarray) -> np.ndarray:
        f, u = self.members.fitness, self.progress
        layers = (self.best.fitness, f[betas], f[omegas])
        match self.mixing:
            case "plunder":  # Eqs. 28-31
                shares = [np.mean(f.max() - layer) + 1e-12 for layer in layers]
            case "roulette":
                shares = [np.mean(1 / (layer + 1e-12)) for layer in layers]
            case "adaptive":
                shares = [1 + 2 * u, 1 - u, 1 - u]
            case _:
                shares = [1, 1, 1]
        return np.divide(shares, sum(shares))

    def hunt(self) -> np.ndarray:
        x, u = self.members.X, self.progress
        tau = 4 - 3.99 * u if self.time_varying else 1  # Eq. 26
        a = 1 - np.cos(np.pi * u) if self.a == "adaptive" else float(self.a)  # Eq. 27

        # Each bit draws a layer by its share, then a wolf of that layer to lead it.
        betas, omegas = self.hierarchy()
        sizes = np.array([1, len(betas), len(omegas)])
        chances = np.repeat(self.layer_shares(betas, omegas) / sizes, sizes)
        wolves = np.vstack([self.best.X, x[betas], x[omegas]])
        leader = self.rng.random(x.shape) < chances @ wolves  # Eqs. 32, 33

        step = hunting_step(leader, x, a, self.rng)  # Eqs. 11-19
        return leader | transfer.draw_bits(TRANSFERS[self.transfer], step / tau, self.rng)

    def replace_pack(self, batch: Members) -> None:
        self.previous_fitness, self.members = self.members.fitness, batch
        self.betas, _ = self.hierarchy()

    def without_each_feature(self, mask: np.ndarray) -> np.ndarray:
        space = self.problem.space
        features = np.flatnonzero(mask & ~space.required & (mask.sum() > space.smallest))
        masks = np.tile(mask, (len(features), 1))
        masks[np.arange(len(features)), features] = False
        return masks

    def repel_alpha(self) -> np.ndarray:
        alpha, scanned = self.best.X, self.scanned
        self.scanned = alpha
        return self.without_each_feature(alpha & (alpha != scanned).any())

    def repel_beta(self, beta: int) -> np.ndarray:
        self.movers = self.betas[[beta]]
        return self.without_each_feature(self.members.X[self.betas[beta]])

    def keep_best(self, batch: Members) -> None:
        self.keep_better(batch.sorted()[:1])
