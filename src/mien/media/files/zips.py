"""Write a zip archive as a stream, in constant memory."""

import io
import time
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple

_CHUNK = 1 << 20
_FIRST_TIME, _LAST_TIME = (1980, 1, 1, 0, 0, 0), (2107, 12, 31, 23, 59, 58)  # that a zip can hold
_READABLE_FILE = 0o100644 << 16


class Member(NamedTuple):
    """A file to put in an archive. `content` is open, and is closed once it has been read."""

    name: str
    content: IO[bytes]
    size: int
    mtime: float


def write_zip(file: IO[bytes], members: Iterable[Member]) -> None:
    """Write an archive to an open file."""
    for _ in _writing(file, members):
        pass


def zip_chunks(members: Iterable[Member]) -> Iterator[bytes]:
    """The bytes of an archive, about a megabyte at a time, as a download needs them."""
    pipe = _Pipe()
    for _ in _writing(pipe, members):
        if chunk := pipe.drained():
            yield chunk


def _writing(file: Any, members: Iterable[Member]) -> Iterator[None]:
    """Pauses after each piece. Nothing is compressed: photos and videos already are."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, content, size, mtime in members:
            moment = time.localtime(min(max(mtime, 0), 2**32))[:6]
            entry = zipfile.ZipInfo(name, min(max(moment, _FIRST_TIME), _LAST_TIME))
            entry.file_size = size  # from which zipfile decides on 64-bit fields
            entry.external_attr = _READABLE_FILE
            with content, archive.open(entry, "w") as inside:
                while chunk := content.read(_CHUNK):
                    inside.write(chunk)
                    yield
    yield


class _Pipe(io.RawIOBase):
    """Cannot seek, so zipfile puts each checksum after its file."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def drained(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)
