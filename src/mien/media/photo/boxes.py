"""The boxes that ISO media files, such as HEIF and JPEG XL, are made of."""

from collections.abc import Iterator
from typing import BinaryIO

_LONG_BOX = 1  # a length that says the real one follows in 64 bits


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
