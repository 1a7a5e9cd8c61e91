import pytest


@pytest.fixture
def ada(album):
    """The album holds a0.jpg to a2.jpg, which are named Ada."""
    album.fill(a=3)
    album.library.name(album.face("a0.jpg").person, "Ada")
