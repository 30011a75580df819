"""`pymoo-fs demo`."""

from pathlib import Path
from typing import Annotated

import typer

from pymoo_fs.cli.console import out, progress_bar, table

LINE_UP = ("v-bmsgo", "gwo-srs", "ibbo", "mhgs", "ncobl-mofsa", "nsga2")


def demo(
    evals: Annotated[int, typer.Option(min=1, help="Subsets that each algorithm scores.")] = 2000,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the split and the searches.")] = 1,
    plot: Annotated[Path, typer.Option(help="Where to save the fronts.")] = Path("fronts.png"),
) -> None:
    """Compare the five papers' algorithms with NSGA-II on breast cancer data."""
    import numpy as np
    from matplotlib.figure import Figure
    from pymoo.optimize import minimize
    from sklearn.datasets import load_breast_cancer
    from sklearn.model_selection import train_test_split

    from pymoo_fs.algorithms import get_algorithm
    from pymoo_fs.indicators import hypervolume, igd, reference_front, weighted_fitness
    from pymoo_fs.plots import plot_fronts
    from pymoo_fs.problems import FeatureSelectionProblem
    from pymoo_fs.selection.model import fit_model

    X, y = load_breast_cancer(return_X_y=True)
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)
    problem, results = FeatureSelectionProblem(X, y), {}
    with progress_bar() as bar:
        for name in LINE_UP:
            task = bar.add_task(name, total=evals)
            results[name] = minimize(
                problem,
                get_algorithm(name),
                ("n_eval", evals),
                seed=seed,
                callback=lambda search, task=task: bar.update(task, completed=search.ledger.n_eval),
            )

    def errors(mask: np.ndarray) -> list[str]:
        held_out = 1 - fit_model(problem, X, mask).score(X_test, y_test)
        return [str(mask.sum()), f"{problem.evaluate(mask)[0]:.3f}", f"{held_out:.3f}"]

    reference, rows = reference_front(results), []
    for name, result in results.items():
        fittest = result.X[weighted_fitness(result.F, problem).argmin()]
        quality = hypervolume(result.F, problem), igd(result.F, reference, problem)
        rows.append([name, *errors(fittest), *(f"{value:.4f}" for value in quality)])
    rows.append(["all features", *errors(np.ones(problem.n_var, bool)), "", ""])
    header = ["Algorithm", "Features", "Search error", "Held-out error", "HV", "IGD"]
    out.print(table(header, rows, right=range(1, 6)))
    out.print(
        f"\nEach row is the fittest subset of a search on {len(y)} rows. The search error is what "
        f"it optimised, and flatters it; the held-out error is from {len(y_test)} other rows."
    )
    figure = Figure(layout="constrained")
    plot_fronts(results, ax=figure.subplots()).set_title("Breast cancer, 5-NN")
    figure.savefig(plot, dpi=150)
    out.print(f"Saved the fronts to {plot}")
