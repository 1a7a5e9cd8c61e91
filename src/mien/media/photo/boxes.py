"""The boxes that ISO media files, such as HEIF and JPEG XL, are made of."""

import os
from collections.abc import Iterator
from typing import BinaryIO

_LONG_BOX = 1  # a length that says the real one follows in 64 bits
VERSION_BYTES = 4  # with which some boxes begin
_VERSIONED = (b"meta", b"iref")


def boxes(file: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """The name of each box in a span of the file, and the span that its content claims."""
    while start + 8 <= end:
        file.seek(start)
        head = file.read(16)
        length, skip = int.from_bytes(head[:4]), 8
        if length == _LONG_BOX:
            length, skip = int.from_bytes(head[8:]), 16
        stop = start + max(length, skip) if length else end  # 0 means "to the end"
        yield head[4:8], start + skip, stop
        start = stop


def span_of(file: BinaryIO, *path: bytes) -> tuple[int, int] | None:
    """The content, after any version, of the first box that these nested names lead to."""
    start, end = 0, file.seek(0, os.SEEK_END)
    for wanted in path:
        span = next((span for name, *span in boxes(file, start, end) if name == wanted), None)
        if span is None:
            return None
        start, end = span[0] + VERSION_BYTES * (wanted in _VERSIONED), min(span[1], end)
    return start, end
