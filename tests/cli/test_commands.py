import re
import runpy
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pandas as pd

from pymoo_fs import __version__
from pymoo_fs.algorithms import algorithm_names
from pymoo_fs.cli.demo import LINE_UP
from pymoo_fs.cli.select_options import OPTIONS
from pymoo_fs.data import dataset_names
from pymoo_fs.selection.settings import Settings

ROOT = Path(__file__).parents[2]


def test_help_imports_no_numerical_stack():
    words = [sys.executable, "-X", "importtime", "-m", "pymoo_fs", "select", "--help"]
    run = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "--max-features" in run.stdout
    assert not re.search(r"\| +(numpy|pandas|sklearn)$", run.stderr, re.MULTILINE)


def test_demo(command, tmp_path):
    run = command("demo", "--evals", 60, "--plot", tmp_path / "fronts.png")
    rows = re.findall(r"^(\S.*?) +(\d+) +(0\.\d+) +(0\.\d+)", run.stdout, re.MULTILINE)
    assert [row[0] for row in rows] == [*LINE_UP, "all features"]
    assert rows[-1][1] == "30"
    assert all(float(row[3]) < 0.15 for row in rows)
    assert (tmp_path / "fronts.png").read_bytes().startswith(b"\x89PNG")


def test_algorithms(command):
    listed = re.findall(r"^\S+", command("algorithms").stdout, re.MULTILINE)
    assert listed[2:] == algorithm_names()


def test_datasets(command):
    screen = command("datasets").stdout
    assert re.findall(r"^\S+", screen, re.MULTILINE)[2:] == dataset_names()
    assert re.search(r"^iris +150 +4 +3 ", screen, re.MULTILINE)


def test_manual_has_every_option_and_key(result):
    manual = (ROOT / "docs" / "command_line.md").read_text(encoding="utf-8")
    options = [name.replace("_", "-") for name in OPTIONS]
    assert list(OPTIONS) == [field.name for field in fields(Settings)]
    assert [name for name in options if not re.search(f"`--(no-)?{name}", manual)] == []
    assert [key for key in result("--no-assess") if f"`{key}`" not in manual] == []


def test_example_table_is_what_its_script_makes():
    made = runpy.run_path(str(ROOT / "examples" / "make_patients.py"))["patients"]()
    kept = pd.read_csv(ROOT / "examples" / "patients.csv", parse_dates=["visit_date"])
    pd.testing.assert_frame_equal(kept, made, check_dtype=False)


def test_version(command):
    assert command("--version").stdout == f"pymoo-fs {__version__}\n"
