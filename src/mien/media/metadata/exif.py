"""The few EXIF facts that mien uses. Broken EXIF costs those facts, never the picture."""

import struct
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from PIL.ExifTags import IFD, Base
from PIL.Image import Exif

from mien.errors import UnreadableFileError
from mien.media.metadata.dates import parse_date

_APPLE_HEADER = b"Apple iOS\0"
_APPLE_DIRECTORY = 14  # offset of the entry count in Apple's maker note
_APPLE_CONTENT_ID = 0x0011
_DESCRIPTIONS = {
    Base.Rating: "xmp:Rating",
    Base.ImageDescription: "dc:description",
    Base.Artist: "dc:creator",
    Base.Copyright: "dc:rights",
    Base.XPTitle: "dc:title",
    Base.XPComment: "dc:description",
    Base.XPAuthor: "dc:creator",
    Base.XPKeywords: "dc:subject",
}


class Facts(NamedTuple):
    """What EXIF says of a photo; see `Photo`."""

    orientation: int = 1
    taken: str | None = None
    live_id: str | None = None
    descriptions: tuple[tuple[str, tuple[str, ...]], ...] = ()  # XMP's name for each, and its texts


def read_facts(load: Callable[[], Exif], xmp: bytes | None = None) -> Facts:
    """Gather whatever can be read from the EXIF that `load` returns."""
    tags: dict[int, Any] = {}
    with suppress(Exception):  # Pillow raises many kinds on junk
        exif = load()
        for tag in (Base.Orientation, Base.DateTime, *_DESCRIPTIONS):
            tags[tag] = exif.get(tag)
        tags = {**exif.get_ifd(IFD.Exif), **tags}
    tagged = tags.get(Base.Orientation) in range(1, 9)
    return Facts(
        orientation=int(tags[Base.Orientation]) if tagged else 1,
        taken=_taken(tags, xmp),
        live_id=_live_id(tags.get(Base.MakerNote)),
        descriptions=tuple(_descriptions(tags)),
    )


def parse_exif(data: bytes | None) -> Exif:
    """Parse a bare EXIF block."""
    exif = Exif()
    exif.load(data or b"")
    return exif


def decoded(data: bytes) -> str:
    """EXIF and IPTC text, which is UTF-8 if it can be, and else Windows' Latin."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _descriptions(tags: Mapping[int, Any]) -> Iterator[tuple[str, tuple[str, ...]]]:
    for tag, name in _DESCRIPTIONS.items():
        if isinstance(value := tags.get(tag), bytes):  # the XP tags
            text = value.decode("utf-16-le", "replace")
            yield name, tuple(text.split(";")) if name in ("dc:subject", "dc:creator") else (text,)
        elif isinstance(value, str | int):  # Pillow takes every text for Latin-1
            yield name, (decoded(str(value).encode("latin-1", "replace")),)


def _taken(tags: Mapping[int, Any], xmp: bytes | None) -> str | None:
    return (
        parse_date(tags.get(Base.DateTimeOriginal))
        or _xmp_date(xmp)
        or parse_date(tags.get(Base.DateTimeDigitized))
        or parse_date(tags.get(Base.DateTime))
    )


def _xmp_date(packet: bytes | None) -> str | None:
    if not (packet and b"Date" in packet):
        return None
    from mien.media.metadata import xmp

    try:
        return xmp.date(xmp.parse(packet.rstrip(b"\0")))
    except UnreadableFileError:
        return None


def _live_id(note: object) -> str | None:
    if not (isinstance(note, bytes) and note.startswith(_APPLE_HEADER)):
        return None
    with suppress(struct.error):
        (count,) = struct.unpack_from(">H", note, _APPLE_DIRECTORY)
        for index in range(count):
            entry = _APPLE_DIRECTORY + 2 + 12 * index
            tag, _, length, offset = struct.unpack_from(">HHII", note, entry)
            if tag == _APPLE_CONTENT_ID:
                return note[offset : offset + length].decode("ascii", "replace").strip("\0") or None
    return None
