"""Binary operators for pymoo's own genetic algorithms."""

from pymoo_fs.algorithms.core.operators import (
    BalancedMutation,
    MaskDuplicateElimination,
    SparseSampling,
    SubsetRepair,
)

__all__ = ["BalancedMutation", "MaskDuplicateElimination", "SparseSampling", "SubsetRepair"]
