import io

import cv2
import numpy as np
import pytest
from PIL import Image

from benchmarks.scanning.raw_files import write_dng
from mien.errors import UnreadableFileError
from mien.media.orientation import turned_size
from mien.media.photo import raw
from mien.media.photo.reader import open_photo
from tests.support.photos import difference, encode

JPEG_XL = 52546  # as a TIFF compression


@pytest.fixture(scope="module")
def scene(collins):
    return np.ascontiguousarray(collins[:384])


@pytest.fixture
def dng(tmp_path):
    def write(size, preview, orientation=1, compression=1):
        """A black sensor of the upright `size`, behind a JPEG of `preview`."""
        jpeg = encode(preview, "JPEG", orientation, quality=95)
        stored = turned_size(size, orientation)
        return write_dng(tmp_path / "a.dng", jpeg, stored, orientation, compression)

    return write


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_full_size_preview_is_the_picture(dng, scene, orientation):
    photo = open_photo(dng((512, 384), scene, orientation))
    assert (photo.size, photo.orientation) == ((512, 384), orientation)
    assert difference(photo.pixels(), scene) < 4
    assert photo.for_searching().pixels(2).shape == (192, 256, 3)


def test_a_smaller_preview_serves_a_search_but_not_a_full_size_copy(dng, scene):
    photo = open_photo(dng((1600, 1200), cv2.resize(scene, (1336, 1002))))
    assert photo.pixels().max() == 0
    assert photo.for_searching().size == (1600, 1200)
    assert difference(photo.for_searching().pixels(), cv2.resize(scene, (1600, 1200))) < 4


@pytest.mark.parametrize("part", [np.s_[::4, ::4], np.s_[:288]], ids=["thumbnail", "cropped"])
def test_other_previews_are_passed_over(dng, scene, part):
    assert open_photo(dng((512, 384), scene[part])).for_searching().pixels(2).max() == 0


def test_sensor_data_that_cannot_be_unpacked(dng, scene):
    assert difference(open_photo(dng((512, 384), scene, compression=JPEG_XL)).pixels(), scene) < 4
    with pytest.raises(UnreadableFileError, match="LibRaw does not know"):
        open_photo(dng((512, 384), scene[::4, ::4], compression=JPEG_XL)).pixels()


@pytest.mark.parametrize("form", ["CR3", "ORF", "RW2"])
def test_dates_are_read_without_unpacking_the_sensor(form):
    tags = Image.Exif()
    tags.endian, tags[306] = "<", "2019:05:06 07:08:09"
    block = tags.tobytes()[6:]
    heads = {"CR3": b"\0\0\0\x18ftypcrx \0\0\1\0CMT1II*\0", "ORF": b"IIRO", "RW2": b"IIU\0"}
    assert raw._read_tags(io.BytesIO(heads[form] + block[4:]))[306] == tags[306]
