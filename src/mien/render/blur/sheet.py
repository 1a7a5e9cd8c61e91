"""One page of every face that was left visible, to check before publishing."""

import base64
import html
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mien.errors import MienError
from mien.media.clean_copies import PHOTO_FORMATS, encoded
from mien.media.files.atomic import replacing
from mien.media.images import Image
from mien.media.photo.reader import as_photo
from mien.render.lettering import label

_PAGES = (".html", ".htm")
_TILE = (176, 180)  # width and height: a portrait of 128 pixels over two lines
_LETTERS = 13
_WHITE = (255, 255, 255)
_MOST_TILES = 3000  # in one picture
_LONGEST_NAME = 24  # letters that fit under a portrait
_NO_ONE = "No face was left visible."


@dataclass(frozen=True)
class Visible:
    """A face as the copy shows it."""

    file: Path
    name: str | None
    portrait: bytes = field(repr=False)
    time: float | None = None

    def place(self, longest: int | None = None) -> str:
        name = self.file.name.encode(errors="replace").decode()
        at = "" if self.time is None else " {}:{:02}".format(*divmod(int(self.time), 60))
        text = name + at
        return text if longest is None or len(text) <= longest else "..." + text[3 - longest :]


def check_sheet(path: Path) -> None:
    if path.suffix.lower() not in (*_PAGES, *PHOTO_FORMATS):
        raise MienError(f"Cannot write {path}: a sheet's name ends in .html, .jpg or .png.")


def write_sheet(path: Path, faces: Sequence[Visible]) -> None:
    """Faces of one name stand together, so that a stranger among them stands out."""
    ordered = sorted(faces, key=lambda face: (face.name or "").casefold())
    if path.suffix.lower() in _PAGES:
        content = _page(ordered).encode()
    elif len(ordered) > _MOST_TILES:
        raise MienError(
            f"The copies are written, but one picture cannot hold their {len(ordered):,} visible "
            f"faces; the limit is {_MOST_TILES:,}. Give the sheet a name that ends in .html."
        )
    else:
        content = encoded(_picture(ordered), PHOTO_FORMATS[path.suffix.lower()])
    with replacing(path, private=True) as temporary:  # it puts names to faces
        temporary.write_bytes(content)


def _page(faces: Sequence[Visible]) -> str:
    figures = "".join(
        '<figure><img alt="" src="data:image/jpeg;base64,'
        f'{base64.b64encode(face.portrait).decode()}">'
        f"<figcaption><b>{html.escape(face.name or '')}</b><br>{html.escape(face.place())}"
        "</figcaption></figure>\n"
        for face in faces
    )
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Faces left visible</title>'
        "<style>body{font:14px system-ui}figure{display:inline-block;width:128px;margin:8px;"
        "vertical-align:top;overflow-wrap:anywhere}</style>\n"
        f"<h1>Faces left visible: {len(faces)}</h1>\n{figures or _NO_ONE}</html>\n"
    )


def _picture(faces: Sequence[Visible]) -> Image:
    if not faces:
        return label(_NO_ONE, 2 * _LETTERS, _WHITE)
    columns = min(len(faces), max(8, math.isqrt(len(faces))))
    width, height = _TILE
    page = np.full((-(-len(faces) // columns) * height, columns * width, 3), 255, np.uint8)
    for number, face in enumerate(faces):
        top, left = number // columns * height + 4, number % columns * width + 4
        portrait = as_photo(face.portrait).pixels()
        lines = [
            label(text, _LETTERS, _WHITE) for text in (face.name, face.place(_LONGEST_NAME)) if text
        ]
        for piece in portrait, *lines:
            piece = piece[: len(page) - top, : width - 8]
            page[top : top + piece.shape[0], left : left + piece.shape[1]] = piece
            top += piece.shape[0]
    return page
