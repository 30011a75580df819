"""Algorithms by name. The command line, the contract tests and the docs table read this."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from typing import Any

from pymoo_fs.algorithms.baselines import BASELINES
from pymoo_fs.algorithms.baselines.exhaustive import Exhaustive
from pymoo_fs.algorithms.baselines.nsga2 import SubsetNSGA2
from pymoo_fs.algorithms.baselines.random_search import RandomSearch
from pymoo_fs.algorithms.bmsgo import BMSGO, MSGO
from pymoo_fs.algorithms.core.base import Search
from pymoo_fs.algorithms.core.entry import Entry
from pymoo_fs.algorithms.guided import Guided
from pymoo_fs.algorithms.gwo_srs import GWOSRS
from pymoo_fs.algorithms.ibbo import IBBO
from pymoo_fs.algorithms.mhgs import MHGS
from pymoo_fs.algorithms.ncobl_mofsa import NCOBLMOFSA
from pymoo_fs.algorithms.rivals import RIVALS

_MEESALA = "Meesala et al. 2024, doi:10.31449/inf.v48i11.6160"
_DURGAM = "Durgam and Devarakonda 2023, doi:10.3233/JIFS-232128"
_BIT_RULE = "Reverses the printed bit rule; the start and storing bits are reconstructed."
_FLAMINGO = "Survival, leaders and the threshold are reconstructed."

REGISTRY: dict[str, Entry] = {
    "msgo": Entry(
        MSGO,
        "Modified social group optimisation",
        _MEESALA,
        "The threshold and batching by phase are reconstructed.",
    ),
    "s-bmsgo": Entry(partial(BMSGO, variant="S"), "Binary MSGO, S-shaped", _MEESALA, _BIT_RULE),
    "v-bmsgo": Entry(partial(BMSGO, variant="V"), "Binary MSGO, V-shaped", _MEESALA, _BIT_RULE),
    "gwo-srs": Entry(
        GWOSRS,
        "Grey wolves with self-repulsion",
        "Wang et al. 2025, doi:10.1038/s41598-025-97224-8",
        "Reconstructed from the prose: schedules, layer shares and the transfer functions' names.",
    ),
    "ibbo": Entry(
        IBBO,
        "Biogeography with a sine-cosine step",
        "Sindhu et al. 2019, doi:10.1155/2019/9517568",
        "Reconstructed from the prose, BBO and SCA; the weight 0.9 is on the error.",
    ),
    "mhgs": Entry(
        MHGS,
        "Modified hunger games search",
        "Hashim et al. 2023, doi:10.1007/s00521-023-08936-9",
        "The order of stages and the budget are reconstructed; the gradient rule is GBO's.",
    ),
    "ncobl-mofsa": Entry(
        NCOBLMOFSA, "Flamingo search with centroid opposition", _DURGAM, _FLAMINGO
    ),
    "mofsa": Entry(
        partial(NCOBLMOFSA, opposition=False), "Multi-objective flamingo search", _DURGAM, _FLAMINGO
    ),
    "guided": Entry(
        Guided, "Elites of every size, guided by filters and row losses", "This package"
    ),
    "nsga2": Entry(
        SubsetNSGA2,
        "NSGA-II with a sparse start",
        "Deb et al. 2002, doi:10.1109/4235.996017",
        "As nsga2-textbook, but the first sizes are log-uniform, which decides on wide tables.",
    ),
    "random": Entry(RandomSearch, "Random subsets of uniform size"),
    "exhaustive": Entry(Exhaustive, "Every subset"),
    **RIVALS,
    **BASELINES,
}


def algorithm_names() -> list[str]:
    """The names that `get_algorithm` takes."""
    return list(REGISTRY)


def get_algorithm(name: str, **parameters: Any) -> Search:
    """A new algorithm by its name, with its paper's defaults unless `parameters` says otherwise."""
    key = str(name).lower().replace("_", "-")
    if key not in REGISTRY:
        close = get_close_matches(key.replace("-iii", "3").replace("-ii", "2"), REGISTRY, n=1)
        hint = f"did you mean {close[0]!r}? " if close else ""
        raise ValueError(f"unknown algorithm {name!r}; {hint}the names are {', '.join(REGISTRY)}")
    return REGISTRY[key].build(**parameters)


def register_algorithm(name: str, build: Callable[..., Search], title: str = "") -> None:
    """Give your own algorithm a name, for `get_algorithm`, the selector and studies."""
    key = name.lower().replace("_", "-")
    if key in REGISTRY:
        raise ValueError(f"the name {name!r} is taken; choose another")
    REGISTRY[key] = Entry(build, title or name)
