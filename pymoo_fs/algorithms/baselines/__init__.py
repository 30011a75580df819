"""The rivals that the papers compare against."""

from pymoo_fs.algorithms.baselines.daea import DAEA
from pymoo_fs.algorithms.baselines.sparse_ea import SparseEA
from pymoo_fs.algorithms.entry import Entry

__all__ = ["BASELINES", "DAEA", "SparseEA"]

BASELINES: dict[str, Entry] = {
    "daea": Entry(
        DAEA,
        "Duplication analysis-based evolutionary algorithm",
        "Xu et al. 2021, doi:10.1109/TEVC.2020.3016049",
        "As PlatEMO runs it; the repair of empty masks is reconstructed.",
    ),
    "sparse-ea": Entry(
        SparseEA,
        "SparseEA",
        "Tian et al. 2020, IEEE Trans. Evol. Comput. 24",
        "The binary form, as PlatEMO runs it; the repair of empty masks is reconstructed.",
    ),
}
