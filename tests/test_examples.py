"""The code in the README, the docs and the notebooks runs, offline."""

import re
from pathlib import Path
from unittest import mock

import nbformat
import pytest
from matplotlib import pyplot

from pymoo_fs.algorithms.registry import REGISTRY

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("notebooks/*.ipynb")),
]


def blocks(page):
    if page.suffix == ".md":
        return re.findall(
            r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
        )
    return [cell.source for cell in nbformat.read(page, 4).cells if cell.cell_type == "code"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").mkdir()
    for example in ROOT.glob("examples/*.csv"):
        (tmp_path / "examples" / example.name).write_bytes(example.read_bytes())
    namespace = {"__name__": "example", "display": print}
    with mock.patch.dict(REGISTRY):
        for block in blocks(page):
            exec(compile(block, page.name, "exec"), namespace)
    pyplot.close("all")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if p.suffix == ".md"], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("page", [p for p in PAGES if p.suffix == ".ipynb"], ids=lambda p: p.name)
def test_a_notebook_shows_its_plots_when_opened(page):
    outputs = [o for cell in nbformat.read(page, 4).cells for o in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
