"""Wrapper feature selection on pymoo."""
