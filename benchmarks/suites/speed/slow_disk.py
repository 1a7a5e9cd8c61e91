"""A scan of files on a disk that answers as slowly as a NAS."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.report import Table
from benchmarks.scanning.photos import jpegs
from benchmarks.timing import mien

# Run by every Python that the scan starts. It delays each opening of a photo and each read of it.
_SLOW_DISK = """
import builtins, io, time

class Slow(io.FileIO):
    def readall(self):
        time.sleep(0.02)
        return super().readall()

    def readinto(self, buffer):
        time.sleep(0.02)
        return super().readinto(buffer)

def slow_open(file, mode="r", *more, real=io.open, **named):
    if mode != "rb" or not str(file).endswith(".jpg"):
        return real(file, mode, *more, **named)
    time.sleep(0.02)
    return io.BufferedReader(Slow(file))

io.open = builtins.open = slow_open
"""


def run(data: Path) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as name:
        yield _slow_disk(data, Path(name))


def _slow_disk(data: Path, scratch: Path) -> Table:
    (hooks := scratch / "hooks").mkdir()
    (hooks / "sitecustomize.py").write_text(_SLOW_DISK)
    usual = os.environ.get("PYTHONPATH", "")
    rows = []
    for label, folder in ("JPEG, 12 MP", jpegs(data, 500)[0]), ("LFW, 250 x 250", data / "lfw"):
        runs = []
        for path in usual, os.pathsep.join([str(hooks), usual]):
            os.environ["PYTHONPATH"] = path
            runs.append(mien("scan", folder, library=Path(tempfile.mkdtemp(dir=scratch), "a.mien")))
        os.environ["PYTHONPATH"] = usual
        busy = f"{runs[1].cpu_seconds / runs[1].seconds / os.cpu_count():.0%}"
        rows.append((label, *(f"{run.seconds:.1f} s" for run in runs), busy))
    return Table("slow-disk", ("Photos", "Local disk", "20 ms a read", "Cores busy"), rows)
