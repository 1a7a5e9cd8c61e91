"""Damaged input gives a result or a reason: no traceback, no hang and no flood of memory."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("resource", reason="needs POSIX limits on a process")

from tests.support.fuzz import PARSERS


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit on memory")
@pytest.mark.parametrize("count", [150, pytest.param(5000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("parser", [parser.__name__ for parser in PARSERS])
def test_parser(tmp_path, parser, count):
    seed = os.environ.get("MIEN_FUZZ_SEED", "0")
    command = [sys.executable, "-m", "tests.support.fuzz", parser, tmp_path, str(count), seed]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, f"{tmp_path / 'input'}: {done.stderr[-3000:]}"
    assert int(done.stdout) > count / 20, "nearly all inputs were refused at the first check"
