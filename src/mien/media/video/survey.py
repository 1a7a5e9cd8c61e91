"""Learn a video's facts and both of its hashes by reading the file once."""

import io
import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import xxhash

from mien.media.video.container import container_in, may_jump, open_file
from mien.media.video.reader import Video, packets_of, picture_packets, read_header, timed

_BLOCK = 1 << 20
_LONGEST_SKIP = 1 << 24  # bytes; a demuxer that jumps further is looking for an index


@dataclass(frozen=True)
class Survey:
    video: Video
    digest: bytes  # of the file's bytes
    picture_hash: bytes  # of the coded picture, which editing tags or sound leaves alone


def survey_video(path: str | os.PathLike[str]) -> Survey:
    """Open a video and hash it.

    Raises `UnreadableFileError` as `open_video` does, and `OSError` if the disk fails.
    """
    video, is_timed = read_header(Path(path).expanduser().absolute())
    # Stored hashes begin with the length in whole seconds, which some headers only estimate.
    guess = round(video.duration)
    lengths = [guess] if is_timed else [guess - 1, guess, guess + 1]
    hashes = {seconds: _begun_hash(video, seconds) for seconds in lengths}
    with open_file(video.path) as file:
        digesting = _Digesting(file)
        with io.BufferedReader(digesting) as buffered, container_in(buffered) as container:
            digesting.fills_gaps = True
            packets = _hashed(picture_packets(container), list(hashes.values()))
            if is_timed:
                deque(packets, maxlen=0)
            else:
                video = timed(video, packets, may_jump(container))
            digest = digesting.finish()
    if (seconds := round(video.duration)) not in hashes:  # joined or unfinished recordings
        hashes[seconds] = _begun_hash(video, seconds)
        deque(_hashed(packets_of(video.path), [hashes[seconds]]), maxlen=0)
    return Survey(video, digest, hashes[seconds].digest())


def _begun_hash(video: Video, seconds: int) -> xxhash.xxh3_128:
    return xxhash.xxh3_128(repr((video.size, video.orientation, seconds)).encode())


def _hashed(
    packets: Iterable[av.Packet[Any]], hashes: list[xxhash.xxh3_128]
) -> Iterator[av.Packet[Any]]:
    for packet in packets:
        for one in hashes:
            one.update(memoryview(packet))
        yield packet


class _Digesting(io.RawIOBase):
    """Hashes a file's bytes in order, while a demuxer reads most of them in nearly that order."""

    def __init__(self, file: io.BufferedReader) -> None:
        self.name = file.name  # FFmpeg takes the suffix as a hint of the format
        self.fills_gaps = False
        self._file = file
        self._hash, self._hashed = xxhash.xxh3_128(), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        start = self._file.tell()
        if self.fills_gaps and 0 < start - self._hashed <= _LONGEST_SKIP:
            self._file.seek(self._hashed)
            self._take(self._file.read(start - self._hashed))
            self._file.seek(start)
        count = self._file.readinto(buffer)
        if start <= self._hashed < start + count:
            self._take(memoryview(buffer)[self._hashed - start : count])
        return count

    def finish(self) -> bytes:
        self._file.seek(self._hashed)
        while block := self._file.read(_BLOCK):
            self._take(block)
        return self._hash.digest()

    def _take(self, block: bytes | memoryview) -> None:
        self._hash.update(block)
        self._hashed += len(block)
