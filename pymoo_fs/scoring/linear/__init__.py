"""Compiled predictors for linear models and Gaussian naive Bayes."""

from pymoo_fs.scoring.linear import bayes, discriminant, least_squares, logistic  # noqa: F401
