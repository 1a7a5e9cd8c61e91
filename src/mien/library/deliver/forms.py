"""The form in which a shot is delivered: its file as it is, or a copy that opens anywhere."""

import io
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeVar

from mien.errors import MienError
from mien.library.deliver.shots import Shot
from mien.media.files.portable_names import portable
from mien.parallel.failures import Failed, attempt

Task = TypeVar("Task")
Result = TypeVar("Result")

_JPEG_BYTES_A_PIXEL = 0.45  # generous: a phone's photo takes about 0.3
_MOST_THREADS = 8  # each holds a decoded photo
_DAY = len("2013-06-30")


@dataclass(frozen=True)
class Content:
    """What goes into a delivered file: another file's bytes, or these."""

    data: Path | bytes
    size: int
    mtime_ns: int

    def open(self) -> IO[bytes]:
        return io.BytesIO(self.data) if isinstance(self.data, bytes) else self.data.open("rb")

    def write_to(self, path: Path) -> None:
        if isinstance(self.data, bytes):
            path.write_bytes(self.data)
        else:
            shutil.copyfile(self.data, path)
        with suppress(OSError, OverflowError):  # phones and some shares keep no times
            os.utime(path, ns=(self.mtime_ns, self.mtime_ns))

    def is_in(self, path: Path) -> bool:
        """Whether `path` is a real file with these very bytes."""
        if path.is_symlink() or not path.is_file() or path.stat().st_size != self.size:
            return False
        with self.open() as ours, path.open("rb") as theirs:
            while piece := ours.read(1 << 20):
                if piece != theirs.read(len(piece)):
                    return False
        return True


@dataclass(frozen=True)
class Form:
    """With `jpeg`, photos become upright sRGB JPEGs, and videos lose their location too."""

    jpeg: bool = False
    max_size: int | None = None

    @classmethod
    def of(cls, jpeg: bool, max_size: int | None) -> "Form":
        if max_size is not None and max_size < 1:
            raise MienError(f"`max_size` is a number of pixels, at least 1; got {max_size}.")
        return cls(jpeg or max_size is not None, max_size)

    def name(self, shot: Shot) -> str:
        """What the ledger notes. A limit that the shot is within changes nothing."""
        if not self.jpeg:
            return "original"
        if shot.is_video:
            return "unplaced"
        return f"jpeg {min(max(shot.size), self.max_size or max(shot.size))}"

    def allows(self, name: str) -> bool:
        """Whether a file of that form may go out beside these: no original among JPEGs."""
        return not (self.jpeg and name == "original")

    def suffix(self, shot: Shot) -> str:
        return ".jpg" if self.jpeg and not shot.is_video else shot.path.suffix

    def likely_size(self, shot: Shot) -> int:
        if not self.jpeg or shot.is_video:
            return shot.sources[0].size
        scale = min((self.max_size or max(shot.size)) / max(shot.size), 1)
        return round(shot.size[0] * shot.size[1] * scale**2 * _JPEG_BYTES_A_PIXEL)

    def contents(
        self, shots: Iterable[Shot], scratch: Path | None = None
    ) -> Iterator[tuple[Shot, Content | Failed]]:
        """In order. A video's content is a file in `scratch`, which lasts until the next one."""
        if not self.jpeg:
            yield from ((shot, attempt(_original, shot)) for shot in shots)
            return
        for shot, content in converting(self._converted, shots):
            if isinstance(content, Failed) or not shot.is_video:
                yield shot, content
                continue
            with tempfile.TemporaryDirectory(prefix=".mien-", dir=scratch) as folder:
                yield shot, attempt(_unplaced, content, Path(folder, "video"))

    def _converted(self, shot: Shot) -> Content:
        from mien.media.clean_copies import plain_jpeg, reduced
        from mien.media.photo.reader import open_photo

        if shot.is_video:
            return _original(shot)
        source = shot.source()
        photo = open_photo(source.path)
        taken = shot.date if shot.is_dated and len(shot.date) > _DAY else None
        jpeg = plain_jpeg(reduced(photo, self.max_size), photo.profile, taken)
        return Content(jpeg, len(jpeg), source.mtime_ns)


def converting(
    function: Callable[[Task], Result], tasks: Iterable[Task]
) -> Iterator[tuple[Task, Result | Failed]]:
    """In order, on threads: decoders and encoders let other threads run."""
    from mien.parallel.workers import Workers

    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool, Workers.borrowed(pool, threads) as workers:
        yield from workers.map(function, tasks)


def dated_stem(shot: Shot) -> str:
    """Such as `2015-06-30 IMG_1234`. It depends on nothing but the shot."""
    day, stem = shot.date[:_DAY], shot.path.stem
    return portable(stem if re.match(rf"{day}(?!\d)", stem) else f"{day} {stem}")


def _original(shot: Shot) -> Content:
    return Content(*shot.source())


def _unplaced(original: Content, out: Path) -> Content:
    from mien.media.video.unplaced import copy_without_place

    assert isinstance(original.data, Path)
    copy_without_place(original.data, out)
    return Content(out, out.stat().st_size, original.mtime_ns)
