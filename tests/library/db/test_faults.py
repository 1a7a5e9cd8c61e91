import sqlite3
import threading
from contextlib import closing

import pytest

from mien import Library
from mien.errors import LibraryError
from mien.library.db import store
from tests.support.library import EXECUTOR


@pytest.mark.parametrize("content", [b"x", b"Dear diary, " * 100])
def test_a_file_that_is_no_library_is_left_alone(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(LibraryError, match="not a mien library"):
        Library(tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == content


def test_another_programs_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE theirs (x)")
    with pytest.raises(LibraryError, match="not a mien library"):
        Library(tmp_path / "other.db")


def test_a_library_from_a_newer_release(album):
    album.library._store.run("PRAGMA user_version = 99")
    assert "newer release" in album.run("people", status=2).stderr


def test_a_full_disk_loses_nothing(album):
    album.fill(a=1)
    album.library.name(1, "Ada")
    album.library._store.run("PRAGMA max_page_count = 1")  # no more than it has
    with pytest.raises(LibraryError, match="is full"):
        album.fill(b=6)
    album.library._store.run("PRAGMA max_page_count = 100000")
    assert album.scan().faces == 7
    assert album.names() == {"a0": "Ada"}


def test_a_read_only_library_can_be_read(album):
    album.fill(a=1)
    album.library._store.run("PRAGMA query_only = ON")  # permissions would not bind root
    assert len(album.library.find(1)) == 1
    with pytest.raises(LibraryError, match="read-only"):
        album.library.name(1, "Ada")


def test_a_second_writer_is_told_to_wait(album, monkeypatch):
    album.fill(a=1)
    monkeypatch.setattr(store, "_PATIENCE", 0.05)
    with Library(album.library.path) as second:
        with album.library._session.scanning():
            with pytest.raises(LibraryError, match="Another mien is scanning"):
                second.scan()
            second.name(1, "Ada")
        with album.library._store.writing(), pytest.raises(LibraryError, match="Another mien"):
            second.name(1, "Bea")
    assert album.names() == {"a0": "Ada"}


def test_a_scan_outwaits_a_long_reader(album, monkeypatch):
    album.fill(a=1)
    monkeypatch.setattr(store, "_PATIENCE", 0.05)
    with closing(sqlite3.connect(album.library.path, check_same_thread=False)) as reader:
        reader.executescript("BEGIN; SELECT * FROM faces")
        ending = threading.Timer(0.8, reader.rollback)
        ending.start()
        assert album.fill(b=1).faces == 2
        ending.join()


def test_an_old_sqlite_gets_a_clear_message(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(LibraryError, match=r"needs SQLite 3\.35"):
        Library(tmp_path / "new.mien")


def test_a_model_that_was_chosen_is_remembered(album):
    album.add("a0.jpg", 0)
    with Library(album.library.path, model="classic") as chosen:
        chosen.scan(album.folder, executor=EXECUTOR)
    assert album.scan().model == "classic"
