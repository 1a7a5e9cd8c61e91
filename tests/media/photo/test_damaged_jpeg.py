import io
import struct

import numpy as np
import pytest
from PIL import Image

from mien.errors import UnreadableFileError
from mien.media.photo.reader import open_photo
from tests.support.photos import difference


def jpeg(pixels, mode="RGB", **options):
    Image.fromarray(pixels).convert(mode).save(file := io.BytesIO(), "JPEG", **options)
    return file.getvalue()


@pytest.mark.parametrize("shrink", [1, 2])
@pytest.mark.parametrize("trailer", [b"", b"\0\0\1\nImage_UTC_Data15SEFH\xff\1SEFT"])
@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"mode": "CMYK"}])
def test_a_whole_picture_needs_no_end_marker(collins, options, trailer, shrink):
    data = jpeg(collins, **options)
    pixels = open_photo(data[:-2] + trailer).pixels(shrink)
    assert difference(pixels, open_photo(data).pixels(shrink)) < 0.5


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_the_last_few_rows_may_be_missing_but_not_more(collins, mode):
    data = jpeg(collins, mode)
    pixels = open_photo(data[: int(0.96 * len(data))]).pixels()
    assert difference(pixels[:450], open_photo(data).pixels()[:450]) < 0.5
    with pytest.raises(UnreadableFileError, match="part of the picture is missing"):
        open_photo(data[: int(0.8 * len(data))]).pixels(2)


def test_a_progressive_file_that_is_still_a_blur_is_refused(collins):
    data = jpeg(collins, progressive=True)
    with pytest.raises(UnreadableFileError, match="part of the picture is missing"):
        open_photo(data[: len(data) // 6]).pixels()
    assert difference(open_photo(data[:-2000]).pixels(), collins) < 6


def test_overlapping_exif_fields_cost_nothing(collins):
    # The make's 33 bytes run over the resolution's 8, and Pillow then finds that one empty.
    fields = [(0x010F, 2, 33, 62), (0x0112, 3, 1, 3), (0x011A, 5, 1, 70), (0x0128, 3, 1, 2)]
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(fields))
    exif += b"".join(struct.pack("<HHII", *field) for field in fields) + bytes(4)
    exif += b"Camera\0\0" + struct.pack("<II", 72, 1) + bytes(24)
    without_jfif = jpeg(collins)[20:]
    photo = open_photo(b"\xff\xd8\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + without_jfif)
    assert difference(photo.pixels(), np.rot90(collins, 2)) < 6
