"""The machine code that is kept on disk."""

import shutil
import subprocess
import sys
from pathlib import Path

from pymoo_fs.scoring import jit

CALLEE = "from package.scoring.jit import inlined\n@inlined\ndef number():\n    return {}\n"
CALLER = """
from package.callee import number
from package.scoring.jit import kernel
@kernel
def run():
    return number()
print(run(), sum(run.stats.cache_hits.values()))
"""


def test_a_change_to_a_callee_renews_its_callers(tmp_path):
    (package := tmp_path / "package").joinpath("scoring").mkdir(parents=True)
    shutil.copy(Path(jit.__file__), package / "scoring")
    (package / "caller.py").write_text(CALLER)

    def result_and_cache_hits(number):
        (package / "callee.py").write_text(CALLEE.format(number))
        words = [sys.executable, "-B", "-m", "package.caller"]
        return subprocess.check_output(words, cwd=tmp_path, text=True).split()

    assert [result_and_cache_hits(n) for n in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
