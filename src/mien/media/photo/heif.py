"""HEIC and HEIF. The container, not EXIF, says how the picture is turned."""

import os
import struct
from collections.abc import Sequence
from contextlib import suppress
from functools import partial, reduce
from typing import Any, BinaryIO

import numpy as np
import pillow_heif

from mien.media.images import Image
from mien.media.metadata.exif import parse_exif, read_facts
from mien.media.orientation import compose, stored_pixels, turned_size, upright_pixels
from mien.media.photo.boxes import VERSION_BYTES, boxes, span_of
from mien.media.photo.coded_colours import stated_profile
from mien.media.photo.decoding import Header, Region, Source, cropped, settings, stream
from mien.media.photo.modes import from_pillow

_ORIENTATIONS = {
    ("irot", 90): 8,
    ("irot", 180): 3,
    ("irot", 270): 6,
    ("imir", 0): 4,
    ("imir", 1): 2,
}
# How FFmpeg or `Tiles` give up on a layout that is not a plain grid. libheif knows them all.
_UNUSUAL = (ValueError, LookupError)


def read_header(source: Source, file: BinaryIO) -> Header:
    """Read the size and metadata of the primary image."""
    end = file.seek(0, os.SEEK_END)
    # libheif would leave the missing tiles blank.
    if any(name == b"mdat" and stop > end for name, _, stop in boxes(file, 0, end)):
        raise EOFError("part of the picture is missing")
    image = _primary(pillow_heif.open_heif(file, lazy_read=True))
    xmp, profile = image.info.get("xmp"), image.info.get("icc_profile") or stated_profile(file)
    facts = read_facts(partial(parse_exif, image.info.get("exif")), xmp)
    # pillow-heif applies these steps but has no public name for them.
    steps = image._c_image.transformations
    orientation = reduce(compose, (_ORIENTATIONS.get(step, 1) for step in steps), 1)
    facts = facts._replace(orientation=orientation)
    header = Header(image.size, lambda _: _decode(source), facts, xmp, profile)
    # Cropping the right and bottom edges off the stored picture only gives it an odd size.
    is_cropped = any(
        step[0] == "clap" and (place > 0 or any(step[1:3])) for place, step in enumerate(steps)
    )
    if is_cropped or image.has_alpha:
        return header
    return _with_tiles(header, source, _tile_items(file, image._c_image.item_id), image.info)


def _with_tiles(header: Header, source: Source, items: list[int], info: dict[str, Any]) -> Header:
    """Decode reduced pictures and regions with FFmpeg, and whole ones with libheif."""
    orientation, nclx = header.facts.orientation, info.get("nclx_profile")
    colours = (nclx["matrix_coefficients"], bool(nclx["full_range_flag"])) if nclx else None

    def tiles() -> Any:
        from mien.media.photo.heif_tiles import Tiles

        return Tiles(source, items, turned_size(header.size, orientation), colours)

    def decode(shrink: int) -> Image:
        if shrink > 1:
            with suppress(*_UNUSUAL):
                return upright_pixels(tiles().reduced(shrink), orientation)
        return _decode(source)

    def decode_regions(regions: Sequence[Region]) -> list[Image]:
        with suppress(*_UNUSUAL):
            return tiles().regions(regions)
        return cropped(stored_pixels(_decode(source), orientation), regions)

    return header._replace(decode=decode, cheap_shrink=True, decode_regions=decode_regions)


def _tile_items(file: BinaryIO, primary: int) -> list[int]:
    """The items that the primary image is made of, or else that image itself."""
    if (span := span_of(file, b"meta", b"iref")) is None:
        return [primary]
    start, end = span
    file.seek(start - VERSION_BYTES)
    item = "H" if file.read(1) == b"\0" else "I"
    for name, first, stop in boxes(file, start, end):
        file.seek(first)
        body = file.read(max(min(stop, end) - first, 0))
        if name == b"dimg" and (head := struct.unpack_from(f">{item}H", body))[0] == primary:
            return list(struct.unpack_from(f">{item}H{head[1]}{item}", body)[2:])
    return [primary]


def _decode(source: Source) -> Image:
    settings.override(pillow_heif.options, "DECODE_THREADS", 1)
    with stream(source) as file:
        image = _primary(pillow_heif.open_heif(file))
    return np.array(image) if image.mode == "RGB" else from_pillow(image.to_pillow())


def _primary(container: pillow_heif.HeifFile) -> Any:
    return container[container.primary_index]
