"""Backups, and restoring them."""

import stat

import pytest

from mien import Library, MienError


def test_a_backup_is_whole_private_and_replaces_nothing(album):
    album.fill(a=2)
    album.library.name(1, "Ada")
    path = album.root / "copy.mien"
    album.library.backup(path)
    with Library(path) as copy:
        assert copy.faces() == album.library.faces()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    for taken in path, album.library.path:
        with pytest.raises(MienError, match="Choose another name"):
            album.library.backup(taken)
