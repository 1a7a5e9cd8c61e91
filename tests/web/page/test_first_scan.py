"""The first scan from the page, by the real command, for a user who has no model yet."""

import subprocess
import threading
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from mien import Library
from tests.support.hub import local_hub
from tests.support.library import EXECUTOR
from tests.support.review import press, tiles, told, visit


@pytest.fixture
def hub(tmp_path):
    with local_hub(tmp_path / "hub") as hub:
        yield hub


@pytest.fixture
def newcomer(album, hub, page):
    """A page whose server downloads from `hub`, with a folder typed in."""
    for name in "a0.jpg", "a1.jpg":
        album.add(name, 0)
    command = album.command("review", "--no-browser")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=hub.environment) as run:
        try:
            visit(page, SimpleNamespace(address=run.stdout.readline().strip()))
            page.get_by_label("Folder").fill(str(album.folder))
            yield page
        finally:
            run.terminate()


def test_the_download_hangs_then_fails_then_works(album, hub, newcomer):
    page = newcomer
    hub.stalls = True
    press(page, "Scan this folder")
    expect(page.locator(".job")).to_contain_text("Downloading")
    press(page, "Stop")
    told(page, "The scan was stopped")

    hub.stalls, hub.is_open = False, False
    press(page, "Scan this folder")
    told(page, "The library has 2 faces")
    press(page, "Details")
    expect(page.locator(".report")).to_contain_text("Cannot download")
    expect(page.locator(".facts")).to_contain_text("classic")

    hub.is_open = True
    press(page, "Scan again")
    expect(page.locator(".facts")).to_contain_text("sface")
    expect(page.locator(".report")).not_to_contain_text("Cannot download")
    assert album.groups() == ["a0 a1"]


def test_people_are_named_while_the_first_scan_runs(album, server, page, monkeypatch):
    for number in range(12):
        album.add(f"a{number:02}.jpg", 0)
    named, scan = threading.Event(), Library.scan

    def held_scan(library, folders, progress):
        """Waits for the name as soon as there is someone to name."""

        def hold(stage, done, total):
            progress(stage, done, total)
            if total and done < total and library.people():
                assert named.wait(120)

        return scan(library, folders, executor=EXECUTOR, progress=hold)

    monkeypatch.setattr("mien.library.scan.scanning._FIRST_GROUPING", 0)
    monkeypatch.setattr("mien.library.scan.indexing._COMMIT_EVERY", 0)
    monkeypatch.setattr(Library, "scan", held_scan)
    visit(page, server)
    page.get_by_label("Folder").fill(str(album.folder))
    press(page, "Scan this folder")
    expect(tiles(page)).to_have_count(1)
    page.keyboard.type("nAda\n")
    told(page, "Ada")
    expect(page.locator(".job")).to_be_visible()
    assert album.library.person("Ada").faces < 12
    named.set()
    told(page, "The library has 12 faces of 1 person")
    assert album.library.person("Ada").faces == 12
