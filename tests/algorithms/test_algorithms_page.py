"""The table in docs/algorithms.md is the registry. Run this file to write it again."""

import re
from pathlib import Path

from pymoo_fs.algorithms.registry import REGISTRY

PAGE = Path(__file__).parents[2] / "docs" / "algorithms.md"
HEADER = "| Name | Algorithm | Source | Reconstructed or changed |\n|---|---|---|---|\n"
# Built on import, before any test registers an algorithm of its own.
TABLE = HEADER + "".join(
    f"| `{name}` | {entry.title} | {entry.source} | {entry.note} |\n"
    for name, entry in REGISTRY.items()
)


def test_the_table_agrees_with_the_registry():
    assert f"\n{TABLE}\n" in PAGE.read_text("utf-8"), f"run: python {__file__}"


if __name__ == "__main__":
    old_table = re.escape(HEADER) + r"(\|.*\n)*"
    PAGE.write_text(re.sub(old_table, lambda _: TABLE, PAGE.read_text("utf-8")), "utf-8")
