"""Crashes, Ctrl-C and kill -9 in the middle of a scan."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from mien import Library
from tests.support.library import EXECUTOR, Album

unix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and fork")


@pytest.fixture
def poisoned(tmp_path):
    """An environment in which opening a file named poison kills the process."""
    hooks = tmp_path / "hooks"
    hooks.mkdir()
    (hooks / "sitecustomize.py").write_text(
        "import os, sys\n"
        "sys.addaudithook(lambda event, given: event == 'open' and 'poison' in str(given[0])"
        " and os.kill(os.getpid(), 9))\n"
    )
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(hooks), *sys.path])}


@unix_only
def test_a_lone_file_crashes_one_scan_at_most(album, poisoned):
    album.add("poison.jpg", 0)
    album.run("scan", album.folder, env=poisoned, status=-9)
    for _ in range(2):
        assert "crashed" in album.json("scan", env=poisoned)["skipped"][0]["reason"]


@unix_only
def test_a_file_that_crashes_its_worker_is_skipped(album, poisoned):
    for name in "a", "b", "poison", "q", "r":
        album.add(f"{name}.jpg", 0)
    report = album.json("scan", album.folder, "--jobs", 1, env=poisoned)
    assert report["files"] == 4
    assert [(Path(s["path"]).name, "crashed" in s["reason"]) for s in report["skipped"]] == [
        ("poison.jpg", True)
    ]


@unix_only
def test_ctrl_c_ends_quietly_and_keeps_the_work(album):
    for number in range(400):
        album.add(f"{number}.jpg", number % 4)
    scan = subprocess.Popen(
        album.command("scan", album.folder, "--jobs", 1),
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    while not album.library.faces() and scan.poll() is None:
        time.sleep(0.01)
    os.killpg(scan.pid, signal.SIGINT)
    assert b"Traceback" not in scan.communicate()[1]
    assert scan.returncode == 130
    assert 0 < album.scan().read < 400


# Scans in forks of one warm process, each killed after a given number of SQLite's steps.
_KILLER = """
import os, sys
from concurrent.futures import Executor, Future
from mien import Library
from mien.library.scan import indexing
from mien.library.grouping import regrouping
from mien.library.grouping import calibrating
from mien.library.scan.reading import read_files

class Remembering(Executor):
    results = {}
    def submit(self, function, requests):
        if not isinstance(requests, list):  # a module to import
            return Future()
        for request in requests:
            if request not in self.results:
                self.results[request] = function([request])[0]
        future = Future()
        future.set_result([self.results[request] for request in requests])
        return future

def scan(path, fatal_step):
    steps = 0
    def step():
        nonlocal steps
        steps += 1
        if steps == fatal_step:
            os.kill(os.getpid(), 9)
    with Library(path) as library:
        library._store._connection.set_progress_handler(step, 1)
        library.scan(sys.argv[1], executor=Remembering())
    return steps

indexing._COMMIT_EVERY = 0
total = scan(sys.argv[2] + "/whole.mien", None)
for number, share in enumerate(sys.argv[3:]):
    if not os.fork():
        scan(f"{sys.argv[2]}/{number}.mien", 1 + int(float(share) * total))
        os._exit(0)
    assert os.wait()[1] == 9
"""


@unix_only
def test_kill_9_at_fifty_moments(tmp_path):
    album = Album(tmp_path)
    album.add("pair.jpg", 0, 1)
    album.fill(a=2, b=1, c=1)
    moments = [str(random.Random(seed).uniform(0, 0.99)) for seed in range(50)]
    subprocess.run([sys.executable, "-c", _KILLER, album.folder, tmp_path, *moments], check=True)
    left = set()
    for number in range(50):
        with Library(tmp_path / f"{number}.mien") as resumed:
            left.add(resumed.scan(album.folder, executor=EXECUTOR).read)
            assert resumed.faces() == album.library.faces()
    assert len(left) >= 5  # the kills fell all over the scan
    album.library.close()
