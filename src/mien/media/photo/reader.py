"""Open a photo of any supported format: the header now, upright RGB pixels when asked."""

import inspect
import io
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any, BinaryIO, TypeAlias

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from mien.errors import MienError, UnreadableFileError
from mien.media.files.kinds import RAW_SUFFIXES, suffix_of
from mien.media.images import Image, as_rgb, whole_pixels
from mien.media.metadata.exif import read_facts
from mien.media.orientation import stored_box, turned_size, upright_pixels
from mien.media.photo import jpeg, jpeg_xl, pillow_formats, tiff
from mien.media.photo.decoding import Header, Region, Source, check_size, cropped, decoding, stream
from mien.media.photo.modes import from_pillow

SHRINKS = (1, 2, 4, 8)
_SNIFF_BYTES = 64
_COMMON_SIGNATURES = (b"\x89PNG", b"GIF8", b"RIFF")
_RAW_SIGNATURES = (b"FUJIFILMCCD-RAW", b"IIRO", b"IIRS", b"MMOR", b"IIU\0", b"\0MRM", b"FOVb")
_CANON_MARKS = (b"CR\2\0", b"crx ", b"APCC")  # at byte 8 of CR2, CR3 and CRW
_AVIF_BRANDS = {b"avif", b"avis"}
_HEIF_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"}


class Photo:
    """A photo whose header has been read. It holds no open file, and threads may share it.

    Attributes
    ----------
    size : (width, height) when upright.
    orientation : 1 to 8 as in EXIF: how the stored pixels lie.
    taken : the local time as `YYYY-MM-DDTHH:MM:SS`, or None.
    facts : all that mien reads of the EXIF.
    xmp : the embedded XMP packet, or None.
    live_id : what an Apple Live Photo shares with its video, or None.
    """

    def __init__(self, header: Header) -> None:
        check_size(header.size)
        self.size = header.size
        self.facts = header.facts
        self.orientation = header.facts.orientation
        self.taken = header.facts.taken
        self.live_id = header.facts.live_id
        self.xmp = header.xmp
        self._header = header

    @cached_property
    def profile(self) -> bytes | None:
        """The ICC profile of `pixels`, which is not applied to them."""
        found = self._header.profile
        if callable(found):
            with decoding():
                found = found()
        # A grey or CMYK profile says nothing about the RGB that such a photo is decoded to.
        return found if isinstance(found, bytes) and found[16:20] == b"RGB " else None

    def pixels(self, shrink: int = 1) -> Image:
        """Decode to upright RGB, with sides reduced by at most `shrink` (1, 2, 4 or 8).

        Nothing is cached. Compare the result's shape with `size` to learn the scale. Raises
        `UnreadableFileError` if the picture data is damaged.
        """
        if shrink not in SHRINKS:
            raise ValueError(f"shrink is one of {SHRINKS}; got {shrink}.")
        with decoding():
            pixels = self._header.decode(shrink)
            if (shrink == 1 or not self._header.cheap_shrink) and pixels.shape[1::-1] != self.size:
                # Some RAW and HEIC headers misstate the size, on which every box depends.
                return cv2.resize(pixels, self.size, interpolation=cv2.INTER_AREA)
            return pixels

    def regions(self, regions: Sequence[Region]) -> list[Image]:
        """Decode boxes of the upright picture at full size. Each must lie inside it."""
        if self._header.decode_regions is None:
            return cropped(self.pixels(), regions)
        stored = [whole_pixels(stored_box(box, self.size, self.orientation)) for box in regions]
        with decoding():
            parts = self._header.decode_regions(stored)
        return [upright_pixels(part, self.orientation) for part in parts]

    def for_searching(self) -> "Photo":
        """This photo, or the camera's preview of a RAW file, with the same `size`.

        A preview is far quicker to decode, and may have fewer pixels than `pixels` is asked for.
        """
        preview = self._header.decode_preview
        return Photo(self._header._replace(decode=preview)) if preview else self


PhotoSource: TypeAlias = (
    str | os.PathLike[str] | bytes | IO[bytes] | PIL.Image.Image | NDArray[Any] | Photo
)


def open_photo(source: Source, name: str = "") -> Photo:
    """Read the header of a file, or of its bytes.

    The content decides the format; `name` only helps to tell a RAW file from a TIFF. This call
    and `Photo.pixels` raise `UnreadableFileError` with the reason, which leaves out the path.
    """
    if isinstance(source, Path):
        name = name or source.name
    with decoding(), stream(source) as file:
        return Photo(_read_header(source, file, suffix_of(name) in RAW_SUFFIXES))


def as_photo(source: PhotoSource) -> Photo:
    """Take a photo in any form that a caller may hold it in.

    Parameters
    ----------
    source : path, bytes, binary file, PIL image, array or Photo
        An open file is read whole, from its start if it can seek, and is left open.

    Returns
    -------
    Photo

    Raises
    ------
    UnreadableFileError
        If the content is no photo.
    MienError
        If `source` is of another type.
    """
    if isinstance(source, Photo):
        return source
    if isinstance(source, str | os.PathLike):
        return open_photo(Path(source).expanduser())
    if isinstance(source, PIL.Image.Image):
        return _from_pillow_image(source)
    if isinstance(source, np.ndarray):
        pixels = as_rgb(source)
        return Photo(Header((pixels.shape[1], pixels.shape[0]), lambda _: pixels))
    if isinstance(source, bytes | bytearray | memoryview):
        return open_photo(bytes(source))
    if hasattr(source, "read"):
        return _from_open_file(source)
    raise MienError(
        "A photo is a path, bytes, an open file, a PIL image or an array; "
        f"got {type(source).__name__}."
    )


def _from_open_file(file: Any) -> Photo:
    if isinstance(file, io.TextIOBase) or inspect.iscoroutinefunction(file.read):
        raise MienError("Open the photo in binary mode ('rb'), or pass the bytes that it holds.")
    if getattr(file, "closed", False):
        raise MienError("The photo's file has been closed.")
    with suppress(AttributeError, OSError):  # a socket or a pipe is read from where it stands
        file.seek(0)
    name = getattr(file, "filename", None) or getattr(file, "name", "")  # uploads have the first
    return open_photo(file.read(), name if isinstance(name, str) else "")


def _from_pillow_image(image: PIL.Image.Image) -> Photo:
    check_size(image.size)
    with decoding():
        stored = from_pillow(image)  # first, since loading a TIFF turns it and drops its tag
        facts = read_facts(image.getexif)
    size = turned_size(image.size, facts.orientation)
    pixels = upright_pixels(stored, facts.orientation)
    xmp, profile = image.info.get("xmp"), image.info.get("icc_profile")
    return Photo(Header(size, lambda _: pixels, facts, xmp, profile))


def _read_header(source: Source, file: BinaryIO, named_raw: bool) -> Header:
    head = file.read(_SNIFF_BYTES)
    if not head:
        raise UnreadableFileError("the file is empty")
    if head.startswith(jpeg.SIGNATURE):
        return jpeg.read_header(source, file)
    if head.startswith(jpeg_xl.SIGNATURES):
        return jpeg_xl.read_header(source)
    brands = _brands(head)
    if head.startswith(_COMMON_SIGNATURES) or brands & _AVIF_BRANDS:
        return pillow_formats.read_header(source, file)
    if brands & _HEIF_BRANDS:
        from mien.media.photo import heif

        return heif.read_header(source, file)
    if not (named_raw or head.startswith(_RAW_SIGNATURES) or head[8:12] in _CANON_MARKS):
        if not head.startswith(tiff.SIGNATURES):
            return pillow_formats.read_header(source, file)
        if not tiff.holds_raw(tags := tiff.read_directory(file)):
            return tiff.read_header(source, tags)
    from mien.media.photo import raw

    return raw.read_header(source, file)


def _brands(head: bytes) -> set[bytes]:
    """The formats that an ISO media file claims to follow."""
    if head[4:8] != b"ftyp":
        return set()
    box = head[: int.from_bytes(head[:4])]
    return {box[start : start + 4] for start in range(8, len(box), 4)}
