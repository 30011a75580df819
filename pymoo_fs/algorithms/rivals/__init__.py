"""The field's strongest two-objective searches for feature subsets."""

from pymoo_fs.algorithms.core.entry import Entry
from pymoo_fs.algorithms.rivals.daea import DAEA
from pymoo_fs.algorithms.rivals.dmbde import DMBDE
from pymoo_fs.algorithms.rivals.fppfs import FPPFS
from pymoo_fs.algorithms.rivals.mffs import MFFS
from pymoo_fs.algorithms.rivals.moead_dyn import MOEADDYN
from pymoo_fs.algorithms.rivals.mskea import MSKEA
from pymoo_fs.algorithms.rivals.prdh import PRDH
from pymoo_fs.algorithms.rivals.sm_moea import SMMOEA
from pymoo_fs.algorithms.rivals.sparse_ea import SparseEA
from pymoo_fs.algorithms.rivals.vgs_moea import VGSMOEA

__all__ = [
    "DAEA",
    "DMBDE",
    "FPPFS",
    "MFFS",
    "MOEADDYN",
    "MSKEA",
    "PRDH",
    "RIVALS",
    "SMMOEA",
    "VGSMOEA",
    "SparseEA",
]

RIVALS: dict[str, Entry] = {
    "daea": Entry(
        DAEA,
        "Duplication analysis-based evolutionary algorithm",
        "Xu et al. 2021, doi:10.1109/TEVC.2020.3016049",
        "As PlatEMO runs it; the repair of empty masks is reconstructed.",
    ),
    "sparse-ea": Entry(
        SparseEA,
        "SparseEA",
        "Tian et al. 2020, doi:10.1109/TEVC.2019.2918140",
        "The binary form, as PlatEMO runs it; the repair of empty masks is reconstructed.",
    ),
    "prdh": Entry(
        PRDH,
        "Problem reformulation and duplication handling",
        "Jiao et al. 2024, doi:10.1109/TEVC.2022.3215745",
        "The authors' code; the first survival, ties of error and empty masks are reconstructed.",
    ),
    "mffs": Entry(
        MFFS,
        "Multiform feature selection",
        "Jiao et al. 2023, doi:10.1109/TCYB.2022.3218345",
        "The authors' code; an exhausted pool, helpers without a direction and empty masks are "
        "reconstructed.",
    ),
    "fppfs": Entry(
        FPPFS,
        "Preselection by a filter-based performance predictor",
        "Jiao et al. 2024, doi:10.1109/TEVC.2024.3373802",
        "The authors' code; what the memory keeps, tied ranks, too few children, the unit of "
        "information and empty masks are reconstructed.",
    ),
    "sm-moea": Entry(
        SMMOEA,
        "Steering-matrix-based evolutionary algorithm",
        "Cheng et al. 2021, doi:10.1109/TCYB.2021.3053944",
        "The authors' code; restarts, the schedule, scoring only changed masks, the cap on "
        "one-feature masks and empty masks are reconstructed.",
    ),
    "vgs-moea": Entry(
        VGSMOEA,
        "Variable granularity search",
        "Cheng et al. 2023, doi:10.1109/TEVC.2022.3160458",
        "The authors' code; the periods' length, the cap on groups, pairs that do not cross and "
        "empty masks are reconstructed.",
    ),
    "mskea": Entry(
        MSKEA,
        "Multi-stage knowledge-guided evolutionary algorithm",
        "Ding et al. 2022, doi:10.1016/j.swevo.2022.101119",
        "The binary form, as PlatEMO runs it; the cap on one-feature masks, a range of 0 and empty "
        "masks are reconstructed.",
    ),
    "dmbde": Entry(
        DMBDE,
        "Diversity-based binary differential evolution",
        "Wang et al. 2023, doi:10.1016/j.ins.2022.12.117",
        "The paper, where its code differs; the filters' edge cases, fewer than four members and "
        "empty masks are reconstructed.",
    ),
    "moead-dyn": Entry(
        MOEADDYN,
        "MOEA/D with dynamic reference points",
        "Nguyen et al. 2020, doi:10.1109/TEVC.2019.2913831",
        "The authors' code of 2017; batching, the schedule, trimming, clipping, the cap on "
        "one-feature masks and empty masks are reconstructed.",
    ),
}
