"""A RAW file or a short video counts with a photo only if it is the same shot."""

import os

import pytest
from PIL import Image

from tests.library.metadata.test_metadata import sidecar
from tests.support.drawn import photo
from tests.support.edits import middle
from tests.support.scenes import film, scene


def dated(taken):
    tags = Image.Exif()
    tags[0x0112] = 1
    tags.get_ifd(0x8769)[0x9003] = taken
    return tags


def add_raw(album, name, person, taken):
    """The content decides how a file is read, and the name whether it may be half of a pair."""
    return album.save(name, photo(person, shot=9), format="JPEG", exif=dated(taken))


@pytest.mark.parametrize(
    ("taken", "faces"), [("2022:08:08 10:00:01", 1), ("2015:01:01 10:00:00", 2)]
)
def test_a_raw_file_pairs_by_time(album, taken, faces):
    album.save("IMG_1.JPG", photo(0), exif=dated("2022:08:08 10:00:00"))
    add_raw(album, "IMG_1.DNG", 1, taken)
    assert (album.scan().faces, album.scan().read) == (faces, 0)


def test_an_unrelated_raw_files_sidecar_names_no_one_in_the_jpeg(album):
    album.save("IMG_1.JPG", photo(0), exif=dated("2022:08:08 10:00:00"))
    add_raw(album, "IMG_1.DNG", 1, "2015:01:01 10:00:00")
    sidecar(album, "IMG_1.DNG", middle("Bea"))
    album.scan()
    assert (album.face("IMG_1.JPG").name, album.face("IMG_1.DNG").name) == (None, "Bea")


def test_a_raw_file_that_came_first_keeps_its_place_and_one_left_alone_takes_it(album):
    raw = add_raw(album, "IMG_1.DNG", 0, "2022:08:08 10:00:00")
    album.scan()
    jpeg = album.save("IMG_1.JPG", photo(0), exif=dated("2022:08:08 10:00:00"))
    assert (album.scan().read, [face.path for face in album.library.faces()]) == (0, [raw])
    raw.unlink()
    assert (album.scan().read, [face.path for face in album.library.faces()]) == (1, [jpeg])


@pytest.mark.parametrize(
    ("recorded", "file_time", "files"),
    [
        ("2022-08-08T03:00:00Z", 1e9, 1),
        ("2015-01-01T10:00:00Z", None, 2),
        (None, None, 1),
        (None, 1e9, 2),
    ],
)
def test_a_short_video_pairs_by_its_date_or_else_its_file_time(album, recorded, file_time, files):
    album.save("IMG_1.JPG", photo(0), exif=dated("2022:08:08 10:00:00"))
    tags = {"creation_time": recorded} if recorded else {}
    clip = film(album.folder / "IMG_1.mov", 0.2, lambda _: scene(), tags=tags)
    if file_time:
        os.utime(clip, (file_time, file_time))
    assert album.scan().files == files
