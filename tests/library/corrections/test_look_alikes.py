"""Which faces follow a correction."""

import pytest

from tests.library.metadata.test_metadata import sidecar
from tests.support.edits import middle


@pytest.mark.parametrize("correct", ["reject", "assign"])
def test_look_alikes_leave_with_the_face_that_brought_them(album, ada, correct):
    album.fill(b=3)
    face = album.face("b0.jpg").id
    album.library.assign(face, "Ada")
    assert album.face("b2.jpg").name == "Ada"
    getattr(album.library, correct)(face, *["Bea"] * (correct == "assign"))
    assert album.groups() == ["a0 a1 a2", "b0 b1 b2"]
    album.regroup()
    assert album.groups() == ["a0 a1 a2", "b0 b1 b2"]


@pytest.mark.parametrize(("correct", "name"), [("reject", None), ("assign", "Right")])
def test_guesses_do_not_keep_a_name_that_has_lost_its_only_ground(album, correct, name):
    sidecar(album, "a0.jpg", middle("Wrong"))
    album.fill(a=4)
    getattr(album.library, correct)(album.face("a0.jpg"), *filter(None, [name]))
    for _ in range(2):
        assert {album.face(f"a{number}.jpg").name for number in range(4)} == {name}
        album.regroup()
