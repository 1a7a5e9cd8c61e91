"""JPEG XL. The image's own header, not EXIF, says how it is turned."""

import io
from functools import partial
from typing import Any

import numpy as np

from mien.errors import UnreadableFileError
from mien.media.images import as_rgb
from mien.media.metadata.exif import parse_exif, read_facts
from mien.media.photo.boxes import boxes
from mien.media.photo.decoding import Header, Source, content

_BARE, _CONTAINER = SIGNATURES = (b"\xff\x0a", b"\0\0\0\x0cJXL ")
_METADATA = (b"Exif", b"xml ", b"brob")  # the last is either of the others, compressed
_CONTAINER_START = _CONTAINER + b"\r\n\x87\n\0\0\0\x14ftypjxl \0\0\0\0jxl "


def read_header(source: Source) -> Header:
    """Read the size and metadata of the first frame."""
    data = content(source)
    stated = _library().probe(data)
    found = _decoded(_metadata_alone(data))[1] if data.startswith(_CONTAINER) else {}
    facts = read_facts(partial(parse_exif, found.get("exif")), found.get("xmp"))
    return Header(
        (stated["width"], stated["height"]),
        lambda _: as_rgb(_decoded(content(source))[0]),
        facts,
        found.get("xmp"),
        lambda: _decoded(content(source))[1].get("icc"),
    )


def _metadata_alone(data: bytes) -> bytes:
    """The file with one pixel for its picture, as the library gives metadata only with pixels."""
    spans = boxes(io.BytesIO(data), 0, len(data))
    parts = [(name, data[start:stop]) for name, start, stop in spans if name in _METADATA]
    parts.append((b"jxlc", _library().encode(np.zeros((1, 1, 3), np.uint8), effort=1)))
    return _CONTAINER_START + b"".join((len(b) + 8).to_bytes(4) + name + b for name, b in parts)


def _decoded(data: bytes) -> tuple[Any, dict[str, bytes]]:
    with _library().JXL(threads=1, pool_size=1) as codec:
        return codec.decode(data, metadata=True)


def _library() -> Any:
    try:
        import pylibjxl
    except ImportError:
        raise UnreadableFileError(
            "JPEG XL needs the package pylibjxl, which has no wheel for this computer"
        ) from None
    return pylibjxl
