"""Exports replace only mien's own files."""

import pytest

from mien import MienError
from tests.support.drawn import photo


def test_no_output_replaces_an_indexed_photo(album, ada):
    path = album.folder / "a0.jpg"
    with pytest.raises(MienError, match="never changes a photo"):
        album.library.backup(path, force=True)
    with pytest.raises(MienError, match="never changes a photo"):
        album.library.identify(photo(0), out=path, force=True)


def test_only_miens_own_table_is_replaced(album, ada):
    own, other = album.root / "own.csv", album.root / "other.csv"
    other.write_text("precious")
    for _ in range(2):
        assert album.library.export(csv=own).written == [own]
    with pytest.raises(MienError, match="not a table from mien"):
        album.library.export(csv=other)
    assert other.read_text() == "precious"


def test_a_file_that_starts_with_a_blank_line_is_not_miens_table(album, ada):
    notes = album.root / "notes.txt"
    notes.write_text("\nprecious")
    with pytest.raises(MienError, match="not a table from mien"):
        album.library.export(csv=notes)
    assert notes.read_text() == "\nprecious"


def test_exporting_folders_renews_moved_links_and_spares_the_users_own(album, ada):
    out = album.root / "people"
    album.library.export(folders=out)
    (out / "Ada/mine.jpg").symlink_to("a0.jpg")
    moved = album.folder.rename(album.root / "moved")
    album.scan(moved)
    album.library.drop(album.folder)
    album.library.export(folders=out)
    assert (out / "Ada/mine.jpg").samefile(moved / "a0.jpg")
