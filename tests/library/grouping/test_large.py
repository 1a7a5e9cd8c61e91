"""A large library settles new faces and corrections without regrouping the rest."""

import pytest

from benchmarks.synthetic import fill_library
from mien import Library
from mien.library.grouping import regrouping
from tests.support.drawn import photo
from tests.support.library import EXECUTOR


@pytest.fixture(autouse=True)
def large(album, monkeypatch):
    monkeypatch.setattr(regrouping, "_ALWAYS_WHOLE", 100)
    fill_library(album.library.path, 600, 200)


def test_new_photos_join_without_a_full_grouping(album):
    others = album.library.faces()
    album.add("a0.jpg", 0)
    album.add("a1.jpg", 0)
    album.scan()
    album.library.name(album.face("a0.jpg").person, "Ada")
    album.library.reject(album.face("a1.jpg").id)
    album.add("a2.jpg", 0)
    album.add("b0.jpg", 1)
    album.scan()
    assert album.library._store.setting("grouped") == 600
    assert album.face("a1.jpg").name is None
    assert album.face("a2.jpg").person in (album.face("a0.jpg").person, album.face("a1.jpg").person)
    assert len(album.library.find(album.folder / "b0.jpg")) == 1
    assert album.library.faces("/synthetic") == others


def test_a_rare_look_is_still_known_beside_thousands_of_faces(album):
    fill_library(album.root / "many.mien", 3000, 2)
    with Library(album.root / "many.mien") as library:
        library.name(library.people()[0].id, "Ada")
        library.scan(album.add("child.jpg", 0), executor=EXECUTOR)
        library.name(library.faces(album.folder)[0].person, "Ada")
        assert [row.name for row in library.identify(photo(0, 1, shot=7))].count("Ada") == 1
