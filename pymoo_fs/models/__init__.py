"""The named models, what each estimator needs, and fitted models as plain arrays."""
