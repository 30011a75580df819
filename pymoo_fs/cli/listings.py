"""`pymoo-fs algorithms` and `pymoo-fs datasets`."""

from pymoo_fs.cli.console import out, table


def algorithms() -> None:
    """List the algorithms."""
    from pymoo_fs.algorithms.registry import REGISTRY

    rows = ((name, entry.title, entry.source) for name, entry in REGISTRY.items())
    out.print(table(["Name", "Algorithm", "Source"], rows))


def datasets() -> None:
    """List the named data sets."""
    from pymoo_fs.data import dataset_info, dataset_names

    infos = {name: dataset_info(name) for name in dataset_names()}
    rows = ((name, i.rows, i.features, i.classes, i.source) for name, i in infos.items())
    out.print(table(["Name", "Rows", "Features", "Classes", "Read from"], rows, right=(1, 2, 3)))
