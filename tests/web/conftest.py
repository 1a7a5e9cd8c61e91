import pytest

from mien.web import ReviewServer


@pytest.fixture
def server(album):
    with ReviewServer(album.library.path) as server:
        yield server
