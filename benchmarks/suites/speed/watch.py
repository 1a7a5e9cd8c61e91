"""How soon a watched photo can be found, and what an idle watch costs."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.report import Table
from benchmarks.synthetic import copy_large_library
from mien import Library

_FACES = int(os.environ.get("MIEN_BENCHMARK_FACES", "1000000"))
_FILES, _FOLDERS = 100_000, 1000
_IDLE_SECONDS = 15


def run(data: Path) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as name:
        rows = [_new_photo(data, Path(name)), *_idle(data, Path(name))]
    yield Table("watch", ("Under `--watch`", "Measured"), rows)


@contextmanager
def _watching(library: Path, folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    command = [
        sys.executable,
        "-m",
        "mien",
        "--library",
        library,
        "scan",
        folder,
        "--watch",
        "--json",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watcher:
        try:
            watcher.stdout.readline()
            process = psutil.Process(watcher.pid)
            while process.cpu_percent(1) > 5:
                pass
            yield watcher
        finally:
            watcher.terminate()


def _new_photo(data: Path, scratch: Path) -> tuple[str, str]:
    """From the end of the copy until the scan reports, by when the face is grouped and findable."""
    copy_large_library(library := scratch / "large.mien", _FACES, _FACES // 5)
    (folder := scratch / "inbox").mkdir()
    seconds = []
    with _watching(library, folder) as watcher:
        for photo in sorted(data.glob("wider/*.jpg"))[:3]:
            shutil.copy(photo, folder)
            start = time.perf_counter()
            watcher.stdout.readline()
            seconds.append(time.perf_counter() - start)
            with Library(library) as reader:
                assert reader.faces(folder / photo.name)
    return (
        f"A new photo is findable among {_FACES:,} faces after",
        f"{statistics.median(seconds):.1f} s",
    )


def _idle(data: Path, scratch: Path) -> Iterator[tuple[str, str]]:
    """The files are links to one photo, which are entered into the library without a scan."""
    photo = Path(shutil.copy(next(data.glob("lfw/*/*.jpg")), scratch / "photo.jpg"))
    paths = [scratch / f"many/{n % _FOLDERS}/{n}.jpg" for n in range(_FILES)]
    for number, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        if number % 10_000 == 0:  # a file may have only so many links
            source = Path(shutil.copy2(photo, scratch / f"source{number}"))
        path.hardlink_to(source)
    with Library(scratch / "idle.mien") as library:
        library.scan(photo)
        store = library._store
        columns = ", ".join(column for column in store.columns("files") if column != "path")
        with store.writing():
            store.run_many(
                f"""INSERT INTO files (path, {columns})
                SELECT ?, {columns} FROM files WHERE path = ?""",
                ((os.fsencode(path), os.fsencode(photo)) for path in paths),
            )
    with _watching(scratch / "idle.mien", scratch / "many") as watcher:
        share = psutil.Process(watcher.pid).cpu_percent(_IDLE_SECONDS)
    yield f"An idle watch of {_FILES:,} files, between listings, takes", f"{share:.2f}% of a core"
