"""How a selection does on rows that its search never saw."""

from pymoo_fs.selection.assessment.nested import assess
from pymoo_fs.selection.assessment.result import Assessment

__all__ = ["Assessment", "assess"]
