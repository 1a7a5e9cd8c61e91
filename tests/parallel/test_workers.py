import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from mien.errors import MienError, ModelUnavailableError, UnreadableFileError
from mien.models.catalogue import ModelChoice, choose_model
from mien.parallel.failures import Failed, attempt
from mien.parallel.workers import Workers, on_all_cores


def fail(error, cause=None):
    raise error from cause


@pytest.mark.parametrize(
    ("error", "cause", "expected"),
    [
        (UnreadableFileError("cut off"), OSError("truncated"), Failed("cut off", lasting=True)),
        (UnreadableFileError("no access"), PermissionError(13, "denied"), Failed("no access")),
        (UnreadableFileError("needs rawpy"), ImportError(), Failed("needs rawpy")),
        (OSError(5, "Input/output error"), None, Failed("input/output error")),
        (KeyError(7), None, Failed("processing failed (KeyError: 7)")),
    ],
)
def test_only_a_files_content_makes_a_failure_last(error, cause, expected):
    assert attempt(fail, error, cause) == expected


def test_an_error_that_is_not_about_the_file_ends_the_job():
    with pytest.raises(ModelUnavailableError):
        attempt(fail, ModelUnavailableError("offline"))


def test_a_crash_or_an_error_costs_its_own_task_only():
    def halve(number):
        if number == 2:
            os._exit(1)
        return 12 // number

    with Workers.local(2) as workers:
        results = dict(workers.map(halve, range(5)))
    assert "ZeroDivisionError" in results.pop(0).reason
    assert results == {1: 12, 2: Failed("reading it crashed the worker"), 3: 4, 4: 3}


def test_workers_that_die_at_start_end_the_job_with_the_cause(tmp_path, monkeypatch):
    (tmp_path / "fussy.py").write_text(
        f"import os\nif os.getpid() != {os.getpid()}: raise ImportError('no libGL')\n"
        "def work(task): pass\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with Workers.local(1) as workers, pytest.raises(MienError, match=r"before they read.*libGL"):
        list(workers.map(__import__("fussy").work, range(50)))


def test_a_model_that_cannot_be_loaded_is_not_blamed_on_the_files():
    choice = ModelChoice("lost.onnx", "lost", "lost-detector.onnx", "lost.onnx")
    with pytest.raises(MienError, match="lost"):
        list(on_all_cores(open, ["a.jpg"], choice=choice))
    for name in "classic", "sface":
        ((_, result),) = on_all_cores(open, ["a.jpg"], choice=choose_model(name))
        assert result == Failed("no such file or directory")


def test_a_few_tasks_need_no_pool():
    stages = []
    done = on_all_cores(lambda _: os.getpid(), "ab", "Work", lambda *s: stages.append(s), few=2)
    assert list(done) == [("a", os.getpid()), ("b", os.getpid())]
    assert stages == [("Work", 1, 2), ("Work", 2, 2)]


_PARENT = """
import os, sys, time
from mien.parallel.workers import Workers

with Workers.local(1) as workers:
    for _, pid in workers.map(lambda seconds: time.sleep(seconds) or os.getpid(), [0, 600]):
        print(pid, flush=True)
        sys.stdin.readline()
        break
"""


@pytest.mark.parametrize("killed", [False, True])
def test_a_busy_worker_ends_with_its_parent_with_no_program_on_the_path(killed):
    with subprocess.Popen(
        [sys.executable, "-c", _PARENT],
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        env=os.environ | {"PATH": str(Path(sys.executable).parent)},
    ) as parent:  # fmt: skip
        assert int(parent.stdout.readline()) in [
            child.pid for child in psutil.Process(parent.pid).children(recursive=True)
        ]
        if killed:
            parent.kill()
        # The worker holds the same pipes, so this returns only when it has ended too.
        _, errors = parent.communicate(b"\n", timeout=60)
    assert killed or (parent.returncode, errors) == (0, b"")
