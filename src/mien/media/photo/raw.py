"""Camera RAW files, through LibRaw and the `raw` extra: the camera's JPEG, or else developed."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from PIL.Image import Exif
from threadpoolctl import threadpool_limits

from mien.errors import UnreadableFileError
from mien.media.images import Image, as_rgb
from mien.media.metadata.exif import parse_exif, read_facts
from mien.media.orientation import Size, turned_size, upright_pixels
from mien.media.photo import jpeg, tiff
from mien.media.photo.decoding import Header, Source, check_size, stream

_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # by LibRaw's "flip"
_NEARLY = 0.95  # cameras crop a few pixels off the sensor's edges
_SAME_SHAPE = 0.015
_ENOUGH_TO_SEARCH = 1000  # pixels on the short side; the smallest face sought then has 25
_CANON_TAGS, _CANON_REACH = b"CMT1", 1 << 16  # the box with a CR3's EXIF, and how early it comes


class _Preview(NamedTuple):
    """The JPEG that the camera made of the same picture."""

    data: bytes
    size: Size  # upright
    orientation: int
    exif: bytes | None

    def decode(self, whole: Size, shrink: int) -> Image:
        """With at least `1 / shrink` of the sides of `whole`, if it has as many pixels."""
        spare = shrink * self.size[0] / whole[0] / _NEARLY
        own = max(step for step in (1, 2, 4, 8) if step <= max(spare, 1))
        return upright_pixels(jpeg.decode(self.data, own), self.orientation)


def read_header(source: Source, file: BinaryIO) -> Header:
    """Read the size that the picture will develop to, and its metadata."""
    tags, xmp = Exif(), None
    with suppress(Exception):  # not every RAW file has a TIFF directory
        tags = _read_tags(file)
        xmp = tiff.xmp_of(tags)
    facts = read_facts(lambda: tags, xmp)
    with _opened(source) as raw:
        orientation = _ORIENTATIONS[raw.sizes.flip & 7]
        size = turned_size(_developed_size(raw.sizes), orientation)
        check_size(size)
        preview = _preview(raw, size, orientation)
        if preview and not facts.taken:
            facts = read_facts(partial(parse_exif, preview.exif), xmp)
        taken = facts.taken or _taken(raw)
    facts = facts._replace(orientation=orientation, taken=taken)
    header = Header(size, partial(_decode, source, size, preview), facts, xmp, cheap_shrink=True)
    if preview and min(preview.size) >= min(_ENOUGH_TO_SEARCH, _NEARLY * min(size)):
        return header._replace(decode_preview=partial(preview.decode, size))
    return header


def _read_tags(file: BinaryIO) -> Exif:
    file.seek(0)
    head = file.read(_CANON_REACH)
    if head.startswith((b"II", b"MM")):
        return tiff.read_directory(file)
    return parse_exif(head.partition(_CANON_TAGS)[2])


def _preview(raw: Any, size: Size, orientation: int) -> _Preview | None:
    """None also where the camera cropped its JPEG to another shape."""
    with suppress(Exception):  # there is none, it is no JPEG, or it is damaged
        data = raw.extract_thumb().data
        image = jpeg.JpegFile(io.BytesIO(data))
        for turn in orientation, 1:  # a few cameras store it upright
            width, height = turned_size(image.size, turn)
            if abs(width / height * size[1] / size[0] - 1) < _SAME_SHAPE:
                return _Preview(data, (width, height), turn, image.info.get("exif"))
    return None


def _decode(source: Source, size: Size, preview: _Preview | None, shrink: int) -> Image:
    if preview and preview.size[0] * shrink >= _NEARLY * size[0]:
        return preview.decode(size, shrink)
    try:
        return _develop(source, shrink)
    except UnreadableFileError:
        if preview is None or min(preview.size) < _ENOUGH_TO_SEARCH:
            raise
        return preview.decode(size, shrink)  # sensor data that LibRaw cannot unpack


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
            # By its name LibRaw reads only the parts that it needs, but the name must be Unicode.
            if isinstance(source, Path) and str(source).isprintable():
                raw.open_file(str(source))
            else:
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
    """A last resort: rawpy unpacks the sensor data to answer, which may well fail."""
    with suppress(Exception):
        moment = raw.other.timestamp
        return moment.isoformat() if moment.year > 1970 else None
    return None


def _develop(source: Source, shrink: int) -> Image:
    with _opened(source) as raw, threadpool_limits(1, "openmp"):
        return as_rgb(raw.postprocess(use_camera_wb=True, half_size=shrink > 1))
