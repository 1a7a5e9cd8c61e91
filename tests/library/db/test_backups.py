"""Backups, and restoring them."""

import os
import stat

import pytest

from mien import Library, MienError, restore
from mien.library.db.opening import safety_copies


def test_a_backup_is_whole_private_and_replaces_nothing(album):
    album.fill(a=2)
    album.library.name(1, "Ada")
    path = album.root / "copy.mien"
    album.library.backup(path)
    with Library(path) as copy:
        assert copy.faces() == album.library.faces()
    assert os.name == "nt" or stat.S_IMODE(path.stat().st_mode) == 0o600
    for taken in path, album.library.path:
        with pytest.raises(MienError, match="Choose another name"):
            album.library.backup(taken)


def damage(path):
    content = bytearray(path.read_bytes())
    content[8192:-4096] = b"\xff" * len(content[8192:-4096])
    path.write_bytes(content)


@pytest.fixture
def copy(album, ada):
    album.library.backup(album.root / "copy.mien")
    return album.root / "copy.mien"


@pytest.mark.parametrize("command", [("people",), ("backup", "copy.mien", "--force"), ("scan",)])
def test_a_mistyped_library_is_not_created(album, command):
    typo = album.root / "typo.mien"
    assert "no library" in album.run(*command, "--library", typo, status=2, cwd=album.root).stderr
    assert not typo.exists()


def test_neither_an_empty_nor_a_damaged_library_replaces_a_backup(album, copy):
    before = copy.read_bytes()
    with Library(album.root / "typo.mien") as empty, pytest.raises(MienError, match="is empty"):
        empty.backup(copy, force=True)
    damage(album.library.path)
    assert "damaged" in album.run("backup", copy, "--force", status=2).stderr
    assert copy.read_bytes() == before


def test_restore_keeps_what_it_replaces_and_open_programs_follow(album, copy):
    album.library.name("Ada", "Bea")
    album.run("restore", copy)
    assert set(album.names().values()) == {"Ada"}
    (kept,) = safety_copies(album.library.path)
    album.library.restore(kept)
    assert set(album.names().values()) == {"Bea"}


@pytest.mark.parametrize("fate", ["damaged", "headless", "deleted"])
def test_restore_outlasts_damage_and_a_leftover_journal(album, copy, fate):
    path, store = album.library.path, album.library._store
    journal = path.with_name("test.mien-journal")
    with pytest.raises(KeyboardInterrupt), store.spilling(), store.writing():
        store.run("PRAGMA cache_size = 1")
        store.run("UPDATE portraits SET jpeg = zeroblob(1e5)")
        leftover = journal.read_bytes()
        raise KeyboardInterrupt
    album.library.close()
    if fate == "deleted":
        path.unlink()
    else:
        damage(path) if fate == "damaged" else path.write_bytes(bytes(9000))
    journal.write_bytes(leftover)
    restore(copy, path)
    with Library(path) as restored, Library(copy) as original:
        assert restored.faces() == original.faces()
        assert restored._store.value("PRAGMA integrity_check") == "ok"


def test_only_a_sound_backup_replaces_only_a_library(album, copy):
    photo = album.folder / "a0.jpg"
    before = photo.read_bytes()
    for file, library in (photo, album.library.path), (copy, photo):
        with pytest.raises(MienError, match="not a mien library"):
            restore(file, library)
    damage(copy)
    with pytest.raises(MienError, match="damaged"):
        album.library.restore(copy)
    assert (photo.read_bytes(), len(album.names())) == (before, 3)
