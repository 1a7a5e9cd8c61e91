"""Which faces follow a correction."""

import pytest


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
