"""Names that go out to sidecars and come back."""

import shutil

import pytest

from tests.library.metadata.test_metadata import sidecar
from tests.support.edits import middle, move_everything


def test_a_name_that_sidecars_use_still_means_the_renamed_person(album):
    sidecar(album, "a0.jpg", middle("Mum"))
    album.fill(a=1)
    album.library.name("Mum", "Ada")
    sidecar(album, "b0.jpg", middle("Mum"))
    album.fill(b=1)
    assert album.names() == {"a0": "Ada", "b0": "Ada"}


def test_an_undone_name_does_not_return_from_its_export(album, ada):
    album.library.export(xmp=True)
    album.library.undo()
    move_everything(album)
    assert album.names() == {}


def test_an_undone_rename_goes_back_to_the_imported_name(album):
    sidecar(album, "a0.jpg", middle("Ada"))
    album.fill(a=1)
    album.library.name("Ada", "Wrong")
    album.library.export(xmp=True)
    move_everything(album)
    album.library.undo()
    assert album.names() == {"a0": "Ada"}


def test_an_export_never_names_the_picture_that_replaced_its_own(album, ada):
    album.library.export(xmp=True)
    album.add("a0.jpg", 1)
    album.scan()
    move_everything(album)
    assert album.names() == {"a1": "Ada", "a2": "Ada"}
    album.library.export(xmp=True)
    assert "Ada" not in (album.folder / "moved/a0.jpg.xmp").read_text()


@pytest.mark.parametrize("other", ["Bea", " "])
def test_a_copys_sidecar_erases_no_name_until_it_is_edited(album, other):
    shutil.copy(album.add("a0.jpg", 0), album.folder / "copy.jpg")
    sidecar(album, "a0.jpg", middle("Ada"))
    sidecar(album, "copy.jpg", middle(other))
    album.scan()
    assert album.names() == {"a0": "Ada", "copy": "Ada"}
    sidecar(album, "copy.jpg", middle("Cecily"))
    album.scan()
    assert album.face("a0.jpg").name == "Cecily"


def test_a_sidecar_that_contradicts_the_user_is_reported(album, ada, caplog):
    sidecar(album, "a0.jpg", middle("Bea"))
    album.library.assign(album.face("a0.jpg"), "Ada")
    album.scan()
    assert album.face("a0.jpg").name == "Ada"
    assert "names a face Bea, but you said Ada" in caplog.text
