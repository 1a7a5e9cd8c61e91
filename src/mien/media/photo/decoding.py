"""What every decoder takes and gives, and the settings under which it runs."""

import io
import stat
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

import cv2
import PIL.Image

from mien.errors import UnreadableFileError
from mien.media.images import Image
from mien.media.metadata.exif import Facts
from mien.media.orientation import Size

MAX_PIXELS = 300_000_000
_LIMIT = f"the limit is {MAX_PIXELS // 10**6} megapixels"

Source: TypeAlias = Path | bytes
Region: TypeAlias = tuple[int, int, int, int]  # x, y, width, height; inside the picture


class Header(NamedTuple):
    """A photo that has not been decoded yet."""

    size: Size  # upright
    decode: Callable[[int], Image]  # from the allowed shrink to upright pixels
    facts: Facts = Facts()
    xmp: bytes | None = None
    profile: bytes | Callable[[], bytes | None] | None = None  # a call, if it costs a decode
    cheap_shrink: bool = False
    # Regions of the stored image at full size, where that costs less than decoding it all.
    decode_regions: Callable[[Sequence[Region]], list[Image]] | None = None
    # In place of `decode`, where a rendering with less detail will do.
    decode_preview: Callable[[int], Image] | None = None


def stream(source: Source) -> BinaryIO:
    """Open the source for reading."""
    if isinstance(source, bytes):
        return io.BytesIO(source)
    if stat.S_IFMT(source.stat().st_mode) not in (stat.S_IFREG, stat.S_IFDIR):
        raise UnreadableFileError("not a regular file")  # opening a pipe would wait for ever
    return source.open("rb")


def content(source: Source) -> bytes:
    """All of the source's bytes."""
    if isinstance(source, bytes):
        return source
    with stream(source) as file:
        return file.read()


def cropped(pixels: Image, regions: Sequence[Region]) -> list[Image]:
    """Copies of some regions, which do not keep the whole image in memory."""
    return [pixels[y : y + height, x : x + width].copy() for x, y, width, height in regions]


def check_size(size: Size) -> None:
    """Refuse an image with no pixels or too many."""
    width, height = size
    if min(size) < 1:
        raise UnreadableFileError("the image has no pixels")
    if width * height > MAX_PIXELS:
        raise UnreadableFileError(f"the image is too large ({width} x {height} pixels); {_LIMIT}")


class _SharedSettings:
    """Changes other libraries' globals while any thread decodes, and then puts them back.

    They offer no per-call way to set a size limit or a thread count, or to stay quiet.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._undo = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                # Twice ours, since Pillow allows AVIF only half of its limit.
                self._set(PIL.Image, "MAX_IMAGE_PIXELS", 2 * MAX_PIXELS)
                self._silence()

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()

    def override(self, module: Any, name: str, value: object) -> None:
        """Set one more global until the last thread has left."""
        with self._lock:
            self._set(module, name, value)

    def _set(self, module: Any, name: str, value: object) -> None:
        if (old := getattr(module, name)) != value:
            self._undo.callback(setattr, module, name, old)
            setattr(module, name, value)

    def _silence(self) -> None:
        log = cv2.utils.logging
        self._undo.callback(log.setLogLevel, log.getLogLevel())
        log.setLogLevel(log.LOG_LEVEL_SILENT)
        # Not catch_warnings, which would also undo what other threads do meanwhile.
        warnings.filterwarnings("ignore", module=r"PIL\.\w+$")
        self._undo.callback(_remove_filter, warnings.filters, warnings.filters[0])


def _remove_filter(filters: Any, entry: object) -> None:
    with suppress(ValueError):  # the program has reset its filters
        filters.remove(entry)


settings = _SharedSettings()


@contextmanager
def decoding() -> Iterator[None]:
    """Run a decoder under mien's settings, and turn its failure into a reason for the user."""
    try:
        with settings:
            yield
    except UnreadableFileError:
        raise
    except Exception as error:  # decoders raise nearly every kind on damaged files
        raise UnreadableFileError(_reason(error)) from error


def _reason(error: Exception) -> str:
    if isinstance(error, PIL.Image.DecompressionBombError):
        return f"the image is too large; {_LIMIT}"
    if isinstance(error, MemoryError):
        return "there is not enough memory to decode it"
    if isinstance(error, PIL.UnidentifiedImageError):
        return "not a photo in a format that mien reads, or its header is damaged"
    if isinstance(error, OSError) and error.errno and error.strerror:
        return error.strerror.lower()
    return f"the file is damaged or truncated ({' '.join(str(error).split())})"
