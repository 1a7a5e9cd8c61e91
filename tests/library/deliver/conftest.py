import pytest

from tests.support.edits import snapshot


@pytest.fixture
def family(album):
    """Ada in three dated photos, one of them with Bea, and Bea in one more."""
    shown = {"2015/IMG_1": [0], "2016-07-04/IMG_1": [0], "2017/both": [0, 1], "2017/bea": [1]}
    for shot, (name, people) in enumerate(shown.items()):
        album.save(f"{name}.jpg", snapshot(*people, shot=shot))
    album.scan()
    album.library.name(album.face("2015/IMG_1.jpg").person, "Ada")
    album.library.name(album.face("2017/bea.jpg").person, "Bea")
    album.out = album.root / "out"
    return album
