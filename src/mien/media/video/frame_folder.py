"""A folder of numbered pictures, read like a video."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
from av.video.reformatter import ColorRange

from mien.errors import MienError, UnreadableFileError
from mien.media.files.kinds import kind_of
from mien.media.images import Image
from mien.media.photo.reader import open_photo
from mien.media.video.frames import Encoding, Size

_BT709, _SRGB = 1, 13  # FFmpeg's numbers for the matrix and primaries, and for the transfer
_RATES = (0.01, 1000.0)


@dataclass(frozen=True)
class Still:
    """One picture, on show from `time` until `end`."""

    time: float
    end: float
    path: Path
    size: Size

    def rgb(self, size: Size | None = None) -> Image:
        with _named(self.path):
            photo = open_photo(self.path)
            if photo.size != self.size:
                raise UnreadableFileError(
                    "it is {} x {}, but the first frame is {} x {}".format(*photo.size, *self.size)
                )
            pixels = photo.pixels()
        size = size or self.size
        shrinks = size[0] < self.size[0]
        return cv2.resize(
            pixels, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
        )


@dataclass(frozen=True)
class FrameFolder:
    path: Path
    files: tuple[Path, ...]
    width: int
    height: int
    rate: float

    @property
    def size(self) -> Size:
        return self.width, self.height

    @property
    def duration(self) -> float:
        return len(self.files) / self.rate

    @property
    def encoding(self) -> Encoding:
        return Encoding(self.size, False, _BT709, int(ColorRange.MPEG), _BT709, _SRGB)

    def frames(self) -> Iterator[Still]:
        for number, file in enumerate(self.files):
            yield Still(number / self.rate, (number + 1) / self.rate, file, self.size)


def open_frame_folder(path: Path, rate: float) -> FrameFolder:
    """Take the pictures directly in `path`, in the order of their names, with 9 before 10."""
    if not (math.isfinite(rate) and _RATES[0] <= rate <= _RATES[1]):
        raise MienError(
            f"The rate is {_RATES[0]:g} to {_RATES[1]:g} frames a second; got {rate:g}."
        )
    try:
        names = [file.name for file in path.iterdir() if file.is_file()]
    except OSError as error:
        raise UnreadableFileError(error.strerror or str(error)) from None
    pictures = [name for name in names if kind_of(name) == "photo" and not name.startswith(".")]
    if not pictures:
        raise UnreadableFileError("the folder holds no pictures")
    files = tuple(path / name for name in sorted(pictures, key=_counting_order))
    with _named(files[0]):
        return FrameFolder(path, files, *open_photo(files[0]).size, rate)


def _counting_order(name: str) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)], name


@contextmanager
def _named(path: Path) -> Iterator[None]:
    try:
        yield
    except UnreadableFileError as error:
        raise UnreadableFileError(f"{path.name}: {error}") from None
