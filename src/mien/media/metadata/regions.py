"""What the readers of names share."""

import math
import re
import stat
from pathlib import Path
from typing import NamedTuple

from mien.errors import UnreadableFileError
from mien.media.images import Box, iou
from mien.media.metadata.xmp import writable
from mien.media.orientation import Size, stored_box, upright_box

MAX_SIDECAR_BYTES = 64 * 2**20
MAX_REGIONS = 2000  # they are compared in pairs
UNIT = (1, 1)  # the size of an image whose boxes are fractions
_NOBODY = "ffffffffffffffff"  # Picasa's and Microsoft's name for an unnamed face
_SAME_PLACE_IOU = 0.5
_INVISIBLE = re.compile(r"[\s\u200b-\u200f\u2060\ufeff]*")


class Region(NamedTuple):
    """A named face in a photo's metadata."""

    name: str
    box: Box  # in upright pixels
    guessed: bool = False  # mien wrote this name, and nobody has confirmed it
    namesake: str = ""  # mien's mark for which of several people with this name it is


def clean_name(text: object) -> str:
    """A name without surrounding space or control codes; empty if it names nobody."""
    name = writable(text) if isinstance(text, str) else ""
    return "" if name == _NOBODY or _INVISIBLE.fullmatch(name) else name


def same_place(a: Box, b: Box) -> bool:
    """Whether two boxes mark one face."""
    return iou(a, b) >= _SAME_PLACE_IOU


def same_face(a: Region, b: Region) -> bool:
    """Whether two regions give one face the same name."""
    return a.name == b.name and same_place(a.box, b.box)


def same_shape(a: tuple[float, float], b: tuple[float, float]) -> bool:
    """Whether one size can be the other resized, rounding included."""
    small, large = sorted((a, b), key=max)
    scale = max(small) / max(large)
    slack = max(1, max(small) / 100)
    return all(abs(one - other * scale) <= slack for one, other in zip(small, large, strict=True))


def as_written(box: Box, size: Size, orientation: int) -> Box:
    """From upright pixels to fractions of the stored image, which is how metadata holds a box."""
    (x, y, w, h), (width, height) = box, size
    return stored_box((x / width, y / height, w / width, h / height), UNIT, orientation)


def placed(fractions: Box, orientation: int, size: Size) -> Box | None:
    """From fractions of the stored image to upright pixels, cut at the edges; None for junk."""
    if not all(map(math.isfinite, fractions)) or max(fractions[2:]) > 2:
        return None
    x, y, w, h = upright_box(fractions, UNIT, orientation)
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + w, 1), min(y + h, 1)
    if right <= left or bottom <= top:
        return None
    width, height = size
    return (left * width, top * height, (right - left) * width, (bottom - top) * height)


def read_sidecar(path: str | Path) -> bytes:
    """A sidecar's bytes, or `UnreadableFileError`."""
    path = Path(path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # reading a pipe would never end
            raise UnreadableFileError("it is not a file")
        if status.st_size > MAX_SIDECAR_BYTES:
            raise UnreadableFileError(f"a sidecar may hold at most {MAX_SIDECAR_BYTES >> 20} MB")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableFileError((error.strerror or str(error)).lower()) from error
