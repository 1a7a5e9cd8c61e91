"""Metadata that ImageMagick and older programs keep in a PNG's text chunks, as hexadecimal."""

from collections.abc import MutableMapping
from contextlib import suppress
from typing import Any

_CHUNKS = {"xmp": "xmp", "exif": "exif", "APP1": "exif", "app1": "exif"}
_XMP_HEADER = b"http://ns.adobe.com/xap/1.0/\0"


def unpack(info: MutableMapping[Any, Any]) -> None:
    """Give Pillow's `info` the keys `xmp` and `exif` from such chunks, where it lacks them."""
    for chunk, key in _CHUNKS.items():
        if isinstance(text := info.pop(f"Raw profile type {chunk}", None), str):
            with suppress(ValueError):
                _kind, _length, digits = text.split(maxsplit=2)
                data = bytes.fromhex("".join(digits.split()))
                if data.startswith(_XMP_HEADER):
                    key, data = "xmp", data.removeprefix(_XMP_HEADER)
                info.setdefault(key, data)
