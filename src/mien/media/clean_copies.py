"""Copies of photos that hold upright pixels and nothing else.

They are encoded from arrays, so no thumbnail, second image, place, date or name can pass into them.
"""

import io
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image
from PIL import ImageCms
from PIL.ExifTags import IFD, Base

from mien.errors import MienError
from mien.media.files.atomic import replacing
from mien.media.files.kinds import HEIF_SUFFIXES, JPEG_SUFFIXES
from mien.media.images import Image
from mien.media.photo.reader import SHRINKS, Photo

# The suffixes that can be written, with Pillow's name for each format.
PHOTO_FORMATS = {
    **dict.fromkeys(sorted(JPEG_SUFFIXES - {".mpo"}), "JPEG"),
    ".png": "PNG", ".webp": "WEBP", ".avif": "AVIF",
    **dict.fromkeys(sorted(HEIF_SUFFIXES), "HEIF"),
    ".tif": "TIFF", ".tiff": "TIFF", ".bmp": "BMP", ".gif": "GIF",
    **dict.fromkeys((".pbm", ".pgm", ".pnm", ".ppm"), "PPM"),
}  # fmt: skip
_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 92},
    "WEBP": {"quality": 92},
    "AVIF": {"quality": 85, "speed": 8},
    "HEIF": {"quality": 70, "enc_params": {"preset": "veryfast"}},
    "TIFF": {"compression": "tiff_adobe_deflate"},
}
_WITHOUT_PROFILES = ("BMP", "GIF", "PPM")
_COLOUR_SPACE = slice(16, 20)  # in the header of an ICC profile


def write_photo(pixels: Image, out: Path, profile: bytes | None = None) -> None:
    """Write pixels in the format that the name `out` asks for; `out` appears only once it is whole.

    `profile` is the ICC profile that the pixels are in, which keeps their colours. An existing file
    is replaced, so call `check_output` first.
    """
    try:
        data = encoded(pixels, photo_format(out), profile)
        with replacing(out) as temporary:
            temporary.write_bytes(data)
    except (OSError, ValueError, RuntimeError) as error:  # a full disk; too large for the format
        raise MienError(f"Cannot write {out}: {error}") from error


def photo_format(out: Path) -> str:
    """The format that the name `out` asks for. Raises `MienError` if it cannot be written."""
    if out.suffix.lower() not in PHOTO_FORMATS:
        raise MienError(f"Cannot write {out}: a photo's name ends in {', '.join(PHOTO_FORMATS)}.")
    return PHOTO_FORMATS[out.suffix.lower()]


def encoded(pixels: Image, kind: str = "JPEG", profile: bytes | None = None) -> bytes:
    """The bytes of a file in one of `PHOTO_FORMATS`; in sRGB if it cannot hold the profile."""
    options = _OPTIONS.get(kind, {})
    if kind in _WITHOUT_PROFILES:
        pixels = in_srgb(pixels, profile)
    elif profile and _describes_rgb(profile):
        options = options | {"icc_profile": profile}
    image, file = PIL.Image.fromarray(pixels), io.BytesIO()
    if kind == "HEIF":
        import pillow_heif

        image.info = {"icc_profile": options["icc_profile"]} if "icc_profile" in options else {}
        pillow_heif.from_pillow(image).save(file, **_OPTIONS[kind])
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def plain_jpeg(pixels: Image, profile: bytes | None, taken: str | None = None) -> bytes:
    """A JPEG that opens anywhere: in sRGB, with no metadata but the ISO time `taken`."""
    exif, file = PIL.Image.Exif(), io.BytesIO()
    if taken:
        exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = taken.replace("-", ":").replace("T", " ")
    image = PIL.Image.fromarray(in_srgb(pixels, profile))
    image.save(file, "JPEG", exif=exif.tobytes() if taken else b"", **_OPTIONS["JPEG"])
    return file.getvalue()


def in_srgb(pixels: Image, profile: bytes | None) -> Image:
    """Convert from an ICC profile. Without a usable one the pixels count as sRGB already."""
    transform = _to_srgb(profile) if profile and _describes_rgb(profile) else None
    return pixels if transform is None else np.asarray(transform.apply(PIL.Image.fromarray(pixels)))


def fitted(pixels: Image, longest: int | None) -> Image:
    """Shrink so that no side exceeds `longest`; never enlarge."""
    height, width = pixels.shape[:2]
    if longest is None or (scale := longest / max(width, height)) >= 1:
        return pixels
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def reduced(photo: Photo, longest: int | None) -> Image:
    """A photo's pixels with no side over `longest`, decoding no more than that needs."""
    spare = max(photo.size) / longest if longest else 1
    return fitted(photo.pixels(max(s for s in SHRINKS if s <= max(spare, 1))), longest)


def _describes_rgb(profile: bytes) -> bool:
    """A grey or CMYK profile no longer fits once the pixels have been decoded to RGB."""
    return profile[_COLOUR_SPACE] == b"RGB "


@lru_cache(maxsize=8)
def _to_srgb(profile: bytes) -> ImageCms.ImageCmsTransform | None:
    try:
        source, srgb = io.BytesIO(profile), ImageCms.createProfile("sRGB")
        # Without its one-pixel cache, a transform may be shared by threads.
        return ImageCms.buildTransform(source, srgb, "RGB", "RGB", flags=ImageCms.Flags.NOCACHE)
    except ImageCms.PyCMSError:  # viewers show a photo with a damaged profile as sRGB too
        return None
