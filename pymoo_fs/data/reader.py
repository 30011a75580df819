"""The public reader of data files."""

from collections.abc import Iterable
from itertools import chain

from pymoo_fs.data.assembly import assemble
from pymoo_fs.data.dataset import DataError, Dataset
from pymoo_fs.data.files import PathOrFrame, read_source, table_name
from pymoo_fs.data.labels import join_labels
from pymoo_fs.data.roles import assign_roles
from pymoo_fs.data.source import NameOrPosition, Options, markers

Several = NameOrPosition | Iterable[NameOrPosition]


def read_table(
    path: PathOrFrame,
    *,
    target: NameOrPosition | None = None,
    groups: NameOrPosition | None = None,
    time: NameOrPosition | None = None,
    weights: NameOrPosition | None = None,
    labels: PathOrFrame | None = None,
    transpose: bool = False,
    drop: Several = (),
    keep: Several = (),
    require: Several = (),
    categorical: Several = (),
    missing: str | Iterable[str] = (),
    header: bool | None = None,
    skip_rows: int = 0,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: NameOrPosition | None = None,
) -> Dataset:
    """Read a training table from text, a workbook, Parquet, ARFF, LIBSVM, MAT or a DataFrame.

    A column is given by its name in any letter case, its position from 1, "first" or "last".
    Counters, identifiers, free text, dates, and empty or constant columns are left out, and so
    are rows without a target; the result lists them. The options from `categorical` on are needed
    only when an error asks for one.

    Args:
        path: The file. Its extension gives the format; any unknown one means text. Or a
            DataFrame, whose types are trusted and whose index is no feature.
        target: The column to predict. By default, the one named "class", "target" or "label",
            else the last attribute of an ARFF file or the Y of a MAT file.
        groups: The column that says which subject each row belongs to.
        time: The column of dates or numbers that orders the rows.
        weights: The column of row weights. By default, an ARFF file's instance weights.
        labels: A second table that has the target, and perhaps the groups, time and weights. Its
            rows are matched to the samples by name.
        transpose: Whether the file has a column for each sample and a row for each feature.
        drop: Columns to leave out.
        keep: Columns to use although they would be left out.
        require: Columns to keep, and to name in the result's `required` for `must_include`.
        categorical: Columns whose cells are categories as written, even numbers and "NA".
        missing: Further cell contents that mean missing, such as "-999".
        header: Whether the table's first row names the columns.
        skip_rows: How many rows at the top of the file to pass over.
        separator: The character between cells, or "tab" or "space".
        decimal: The decimal mark, "." or ",".
        encoding: The text encoding, if it is not Unicode or Windows-1252.
        sheet: The name, or position from 1, of a workbook's sheet.

    Raises:
        DataError: If the file cannot be read, is ambiguous or does not fit the options.
    """
    given = {"--target": target, "--groups": groups, "--time": time, "--weights": weights}
    single = {option: column for option, column in given.items() if column is not None}
    lists = {"--drop": drop, "--keep": keep, "--require": require, "--categorical": categorical}
    several = {option: _several(columns) for option, columns in lists.items()}
    named = chain(single.values(), *several.values())
    mentioned = tuple(column.strip() for column in named if isinstance(column, str))
    options = Options(
        header,
        skip_rows,
        separator,
        decimal,
        encoding,
        sheet,
        markers(missing),
        mentioned,
        transpose,
    )
    source = read_source(path, options)
    found: dict[str, int] = {}
    if labels is not None:
        try:
            table = read_source(labels, Options(mentioned=mentioned))
        except DataError as error:
            raise DataError(f"In --labels: {error}") from error
        source, found = join_labels(source, table, single)
    roles = assign_roles(
        source,
        {o: found[o] if o in found else source.find(single[o], o) for o in {**single, **found}},
        {o: {source.find(column, o) for column in columns} for o, columns in several.items()},
    )
    return assemble(table_name(path), source, roles, options)


def _several(columns: Several) -> list[NameOrPosition]:
    return (
        list(columns)
        if isinstance(columns, Iterable) and not isinstance(columns, str)
        else [columns]
    )
