"""Whether a table's rows depend on each other, and the split that this calls for."""

from pymoo_fs.selection.dependence.split import Split, plan_split

__all__ = ["Split", "plan_split"]
