import json
import queue
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from mien import Library
from tests.support.library import EXECUTOR

watching = pytest.importorskip(  # Wine 8 cannot load watchfiles
    "mien.library.scan.watching", exc_type=ImportError if sys.platform == "win32" else None
)


@contextmanager
def watch(album):
    """Yields a function that waits for the next report that meets a condition."""
    reports, stop = queue.Queue(), threading.Event()

    def run():
        try:
            with Library(album.library.path) as library:
                library.scan(
                    album.folder, exclude="private", executor=EXECUTOR,
                    watch=True, on_scan=reports.put, stop=stop,
                )  # fmt: skip
        except Exception as error:
            reports.put(error)

    def wait(condition=lambda report: True):
        while True:
            if isinstance(report := reports.get(timeout=90), Exception):
                raise report
            if condition(report):
                return report

    thread = threading.Thread(target=run)
    thread.start()
    try:
        wait()
        yield wait
    finally:
        stop.set()
        thread.join()


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(watching, "_TICK_MS", 40)
    monkeypatch.setattr(watching, "_QUIET", 0.1)
    monkeypatch.setattr(watching, "_CHECK_DRIVES_EVERY", 0.1)
    monkeypatch.setattr(watching, "_SOONEST_RELISTING", 1e6)


def test_files_that_come_move_and_go_are_followed(album, ada):
    with watch(album) as wait:
        album.add("private/b0.jpg", 1)
        album.add(".hidden/b1.jpg", 1)
        album.add("trip/day/new.jpg", 0)
        report = wait()
        assert ([person.name for person in report.seen], report.files) == (["Ada"], 4)
        (album.folder / "trip").rename(album.folder / "holiday")
        (album.folder / "a0.jpg").unlink()
        wait(
            lambda _: (
                album.folder / "holiday/day/new.jpg" in paths(album) and len(paths(album)) == 3
            )
        )
        album.library.drop(album.folder / "holiday")  # between scans the library is free
    assert [folder.path for folder in album.library.status().folders] == [album.folder]


def paths(album):
    return [found.path for found in album.library.find("Ada")]


def test_a_copy_that_stalls_is_not_called_unreadable(album):
    whole = album.add("../a0.jpg", 0).read_bytes()
    with watch(album) as wait, (album.folder / "slow.jpg").open("wb", buffering=0) as slow:
        slow.write(whole[:900])
        album.add("b0.jpg", 1)
        assert wait().skipped == []
        slow.write(whole[900:])
        report = wait()
    assert (report.faces, report.skipped, album.library.status().skipped) == (2, [], [])


def test_a_file_that_stays_broken_is_told_of(album, monkeypatch):
    monkeypatch.setattr(watching, "_STALLED", 0.5)
    with watch(album) as wait:
        (album.folder / "bad.jpg").write_text("no photo")
        assert [one.path.name for one in wait().skipped] == ["bad.jpg"]


def test_a_drive_that_leaves_and_returns_is_watched_again(album, ada):
    with watch(album) as wait:
        shutil.move(album.folder, album.root / "away")
        wait(lambda report: report.files == 0)
        shutil.move(album.root / "away", album.folder)
        wait(lambda report: report.files == 3)
        album.add("b0.jpg", 1)
        assert wait(lambda report: report.files == 4).read == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_the_command_prints_a_line_for_each_scan_and_ends_quietly(album):
    command = album.command("scan", album.folder, "--watch", "--json", "--jobs", 1)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as watcher:
        assert json.loads(watcher.stdout.readline())["files"] == 0
        album.add("a0.jpg", 0)
        assert json.loads(watcher.stdout.readline())["faces"] == 1
        watcher.send_signal(signal.SIGINT)
        assert b"Traceback" not in watcher.communicate()[1]
    assert watcher.returncode == 130
