"""JPEG, MPO, PNG, WebP, AVIF, GIF, BMP and PNM: Pillow reads the header."""

import struct
from contextlib import suppress
from functools import partial
from typing import BinaryIO

import cv2
import numpy as np
import PIL.Image
from PIL import PngImagePlugin

from mien.media.images import Image
from mien.media.metadata.exif import read_facts
from mien.media.orientation import turned_size, upright_pixels
from mien.media.photo.decoding import Header, Source, content, settings, stream
from mien.media.photo.modes import from_pillow

# Pillow loads all its plugins on reaching a rare format, so the usual ones come first.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "AVIF", "TIFF", "JPEG2000")
_JPEG_FLAGS = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
# The "grayscale" constants are the bare scale bits; the colour ones would ask for BGR.
_JPEG_SCALES = {
    1: 0,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
}
_PNG_SIGNATURE_BYTES = 8
_PNG_CHECKSUM_BYTES = 4
_PNG_METADATA = (b"eXIf", b"iTXt", b"tEXt", b"zTXt")


def read_header(source: Source, file: BinaryIO) -> Header:
    """Read the size and metadata of the first frame."""
    image = PIL.Image.open(file, formats=_FORMATS)
    if image.format == "PNG":
        _read_late_chunks(image, file)
    xmp = image.info.get("xmp")
    # The base method, because PNG's own decodes the pixels to look for late chunks.
    facts = read_facts(partial(PIL.Image.Image.getexif, image), xmp)
    is_jpeg = image.format in ("JPEG", "MPO")
    decode = _decode_jpeg if is_jpeg and image.mode != "CMYK" else decode_with_pillow
    return Header(
        turned_size(image.size, facts.orientation),
        lambda shrink: upright_pixels(decode(source, shrink), facts.orientation),
        facts,
        xmp,
        image.info.get("icc_profile"),
        cheap_shrink=is_jpeg,
    )


def decode_with_pillow(source: Source, shrink: int = 1) -> Image:
    """The first frame as stored, except that Pillow stands a TIFF upright."""
    with stream(source) as file:
        if file.read(8).endswith(b"ftyp"):
            from PIL import AvifImagePlugin

            settings.override(AvifImagePlugin, "DEFAULT_MAX_THREADS", 1)
        image = PIL.Image.open(file, formats=_FORMATS)
        image.draft(None, (-(-image.width // shrink), -(-image.height // shrink)))
        return from_pillow(image)


def _decode_jpeg(source: Source, shrink: int) -> Image:
    # OpenCV decodes straight into the array, which saves Pillow's two copies.
    data = np.frombuffer(content(source), np.uint8)
    pixels = cv2.imdecode(data, _JPEG_FLAGS | _JPEG_SCALES[shrink])
    # It gives no reason when it fails; Pillow does, or copes.
    return decode_with_pillow(source, shrink) if pixels is None else pixels


def _read_late_chunks(image: PIL.Image.Image, file: BinaryIO) -> None:
    """Add metadata that follows the pixels, where ImageMagick and others put it."""
    chunks = PngImagePlugin.PngStream(file)
    file.seek(_PNG_SIGNATURE_BYTES)
    with suppress(SyntaxError, ValueError, OSError, struct.error):
        while (chunk := chunks.read())[0] != b"IEND":
            name, start, length = chunk
            if name in _PNG_METADATA:
                chunks.call(name, start, length)
            file.seek(start + length + _PNG_CHECKSUM_BYTES)
    image.info.update(chunks.im_info)
