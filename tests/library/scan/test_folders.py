"""Dropping folders, and knowing them by other paths."""

from tests.library.metadata.test_metadata import sidecar
from tests.support.edits import middle


def test_undoing_a_drop_keeps_names_whose_sidecar_is_gone(album):
    sidecar(album, "a0.jpg", middle("Ada"))
    album.fill(a=1)
    (album.folder / "a0.jpg.xmp").unlink()
    album.library.drop(album.folder)
    album.library.undo()
    assert album.names() == {"a0": "Ada"}


def test_a_link_to_a_scanned_folder_doubles_nothing(album, ada):
    (album.root / "link").symlink_to(album.folder)
    assert album.scan(album.root / "link").files == 3


def test_a_folder_is_known_in_either_unicode_form(album):
    album.add("Cafe\u0301/a0.jpg", 0)
    album.scan()
    assert len(album.library.faces(album.folder / "Caf\u00e9")) == 1
    assert album.library.drop(album.folder / "Caf\u00e9") == 1


def test_a_dropped_folder_stays_out_until_it_is_asked_for(album):
    album.add("work [1]/b0.jpg", 1)
    album.fill(a=1)
    album.library.name(album.face("work [1]/b0.jpg").person, "Bea")
    assert album.library.drop(album.folder / "work [1]") == 1
    assert album.scan().files == 1
    assert album.library._store.value("SELECT count(*) FROM embeddings") == 1
    album.scan(album.folder / "work [1]")
    assert album.scan().files == 2
    assert album.names() == {"b0": "Bea"}


def test_undo_brings_a_dropped_folder_back(album):
    album.fill(a=1, b=1)
    album.library.name(album.face("a0.jpg").person, "Ada")
    album.library.drop(album.folder)
    assert album.library.people() == []
    album.library.undo()
    assert (album.groups(), album.names()) == (["a0", "b0"], {"a0": "Ada"})
