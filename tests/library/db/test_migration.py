"""A library that the release wrote, in format 1, opens whole."""

import json
import os
import sqlite3
import stat
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from mien import Library
from mien.errors import LibraryError
from mien.library.db import opening
from mien.library.db.migrations import to_2
from mien.library.db.registry import TABLES
from tests.support.drawn import photo
from tests.support.library import EXECUTOR, Album


def sql(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchall()


@pytest.fixture
def path(tmp_path):
    """The old library, with its paths pointing at the unpacked photos."""
    with tarfile.open(Path(__file__).with_name("format_1") / "library.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")

    def moved(old):
        return os.fsencode(tmp_path / os.fsdecode(old).removeprefix("/family/"))

    with closing(sqlite3.connect(tmp_path / "test.mien")) as old, old:
        old.create_function("moved", 1, moved)
        old.execute("UPDATE files SET path = moved(path)")
        old.execute("DELETE FROM recount")
        old.execute("UPDATE changes SET a = moved(a) WHERE target = 'folders'")
        old.execute("UPDATE folders SET path = moved(path)")
        new = json.dumps(str(tmp_path / "photos" / "old"))
        for table, column in ("folders", "excludes"), ("changes", "b"):
            old.execute(
                f"""UPDATE {table} SET {column} = replace({column}, '"/family/photos/old"', ?)
                WHERE {column} LIKE '%/family/%'""",
                [new],
            )
    return tmp_path / "test.mien"


@pytest.fixture
def states(path):
    """What the release listed before each of its last corrections, and after them all."""
    return json.loads(path.with_name("states.json").read_text())


def state(library):
    return [
        [f.id, f.path.name, list(f.box), f.person, f.name, f.confirmed, f.start, f.end]
        for f in library.faces()
    ]


def stated(faces):
    return [face for face in faces if face[4] and face[5]]


def test_ids_names_and_confirmations_survive_and_so_does_undo(path, states):
    with Library(path) as library:
        assert state(library) == states[-1]
        for earlier in reversed(states[:-1]):
            library.undo()
            assert state(library) == earlier
        for later in states[1:]:
            library.redo()
            assert state(library) == later


def test_the_next_scan_decodes_nothing_and_keeps_every_statement(path, states):
    with Library(path) as library:
        report = library.scan(executor=EXECUTOR)
        assert (report.read, report.skipped) == (0, [])
        now = state(library)
        assert stated(now) == stated(states[-1])
        assert [face[:3] for face in now] == [face[:3] for face in states[-1]]
        people = {face[1]: face[3] for face in now}
        assert len({people[f"{stem}.jpg"] for stem in ("a0", "a1", "c0", "c9")}) == 4
        assert len(library.history()) == 13


def test_old_steps_can_be_undone_after_a_scan(path, states):
    with Library(path) as library:
        library.scan(executor=EXECUTOR)
        for _ in states[:-1]:
            library.undo()
        assert stated(state(library)) == stated(states[0])
        for _ in "enroll", "name", "drop":
            library.undo()
        assert "b9.jpg" in [face.path.name for face in library.faces()]


def test_a_migrated_library_has_the_schema_of_a_new_one(path, album):
    Library(path).close()
    schema = "SELECT type, name, sql FROM sqlite_master ORDER BY name"
    assert sql(path, schema) == sql(album.library.path, schema)
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
    assert sql(path, "PRAGMA foreign_key_check") == []


def test_the_registry_knows_every_table(album):
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    assert {name for (name,) in sql(album.library.path, tables)} == {t.name for t in TABLES}


def test_no_face_id_is_given_twice(path):
    ((last,),) = sql(path, "SELECT seq FROM sqlite_sequence WHERE name = 'faces'")
    album = Album(path.parent)
    with album.library:
        album.save("new.jpg", photo(0))
        album.scan()
        assert album.face("new.jpg").id == last + 1


def test_the_old_file_is_kept_privately_until_someone_is_forgotten(path):
    before = sql(path, "SELECT * FROM vouches")
    with Library(path) as library:
        (copy,) = opening.safety_copies(path)
        assert (sql(copy, "PRAGMA user_version"), sql(copy, "SELECT * FROM vouches")) == (
            [(1,)],
            before,
        )
        assert os.name == "nt" or stat.S_IMODE(copy.stat().st_mode) == 0o600
        assert library.forget("Twin").copies == [copy]
    assert not copy.exists()


def test_a_migration_that_fails_changes_nothing(path, states, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    before = sql(path, "SELECT * FROM sqlite_master")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(to_2, "_date_files", interrupt)
        Library(path)
    assert sql(path, "SELECT * FROM sqlite_master") == before
    with Library(path) as library:
        assert state(library) == states[-1]


def test_an_old_library_in_a_read_only_folder_can_be_read(path, states, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError  # permissions would not bind root

    monkeypatch.setattr(opening, "replacing", refuse)
    with Library(path) as library:
        assert state(library) == states[-1]
        with pytest.raises(LibraryError, match="read-only"):
            library.undo()
    assert sql(path, "PRAGMA user_version") == [(1,)]


def test_an_old_backup_can_be_restored(path, states, tmp_path):
    with Library(tmp_path / "new.mien") as library:
        library.restore(path)
        assert state(library) == states[-1]
    assert sql(path, "PRAGMA user_version") == [(1,)]
