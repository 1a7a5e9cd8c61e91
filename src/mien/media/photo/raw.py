"""Camera RAW files, developed by LibRaw through the `raw` extra."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, BinaryIO

from PIL.Image import Exif
from threadpoolctl import threadpool_limits

from mien.errors import UnreadableFileError
from mien.media.images import Image, as_rgb
from mien.media.metadata.exif import read_facts
from mien.media.orientation import Size, turned_size
from mien.media.photo import tiff
from mien.media.photo.decoding import Header, Source, check_size, stream

_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # by LibRaw's "flip"


def read_header(source: Source, file: BinaryIO) -> Header:
    """Read the size that the picture will develop to, and its metadata."""
    tags, xmp = Exif(), None
    with suppress(Exception):  # not every RAW file begins like a TIFF
        tags = tiff.read_directory(file)
        xmp = tiff.xmp_of(tags)
    facts = read_facts(lambda: tags, xmp)
    with _opened(source) as raw:
        orientation = _ORIENTATIONS[raw.sizes.flip & 7]
        size = turned_size(_developed_size(raw.sizes), orientation)
        check_size(size)
        taken = facts.taken or _taken(raw)
    facts = facts._replace(orientation=orientation, taken=taken)
    return Header(size, partial(_develop, source), facts, xmp, cheap_shrink=True)


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    try:
        import rawpy
    except ImportError:
        raise UnreadableFileError(
            'camera RAW files need an extra: run pip install ".[raw]" in mien\'s folder'
        ) from None
    try:
        with rawpy.RawPy() as raw, stream(source) as file:
            raw.open_buffer(file)
            yield raw
    except rawpy.LibRawError as error:
        raise UnreadableFileError(
            "the RAW file is damaged or truncated, or from a camera that LibRaw does not know"
        ) from error


def _developed_size(sizes: Any) -> Size:
    aspect = sizes.pixel_aspect  # LibRaw stretches oblong pixels square
    return round(sizes.width * max(aspect, 1)), round(sizes.height / min(aspect, 1))


def _taken(raw: Any) -> str | None:
    moment = raw.other.timestamp  # a last resort: rawpy unpacks the sensor data to answer
    return moment.isoformat() if moment and moment.year > 1970 else None


def _develop(source: Source, shrink: int) -> Image:
    with _opened(source) as raw, threadpool_limits(1, "openmp"):
        return as_rgb(raw.postprocess(use_camera_wb=True, half_size=shrink > 1))
