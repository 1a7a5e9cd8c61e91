"""What Pillow does not do for PNG: metadata after the pixels, and huge files in little memory."""

import io
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import BinaryIO

import cv2
import numpy as np
import PIL.Image
from PIL import PngImagePlugin

from mien.media.images import Image
from mien.media.metadata import png_profiles
from mien.media.photo.decoding import Region, Source, stream
from mien.media.photo.modes import from_pillow

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_CHECKSUM_BYTES = 4
_METADATA = (b"eXIf", b"iTXt", b"tEXt", b"zTXt")
_HEADER = struct.Struct(">IIBB3x")  # width, height, bits a sample, colour type
_CHANNELS = {0: 1, 4: 2, 2: 3, 6: 4, 3: 1}  # by colour type
_PLAIN_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # the colour type with this many bytes a pixel
_HUGE = 80_000_000  # pixels
_BAND_PIXELS = 1 << 21
_BAND_ROWS = 8  # a band's height is a multiple of every shrink
_READ_BYTES = 1 << 20


def read_late_chunks(image: PIL.Image.Image, file: BinaryIO) -> None:
    """Add metadata that follows the pixels, where ImageMagick and others put it."""
    reader = PngImagePlugin.PngStream(file)
    with suppress(SyntaxError, ValueError, OSError, struct.error):
        for name, length in _chunks(file):
            if name in _METADATA:
                reader.call(name, file.tell(), length)
    image.info.update(reader.im_info)
    png_profiles.unpack(image.info)


def is_read_in_bands(image: PIL.Image.Image) -> bool:
    """Whether a PNG is too large to decode whole, and has its rows in order."""
    return image.width * image.height > _HUGE and not image.info.get("interlace")


def decode_in_bands(source: Source, shrink: int) -> Image:
    """The pixels as stored, reduced as they are read."""
    with stream(source) as file:
        image = PngImagePlugin.PngImageFile(file)
        width, height = (-(-side // shrink) for side in image.size)
        pixels = np.empty((height, width, 3), np.uint8)
        for top, band in _bands(file):
            rows = pixels[top // shrink : -(-(top + len(band)) // shrink)]
            rows[:] = cv2.resize(band, rows.shape[1::-1], interpolation=cv2.INTER_AREA)
    return pixels


def decode_regions(source: Source, regions: Sequence[Region]) -> list[Image]:
    """Regions of the stored image, at full size."""
    pieces: list[list[Image]] = [[] for _ in regions]
    with stream(source) as file:
        for top, band in _bands(file):
            for own, (x, y, width, height) in zip(pieces, regions, strict=True):
                own.append(band[max(y - top, 0) : max(y + height - top, 0), x : x + width].copy())
    return [np.vstack(own) for own in pieces]


def _chunks(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Each chunk's name and length, with the file standing at its data."""
    start = len(_SIGNATURE)
    while True:
        file.seek(start)
        length, name = struct.unpack(">I4s", file.read(8))
        if name == b"IEND":
            return
        yield name, length
        start += 8 + length + _CHECKSUM_BYTES


def _bands(file: BinaryIO) -> Iterator[tuple[int, Image]]:
    """Each band's first row and its pixels. Pillow decodes each as a small PNG of its own."""
    kept = {
        name: file.read(length)
        for name, length in _chunks(file)
        if name in (b"IHDR", b"PLTE", b"tRNS")
    }
    width, height, bits, colour = _HEADER.unpack(kept.pop(b"IHDR"))
    row_bytes = 1 + -(-width * bits * _CHANNELS[colour] // 8)  # the first names the row's filter
    step = _BAND_ROWS * (_BAND_PIXELS // _BAND_ROWS // width + 1)
    if bits == 16:
        kept.clear()
    above = None
    for top, data in zip(range(0, height, step), _inflated(file, step * row_bytes), strict=False):
        count = min(step, height - top)
        rows = np.frombuffer(data, np.uint8, count * row_bytes).reshape(count, row_bytes)
        if bits == 16:  # filters work byte by byte, so the high bytes decode on their own
            rows = np.hstack([rows[:, :1], rows[:, 1::2]])
        rows = _unfiltered(rows, above, _CHANNELS[colour])
        above = rows[-1:]
        yield top, from_pillow(_small_png(rows, width, min(bits, 8), colour, kept))


def _inflated(file: BinaryIO, size: int) -> Iterator[bytes]:
    """The picture data in pieces of `size` bytes, and then the rest."""
    inflater, piece = zlib.decompressobj(), b""
    for name, length in _chunks(file):
        for start in range(0, length if name == b"IDAT" else 0, _READ_BYTES):
            data = file.read(min(_READ_BYTES, length - start))
            while data:
                piece += inflater.decompress(data, size - len(piece))
                data = inflater.unconsumed_tail
                if len(piece) == size:
                    yield piece
                    piece = b""
    yield piece + inflater.flush()


def _unfiltered(rows: Image, above: Image | None, channels: int) -> Image:
    """Undo the rows' filters, each of which may refer to the row above it."""
    rows = np.vstack([np.zeros_like(rows[:1]) if above is None else above, rows])
    plain = _small_png(rows, (rows.shape[1] - 1) // channels, 8, _PLAIN_TYPES[channels], {})
    rows[:, 0], rows[:, 1:] = 0, np.asarray(plain).reshape(len(rows), -1)
    return rows[1:]


def _small_png(
    rows: Image, width: int, bits: int, colour: int, chunks: dict[bytes, bytes]
) -> PIL.Image.Image:
    header = _HEADER.pack(width, len(rows), bits, colour)
    file = io.BytesIO()
    file.write(_SIGNATURE)
    for name, data in {b"IHDR": header, **chunks, b"IDAT": zlib.compress(rows.data, 0)}.items():
        PngImagePlugin.putchunk(file, name, data)
    PngImagePlugin.putchunk(file, b"IEND")
    file.seek(0)
    return PngImagePlugin.PngImageFile(file)
