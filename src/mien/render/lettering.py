"""Set a name in whichever of the computer's fonts has its letters."""

import os
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from mien.media.images import Image

_FONT_FOLDERS = (
    "/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts",
    "/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts", "$WINDIR/Fonts",
)  # fmt: skip
_PLAIN_FAMILIES = ("dejavusans", "notosans", "arial", "segoeui", "helvetica")
_NO_LETTER = "\U0010ffff"  # no font has it, so it shows a font's sign for a missing letter
_PROBE_SIZE = 12
_LONGEST_TEXT = 60


@lru_cache(maxsize=256)
def label(text: str, size: int, colour: tuple[int, int, int]) -> Image:
    """One line of black text on `colour`, with letters `size` pixels high."""
    text = " ".join(text.split())
    text = text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 3] + "..."
    font = _font(_font_file(text), size)
    left, top, right, bottom = map(round, font.getbbox(text))
    margin = size // 4
    tag = Pillow.new("RGB", (right - left + 2 * margin, bottom - top + 2 * margin), colour)
    ImageDraw.Draw(tag).text((margin - left, margin - top), text, "black", font)
    return np.asarray(tag)


def _font(file: Path | None, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.truetype(file, size) if file else ImageFont.load_default(size)


@lru_cache(maxsize=256)
def _font_file(text: str) -> Path | None:
    """The first font that has the most of its letters; None for the one inside Pillow."""
    letters = set(text) - {" "}
    best, fewest = None, _missing(None, letters)
    for file in _system_fonts() if fewest else ():
        with suppress(OSError):  # a broken font, or one of fixed sizes
            if (missing := _missing(file, letters)) < fewest:
                best, fewest = file, missing
        if not fewest:
            break
    return best


def _missing(file: Path | None, letters: set[str]) -> int:
    font = _font(file, _PROBE_SIZE)
    absent = bytes(font.getmask(_NO_LETTER))
    return sum(bytes(font.getmask(letter)) == absent for letter in letters)


@cache
def _system_fonts() -> list[Path]:
    def fanciness(file: Path) -> tuple[bool, int, Path]:
        name = file.stem.lower().removesuffix("-regular")
        return not name.startswith(_PLAIN_FAMILIES), len(name), file

    folders = (Path(os.path.expandvars(folder)).expanduser() for folder in _FONT_FOLDERS)
    files = (file for folder in folders for file in folder.rglob("*.[OoTt][Tt][FfCc]"))
    return sorted(files, key=fanciness)
