"""Choosing one subset, and estimating how it does on new rows."""
