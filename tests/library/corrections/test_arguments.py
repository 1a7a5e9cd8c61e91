"""The forms in which callers give people and faces."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mien import MienError


@pytest.mark.parametrize(("given", "typed"), [("Ada\u200e", "ada"), ("İpek Işık", "İPEK IŞIK")])
def test_names_match_as_they_look(album, ada, given, typed):
    album.library.name("Ada", given)
    assert len(album.library.find(typed)) == 3


def test_python_callers_may_pass_what_they_have(album, ada):
    library, one = album.library, np.int64(1)
    assert len(library.find(one)) == 3
    assert library.portrait(one) == library.portrait(1)
    album.add("b/b0.jpg", 1)
    album.add("c/c0.jpg", 2)
    library.enroll({"Bea": album.folder / "b", "Cy": album.folder.glob("c/*")}, jobs=1)
    assert (album.face("b/b0.jpg").name, album.face("c/c0.jpg").name) == ("Bea", "Cy")
    with pytest.raises(MienError, match="A name is a text"):
        library.name(1, None)
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(lambda n: library.name(1, f"Ada {n}"), range(20))) == {1}


def test_a_photo_stands_for_its_person(album, monkeypatch):
    album.fill(a=2, b=1, c=1)
    monkeypatch.chdir(album.folder)
    (album.folder / "Cy").touch()
    album.run("name", "a0.jpg", "Ada")
    album.library.merge(album.folder / "a1.jpg", "b0.jpg")
    album.library.assign(album.face("c0.jpg"), "Cy")
    assert album.names() == {"a0": "Ada", "a1": "Ada", "b0": "Ada", "c0": "Cy"}
