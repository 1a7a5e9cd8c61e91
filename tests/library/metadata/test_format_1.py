"""Libraries whose only record of exports is the one that format 1 kept."""

import re

import pytest

from tests.library.metadata.test_metadata import sidecar
from tests.support.edits import middle, move_everything
from tests.support.tags import area, elsewhere, names_in


def as_migrated(album):
    store = album.library._store
    with store.writing():
        store.run(
            """INSERT INTO echoes SELECT picture, key, faces.x, faces.y, faces.w, faces.h
            FROM mentions JOIN faces ON id = face WHERE role = 'exported'"""
        )
        store.run("DELETE FROM metadata_records")
        store.run("UPDATE assignments SET time = 0")
    for path in album.folder.glob("*.xmp"):
        path.write_bytes(re.sub(rb"<mien:(Export|Copied).*?</mien:\1>", b"", path.read_bytes()))


@pytest.mark.parametrize("scans_first", [True, False])
def test_corrections_made_elsewhere_are_kept(album, pair, export, shown, scans_first):
    as_migrated(album)
    cat = area("Cat", 0.95, 0.1, 0.05, 0.1)
    elsewhere(pair, rename={"Ada": "Cy"}, remove=["Bea"], add=[cat])
    if scans_first:
        album.scan()
    export()
    album.scan()
    export()
    assert names_in(pair) == ["Cy", "Cat"] and shown() == ["Cy", None, "Cat"]


def test_old_exports_are_not_imported_and_are_updated(album, pair, export, shown):
    album.library.undo()
    as_migrated(album)
    album.library.name("Ada", "Cy")
    move_everything(album)
    assert shown("moved/pair.jpg") == ["Cy", None]
    assert [names_in(path) for path in export().written] == [["Cy"]]


def test_old_tags_follow_their_sidecars_and_old_corrections_go_out(album, export):
    sidecar(album, "a0.jpg", middle("Ada"))
    sidecar(album, "b0.jpg", middle("Wrong"))
    album.fill(a=1, b=1)
    album.library.assign(album.face("b0.jpg"), "Bea")
    as_migrated(album)
    sidecar(album, "a0.jpg")
    album.scan()
    assert album.names() == {"b0": "Bea"}
    assert [names_in(path) for path in export().written] == [["Bea"]]
