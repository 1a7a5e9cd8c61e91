from functools import partial

import pytest

from mien import Library
from tests.support.library import EXECUTOR


@pytest.fixture
def export(album):
    return partial(album.library.export, xmp=True)


@pytest.fixture
def pair(album, export):
    """The sidecar of a photo of Ada and Bea, who are confirmed and exported."""
    path = album.add("pair.jpg", 0, 1)
    album.scan()
    faces = sorted(album.library.faces(path), key=lambda face: face.box)
    for face, name in zip(faces, ("Ada", "Bea"), strict=True):
        album.library.assign(face.id, name)
    (sidecar,) = export().written
    return sidecar


@pytest.fixture
def shown(album):
    """The names in a file from left to right; a guess ends in `?`."""

    def names(path="pair.jpg", library=album.library):
        faces = sorted(library.faces(album.folder / path), key=lambda face: face.box)
        return [face.name and face.name + "?" * (not face.confirmed) for face in faces]

    return names


@pytest.fixture
def fresh(album):
    """Scan the photos into a second library."""
    with Library(album.root / "fresh.mien") as library:
        yield lambda: (library.scan(album.folder, executor=EXECUTOR), library)[1]
