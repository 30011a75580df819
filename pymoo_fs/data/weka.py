"""ARFF, the format of Weka."""

import re

import pandas as pd

from pymoo_fs.data.dataset import failing_as
from pymoo_fs.data.source import Options, Source, check_size

_TYPE = re.compile(r"""(?i)^(\s*@attribute\s+('[^']*'|"[^"]*"|\S+)\s+)(date|integer)\b.*""")


def read_arff(text: str, options: Options) -> Source:
    """Read dense or sparse ARFF. By its convention the target comes last."""
    import arff

    lines, dates = text.split("\n"), set()
    for number, line in enumerate(lines):
        # The parser refuses dates, and truncates the fractions that Weka allows under "integer".
        if declared := _TYPE.match(line):
            is_date = declared[3].lower() == "date"
            lines[number] = declared[1] + ("string" if is_date else "numeric")
            if is_date:
                dates.add(declared[2].strip("'\""))
    with failing_as("The file is not valid ARFF"):
        content = arff.load(lines, return_type=arff.DENSE_GEN)
        names, kinds = zip(*content["attributes"], strict=True)
        check_size(rows=len(lines) - len(names), columns=len(names))
        frame = pd.DataFrame(list(content["data"]), columns=names)
    return Source(
        frame.set_axis(frame.index + 1),
        nominal={j for j, kind in enumerate(kinds) if isinstance(kind, list)},
        textual={j for j, kind in enumerate(kinds) if kind == "STRING"},
        unusable={j: "dates" for j, name in enumerate(names) if name in dates},
        target=len(names) - 1,
    )
