"""JPEG and MPO."""

import io
from typing import BinaryIO

import cv2
import numpy as np
from PIL.JpegImagePlugin import JpegImageFile

from mien.media.images import Image
from mien.media.metadata.exif import read_facts
from mien.media.orientation import turned_size, upright_pixels
from mien.media.photo.decoding import Header, Source, content
from mien.media.photo.modes import from_pillow

SIGNATURE = b"\xff\xd8\xff"
_START_OF_SCAN, _END_OF_IMAGE = b"\xff\xda", b"\xff\xd9"
_FLAGS = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
# The "grayscale" constants are the bare scale bits; the colour ones would ask for BGR.
_SCALES = {
    1: 0,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
}
_MOST_MISSING = 0.1  # of the rows
_FILL = 128
_FEWEST_SCANS = 5  # a progressive file that ends sooner is only a blur


class JpegFile(JpegImageFile):
    """Pillow's reader, without the look-up of the resolution, which fails on some cameras' EXIF."""

    def _read_dpi_from_exif(self) -> None:
        pass


def read_header(source: Source, file: BinaryIO) -> Header:
    """Read the size and metadata of the first picture."""
    file.seek(0)
    image = JpegFile(file)
    xmp, profile = image.info.get("xmp"), image.info.get("icc_profile")
    facts = read_facts(image.getexif, xmp)
    decode_stored = _decode_with_pillow if image.mode == "CMYK" else decode
    return Header(
        turned_size(image.size, facts.orientation),
        lambda shrink: upright_pixels(decode_stored(content(source), shrink), facts.orientation),
        facts,
        xmp,
        profile,
        cheap_shrink=True,
    )


def decode(data: bytes, shrink: int) -> Image:
    """The pixels as stored, with sides reduced by `shrink`."""
    # OpenCV decodes straight into the array, which saves Pillow's two copies.
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), _FLAGS | _SCALES[shrink])
    # It gives no reason when it fails; Pillow does, or copes.
    return _decode_with_pillow(data, shrink) if pixels is None else pixels


def _decode_with_pillow(data: bytes, shrink: int) -> Image:
    """Also reads a file that lacks its end marker, or its last few rows."""
    image = JpegFile(io.BytesIO(data + _END_OF_IMAGE))
    image.draft(None, (-(-image.width // shrink), -(-image.height // shrink)))
    pixels = from_pillow(image)
    if _END_OF_IMAGE not in data[data.rfind(_START_OF_SCAN) :]:
        # libjpeg fills what is missing with mid-grey.
        tail = pixels[int(len(pixels) * (1 - _MOST_MISSING)) :]
        is_blank = (tail == tail[-1, -1]).all() and (image.mode == "CMYK" or tail.mean() == _FILL)
        is_blur = image.info.get("progressive") and data.count(_START_OF_SCAN) < _FEWEST_SCANS
        if is_blank or is_blur:
            raise EOFError("part of the picture is missing")
    return pixels
