"""What `assess` reports on pure noise, where the true error of any subset is 0.5."""

import numpy as np

from pymoo_fs import ParetoFeatureSelector, assess

TABLES = 60

if __name__ == "__main__":
    selector, labels = ParetoFeatureSelector(n_evals=500), np.arange(100) % 2
    tables = (np.random.default_rng(seed).normal(size=(100, 30)) for seed in range(TABLES))
    reports = [assess(selector, X, labels) for X in tables]
    print(f"Mean search error:   {np.mean([r.search_error for r in reports]):.3f}")
    print(f"Mean held-out error: {np.mean([r.error for r in reports]):.3f}")
    covered = sum(r.interval[0] <= 0.5 <= r.interval[1] for r in reports)
    print(f"Intervals that hold 0.5: {covered} of {TABLES}")
    print(f"Said to beat the dummy:  {sum(r.beats_dummy for r in reports)} of {TABLES}")
