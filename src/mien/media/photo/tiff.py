"""TIFF, and the TIFF directory with which most RAW files begin."""

from collections.abc import Callable
from typing import BinaryIO

import cv2
import numpy as np
from PIL import TiffImagePlugin
from PIL.ExifTags import Base
from PIL.Image import Exif

from mien.errors import UnreadableFileError
from mien.media.images import Image
from mien.media.metadata.exif import read_facts
from mien.media.orientation import turned_size
from mien.media.photo.decoding import Header, Source, content, settings
from mien.media.photo.modes import from_deep
from mien.media.photo.pillow_formats import decode_with_pillow

_BIG_SIGNATURES = (b"II+\0", b"MM\0+")
SIGNATURES = (b"II*\0", b"MM\0*", *_BIG_SIGNATURES)
_RGB = 2  # PhotometricInterpretation
_SEPARATE_PLANES = 2
_PREVIEW = 1  # NewSubfileType


def read_directory(file: BinaryIO) -> Exif:
    """The tags of the first image. Pillow can read these even where it cannot read the pixels."""
    file.seek(0)
    head = file.read(16)
    exif = Exif()
    exif.bigtiff = head.startswith(_BIG_SIGNATURES)
    exif.endian = "<" if head.startswith(b"II") else ">"
    # Olympus and Panasonic put marks of their own in the place of TIFF's.
    plain = (b"II*\0" if exif.endian == "<" else b"MM\0*") + head[4:8]
    first = TiffImagePlugin.ImageFileDirectory_v2(head if exif.bigtiff else plain).next
    exif.load_from_fp(file, first)
    return exif


def holds_raw(tags: Exif) -> bool:
    """Whether the first image is only the preview of a sensor's data."""
    is_preview = tags.get(Base.NewSubfileType) == _PREVIEW and Base.SubIFDs in tags
    return is_preview or Base.DNGVersion in tags


def xmp_of(tags: Exif) -> bytes | None:
    """The XMP packet, whichever of TIFF's types it was saved as."""
    packet = tags.get(Base.XMLPacket)
    if isinstance(packet, tuple) and len(packet) == 1:
        packet = packet[0]
    if isinstance(packet, str):
        return packet.encode("latin-1", "replace")  # undoes Pillow's decoding
    return packet if isinstance(packet, bytes) else None


def read_header(source: Source, tags: Exif) -> Header:
    """Read the size and metadata of the first page."""
    if Base.ImageWidth not in tags or Base.ImageLength not in tags:
        raise UnreadableFileError("the file is damaged or truncated (it states no size)")
    xmp = xmp_of(tags)
    facts = read_facts(lambda: tags, xmp)
    size = (int(tags[Base.ImageWidth]), int(tags[Base.ImageLength]))
    # Pillow keeps only the top byte of deep colour, and has no float colour at all.
    is_deep = np.max(tags.get(Base.BitsPerSample, 1)) > 8
    is_colour = tags.get(Base.PhotometricInterpretation) == _RGB
    decode: Callable[[Source], Image] = decode_with_pillow
    if is_deep and is_colour:
        in_planes = tags.get(Base.PlanarConfiguration) == _SEPARATE_PLANES
        decode = _decode_deep_planes if in_planes else _decode_deep_colour
    profile = tags.get(Base.InterColorProfile)
    size = turned_size(size, facts.orientation)
    return Header(size, lambda _: decode(source), facts, xmp, profile)


def _decode_deep_colour(source: Source) -> Image:
    # OpenCV stands a TIFF upright whatever the flags say.
    samples = cv2.imdecode(np.frombuffer(content(source), np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None:
        return decode_with_pillow(source)
    return from_deep(samples[..., 2::-1])


def _decode_deep_planes(source: Source) -> Image:
    # OpenCV and Pillow's own reader both scramble these without a word.
    settings.override(TiffImagePlugin, "READ_LIBTIFF", True)
    return decode_with_pillow(source)
