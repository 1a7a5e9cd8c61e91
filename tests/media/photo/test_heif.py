import io
from contextlib import suppress

import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mien.errors import UnreadableFileError
from mien.media.photo import heif
from mien.media.photo.reader import open_photo
from tests.support.photos import difference, encode


@pytest.fixture(scope="module")
def scene(collins):
    return np.ascontiguousarray(collins[:200, 100:400])


@pytest.fixture(scope="module")
def tiled(scene):
    return encode(scene, "HEIF", tile_size=128)


def assert_ffmpeg_agrees_with_libheif(data, monkeypatch, tolerance=3):
    photo = open_photo(data)
    whole = photo.pixels()
    monkeypatch.setattr(heif, "_UNUSUAL", ())  # so that libheif cannot stand in
    half = photo.pixels(2)
    assert half.shape[1::-1] == tuple(-(-side // 2) for side in photo.size)
    even = np.pad(whole, [(0, len(whole) % 2), (0, whole.shape[1] % 2), (0, 0)], "edge")
    assert difference(half, cv2.resize(even, half.shape[1::-1])) < tolerance
    x, y = photo.size[0] // 3, photo.size[1] // 3
    corner, middle = photo.regions([(0, 0, 9, 7), (x, y, x, y)])
    assert corner.shape == (7, 9, 3)
    assert difference(middle, whole[y : 2 * y, x : 2 * x]) < tolerance


@pytest.mark.parametrize("orientation", range(1, 9))
def test_tiles_are_placed_and_turned(scene, orientation, monkeypatch):
    data = encode(scene, "HEIF", orientation, tile_size=128)
    assert_ffmpeg_agrees_with_libheif(data, monkeypatch)


@pytest.mark.parametrize(
    "options",
    [
        {"chroma": 444},
        {"chroma": 422},
        {"matrix_coefficients": 1, "full_range_flag": 0},
        {"matrix_coefficients": 9, "full_range_flag": 1},
    ],
)
def test_colours_and_odd_sizes(scene, options, monkeypatch):
    assert_ffmpeg_agrees_with_libheif(encode(scene[1:, 1:], "HEIF", **options), monkeypatch)


def test_ten_bits(scene, monkeypatch):
    deep = pillow_heif.from_bytes("RGB;16", (300, 200), (scene * np.uint16(257)).tobytes())
    deep.save(file := io.BytesIO(), enc_params={"preset": "ultrafast"})
    assert_ffmpeg_agrees_with_libheif(file.getvalue(), monkeypatch)


def test_every_real_sample(data, monkeypatch):
    samples = sorted((data / "photos").glob("*.[hH][eE][iI][cCfF]"))
    assert len(samples) == 5
    for sample in samples:
        assert_ffmpeg_agrees_with_libheif(sample, monkeypatch)


@pytest.mark.parametrize("kind", ["grey", "RGB"])
def test_pictures_that_are_not_ycbcr_are_left_to_libheif(scene, kind):
    options = {"chroma": 444, "matrix_coefficients": 0} if kind == "RGB" else {}
    photo = open_photo(encode(scene if kind == "RGB" else scene[..., 0], "HEIF", **options))
    assert np.array_equal(photo.pixels(2), photo.pixels())
    assert np.array_equal(photo.regions([(5, 9, 20, 30)])[0], photo.pixels()[9:39, 5:25])


def test_transparency_is_left_to_libheif(scene):
    rgba = np.dstack([scene, np.zeros(scene.shape[:2], np.uint8)])
    assert open_photo(encode(rgba, "HEIF")).pixels(2).min() > 240


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(8, 900), st.sampled_from([0, 1, 2, 127, 255])), max_size=4))
def test_damaged_boxes_give_a_picture_or_a_reason(tiled, changes):
    data = bytearray(tiled)
    for place, value in changes:
        data[place] = value
    with suppress(UnreadableFileError):
        photo = open_photo(bytes(data))
        assert photo.pixels(2).shape[2] == 3
        assert photo.regions([(0, 0, 1, 1)])[0].shape == (1, 1, 3)
