"""PNG, WebP, AVIF, GIF, BMP, PNM and JPEG 2000, which Pillow reads."""

from functools import partial
from typing import BinaryIO

import PIL.Image

from mien.media.images import Image
from mien.media.metadata.exif import read_facts
from mien.media.orientation import turned_size, upright_pixels
from mien.media.photo import png
from mien.media.photo.coded_colours import stated_profile
from mien.media.photo.decoding import Header, Source, settings, stream
from mien.media.photo.modes import from_pillow

# Pillow loads all its plugins on reaching a rare format, so the usual ones come first.
_FORMATS = ("PNG", "GIF", "BMP", "PPM", "WEBP", "AVIF", "TIFF", "JPEG2000")


def read_header(source: Source, file: BinaryIO) -> Header:
    """Read the size and metadata of the first frame."""
    image = PIL.Image.open(file, formats=_FORMATS)
    if image.format == "PNG":
        png.read_late_chunks(image, file)
    xmp, profile = image.info.get("xmp"), image.info.get("icc_profile")
    if image.format == "AVIF" and not profile:
        profile = stated_profile(file)
    # The base method, because PNG's own decodes the pixels to look for late chunks.
    facts = read_facts(partial(PIL.Image.Image.getexif, image), xmp)
    in_bands = image.format == "PNG" and png.is_read_in_bands(image)

    def decode(shrink: int) -> Image:
        stored = png.decode_in_bands(source, shrink) if in_bands else decode_with_pillow(source)
        return upright_pixels(stored, facts.orientation)

    size = turned_size(image.size, facts.orientation)
    regions = partial(png.decode_regions, source) if in_bands else None
    return Header(size, decode, facts, xmp, profile, in_bands, regions)


def decode_with_pillow(source: Source) -> Image:
    """The first frame as stored, except that Pillow stands a TIFF upright."""
    with stream(source) as file:
        if file.read(8).endswith(b"ftyp"):
            from PIL import AvifImagePlugin

            settings.override(AvifImagePlugin, "DEFAULT_MAX_THREADS", 1)
        return from_pillow(PIL.Image.open(file, formats=_FORMATS))
