"""Studies that span processes: local workers, a Dask cluster, and a command that is killed."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack

import pandas as pd
import pytest
from typer.testing import CliRunner

from pymoo_fs.algorithms import RandomSearch, register_algorithm
from pymoo_fs.algorithms.registry import REGISTRY
from pymoo_fs.cli import app
from pymoo_fs.study import run_study


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def spawn(tmp_path):
    """Starts Python processes, and kills them when the test ends."""
    with ExitStack() as cleanup:

        def start(*arguments):
            silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen([sys.executable, *arguments], cwd=tmp_path, **silent)
            cleanup.enter_context(process)
            cleanup.callback(process.kill)
            return process

        yield start


@pytest.fixture
def mine():
    """The name of a registered algorithm that no other process can import."""

    class Mine(RandomSearch):
        share: float = 0.3
        fatal_seed: int | None = None

        def start(self):
            if self.seed == self.fatal_seed:
                os._exit(1)
            return self.rng.random((self.pop_size, self.problem.n_var)) < self.share

    register_algorithm("mine", Mine)
    yield "mine"
    del REGISTRY["mine"]


def test_local_processes_give_the_same_runs_and_outlive_a_crash(toy, mine, untimed):
    options = {"runs": 3, "evals": 60}
    with pytest.warns(UserWarning, match="1 of 6 runs failed.*seed 3: its process died"):
        study = run_study(toy, ["ibbo", {"name": mine, "fatal_seed": 3}], jobs=2, **options)
    expected = run_study(toy, ["ibbo", mine], **options).runs[:5]
    pd.testing.assert_frame_equal(
        *(untimed(r).filter(regex="^(?!.*igd)") for r in (study.runs, expected))
    )


def test_a_cluster_that_loses_workers_gives_the_same_runs(
    toy, mine, spawn, tmp_path, untimed, monkeypatch
):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    contact, loopback = tmp_path / "scheduler.json", ("--host", "127.0.0.1", "--no-dashboard")
    loopback += ("--dashboard-address", "127.0.0.1:0")
    spawn("-m", "dask", "scheduler", "--port", "0", "--scheduler-file", contact, *loopback)
    worker = ("worker", "--scheduler-file", contact, "--nthreads", "1", *loopback)
    workers = [spawn("-m", "dask", *worker, nanny) for nanny in ("--no-nanny", "--nanny")]
    wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
    address, held = json.loads(contact.read_text())["address"], []

    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=180)

        def data_sets(dask_worker):
            return sorted(id(p.data) for p in dask_worker.plugins.values() if hasattr(p, "data"))

        def kill_midway(done, total):
            if done == 4:
                held.append(client.run(data_sets))
                workers[0].kill()
            elif done == total:
                held.append(client.run(data_sets, on_error="ignore"))

        arguments, options = (
            ({"toy": toy, "wine": "wine"}, ["ibbo", mine]),
            {"runs": 6, "evals": 80},
        )
        remote = run_study(*arguments, scheduler=address, progress=kill_midway, **options)
        ((survivor, copies),) = held[1].items()
        assert len(held[0]) == len(copies) == 2 and held[0][survivor] == copies
        assert client.run(data_sets) == {survivor: []}
    local = run_study(*arguments, **options)
    pd.testing.assert_frame_equal(untimed(remote.runs), untimed(local.runs))

    with pytest.warns(UserWarning, match="1 of 3 runs failed.*seed 1: its process died"):
        run_study(toy, [{"name": mine, "fatal_seed": 1}], runs=3, evals=20, scheduler=address)


def test_a_killed_command_finishes_with_the_same_tables(spawn, tmp_path):
    out = tmp_path / "out"
    arguments = f"study --problems wine --algorithms ibbo --runs 16 --evals 400 --out {out}".split()
    process = spawn("-c", "from pymoo_fs.cli import main; main()", *arguments)
    wait_for(lambda: len(list(out.glob("store/*.json"))) >= 2)
    process.kill()
    process.wait()
    stored = len(list(out.glob("store/*.json")))
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0 and f"16 runs, {stored} of them from the store" in result.stdout

    run_study("wine", "ibbo", runs=16, evals=400, out=tmp_path / "straight")
    for table in (tmp_path / "straight" / "tables").iterdir():
        assert (
            table.stem.startswith("seconds")
            or table.read_text() == (out / "tables" / table.name).read_text()
        )


def test_the_command_reads_a_file_and_reports_failures_at_the_end(subjects, tmp_path, monkeypatch):
    class Broken(RandomSearch):
        def start(self):
            raise RuntimeError("it broke")

    monkeypatch.setitem(REGISTRY, "broken", REGISTRY["random"]._replace(build=Broken))
    monkeypatch.chdir(tmp_path)
    X, y, groups = subjects
    pd.DataFrame(X).add_prefix("f").assign(ill=y, who=groups).to_csv("voices.csv", index=False)
    command = "study --problems voices.csv --algorithms broken,random --runs 2 --evals 20 --out out"
    result = CliRunner().invoke(app, f"{command} --target ill --groups who --drop f0")
    assert result.exit_code == 1
    assert "Failed: broken on voices, seeds [1, 2]: RuntimeError: it broke" in result.stderr
    assert pd.read_csv("out/runs.csv").algorithm.tolist() == ["random"] * 2
    assert pd.read_csv("out/failures.csv").seed.tolist() == [1, 2]
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert "30% of groups" in page and "it broke" in page

    result = CliRunner().invoke(app, f"{command} --target sick")
    assert result.exit_code == 1 and "there is no column 'sick'" in result.stderr


def test_a_study_in_which_every_run_fails_still_reports(toy, tmp_path):
    class Broken(RandomSearch):
        def start(self):
            raise RuntimeError("it broke")

    with pytest.warns(UserWarning, match="2 of 2 runs failed"):
        assert run_study(toy, Broken(), runs=2, out=tmp_path).runs.empty
    assert "it broke" in (tmp_path / "report.html").read_text("utf-8")


def test_help_needs_no_numerical_library():
    script = (
        "import sys; from pymoo_fs.cli import app\n"
        "app(['study', '--help'], standalone_mode=False); assert 'numpy' not in sys.modules"
    )
    assert b"--scheduler" in subprocess.check_output([sys.executable, "-c", script])
