"""The papers' classifiers, as scikit-learn estimators."""

from pymoo_fs.models.papers import KernelELM, WeightedKNN

__all__ = ["KernelELM", "WeightedKNN"]
