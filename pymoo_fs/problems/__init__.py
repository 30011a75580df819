"""The pymoo problem, and what turns a user's table into one."""

from pymoo_fs.problems.problem import FeatureSelectionProblem

__all__ = ["FeatureSelectionProblem"]
