"""Statements follow a shot through edits."""

import numpy as np
import pytest

from mien import Library
from tests.library.metadata.test_metadata import sidecar
from tests.support.drawn import photo
from tests.support.edits import edit, middle, move_everything
from tests.support.library import EXECUTOR
from tests.support.scenes import film, scene
from tests.support.tags import area


def test_turning_a_photo_under_its_sidecar_adds_no_box(album):
    path = album.save("wide.jpg", np.pad(photo(0), ((0, 0), (0, 320), (0, 0))))
    sidecar(album, "wide.jpg", area("Ada", 1 / 6, 0.5, 0.2, 0.6))
    album.scan()
    edit(path, lambda image: image.rotate(180))
    album.scan()
    move_everything(album)
    assert [(f.name, f.confirmed, f.box[0] > 320) for f in album.library.faces()] == [
        ("Ada", True, True)
    ]


@pytest.mark.parametrize("name", ["a0.jpg", "renamed.jpg"])
def test_a_rejection_outlasts_a_crop_and_can_still_be_undone(album, ada, name):
    album.library.reject(album.face("a0.jpg").id)
    edit(album.folder / "a0.jpg", lambda image: image.crop((16, 0, 160, 160)), album.folder / name)
    album.scan()
    assert album.face(name).name is None
    album.library.undo()
    assert album.face(name).name == "Ada"


def clip_of(album, person):
    head = photo(person)[25:135, 25:135]
    return film(album.folder / "clip.mp4", 1, lambda _: scene((head, 100)))


def test_a_video_is_known_by_its_picture_whatever_the_model(album):
    clip_of(album, 0)
    album.scan()
    album.library.name(1, "Ada")
    before = album.library._store.column("SELECT hash FROM pictures")
    album.library.drop(album.folder)
    with Library(album.library.path, model="classic") as other:
        other.scan(album.folder, executor=EXECUTOR)
    assert album.library._store.column("SELECT hash FROM pictures") == before
    assert album.names() == {"clip": "Ada"}


def test_another_video_of_the_same_length_inherits_nothing(album):
    clip_of(album, 0)
    album.scan()
    album.library.name(1, "Ada")
    clip_of(album, 1)
    with Library(album.library.path, model="classic") as other:
        other.scan(executor=EXECUTOR)
    assert album.names() == {}


def test_a_correction_overrules_the_tag_of_a_cropped_photo_too(album):
    sidecar(album, "a0.jpg", middle("Wrong"))
    album.fill(a=1)
    album.library.assign(album.face("a0.jpg"), "Ada")
    edit(album.folder / "a0.jpg", lambda image: image.crop((16, 0, 160, 160)))
    sidecar(album, "a0.jpg", area("Wrong", 0.45, 0.5, 0.6, 0.6))
    album.scan()
    assert album.names() == {"a0": "Ada"}
