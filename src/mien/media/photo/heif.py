"""HEIC and HEIF. The container, not EXIF, says how the picture is turned."""

import os
from functools import partial, reduce
from typing import Any, BinaryIO

import numpy as np
import pillow_heif

from mien.media.images import Image
from mien.media.metadata.exif import parse_exif, read_facts
from mien.media.orientation import compose
from mien.media.photo.decoding import Header, Source, settings, stream
from mien.media.photo.modes import from_pillow

_LONG_BOX = 1  # a length that says the real one follows in 64 bits
_ORIENTATIONS = {
    ("irot", 90): 8,
    ("irot", 180): 3,
    ("irot", 270): 6,
    ("imir", 0): 4,
    ("imir", 1): 2,
}


def read_header(source: Source, file: BinaryIO) -> Header:
    """Read the size and metadata of the primary image."""
    _check_complete(file)
    image = _primary(pillow_heif.open_heif(file, lazy_read=True))
    xmp = image.info.get("xmp")
    facts = read_facts(partial(parse_exif, image.info.get("exif")), xmp)
    # pillow-heif applies these steps but has no public name for them.
    steps = (_ORIENTATIONS.get(step, 1) for step in image._c_image.transformations)
    facts = facts._replace(orientation=reduce(compose, steps, 1))
    return Header(image.size, lambda _: _decode(source), facts, xmp, image.info.get("icc_profile"))


def _check_complete(file: BinaryIO) -> None:
    """Refuse a file that ends inside its picture data; libheif would leave those tiles blank."""
    start, file_size = 0, file.seek(0, os.SEEK_END)
    while start < file_size:
        file.seek(start)
        head = file.read(16)
        length = int.from_bytes(head[:4])
        if length == _LONG_BOX:
            length = int.from_bytes(head[8:])
        start += length or file_size - start  # 0 means "to the end"
        if head[4:8] == b"mdat" and start > file_size:
            raise EOFError("part of the picture is missing")


def _decode(source: Source) -> Image:
    settings.override(pillow_heif.options, "DECODE_THREADS", 1)
    with stream(source) as file:
        image = _primary(pillow_heif.open_heif(file))
    return np.array(image) if image.mode == "RGB" else from_pillow(image.to_pillow())


def _primary(container: pillow_heif.HeifFile) -> Any:
    return container[container.primary_index]
