"""Pillow's modes and deep samples to RGB bytes."""

from typing import Any

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from mien.media.images import Image, as_rgb

_BAND_PIXELS = 1 << 20  # converting in bands keeps a huge image from being copied whole
_SENSOR_DEPTHS = (8, 10, 12, 14, 16, 24, 32)
_WHITE_PERCENTILE = 99.9
_WHITE_SAMPLES = 100_000


def from_pillow(image: PIL.Image.Image) -> Image:
    """Any mode's pixels, as they lie, with transparent parts on white."""
    image.load()
    if image.mode == "F" or image.mode.startswith("I"):
        return from_deep(np.asarray(image))
    width, height = image.size
    pixels = np.empty((height, width, 3), np.uint8)
    for rows in _bands(width, height):
        band = image.crop((0, rows.start, width, rows.stop))
        if image.has_transparency_data:
            band = band.convert("RGBA")
            paper = PIL.Image.new("RGB", band.size, "white")
            paper.paste(band, mask=band)
            band = paper
        pixels[rows] = np.asarray(band if band.mode == "RGB" else band.convert("RGB"))
    return pixels


def from_deep(samples: NDArray[Any]) -> Image:
    """Scale wide integers or floats, grey or RGB, whose range the file does not state."""
    scale = 255 / _white(samples)
    height, width = samples.shape[:2]
    pixels = np.empty((height, width, 3), np.uint8)
    for rows in _bands(width, height):
        band = np.nan_to_num(samples[rows].astype(np.float32), posinf=1 / scale * 255)
        pixels[rows] = as_rgb(cv2.convertScaleAbs(band.clip(0), alpha=scale))
    return pixels


def _white(samples: NDArray[Any]) -> float:
    if samples.dtype.kind == "f":  # 0 to 1 by custom, but HDR and scientific files go beyond
        some = samples.ravel()[:: samples.size // _WHITE_SAMPLES + 1]
        some = some[np.isfinite(some)]
        return max(1.0, float(np.percentile(some, _WHITE_PERCENTILE))) if some.size else 1.0
    # A 12-bit sensor's data often sits unscaled in 16 bits, and would look black.
    used = max(int(samples.max()), 0).bit_length()
    return 2 ** next((depth for depth in _SENSOR_DEPTHS if depth >= used), used) - 1


def _bands(width: int, height: int) -> list[slice]:
    step = max(1, _BAND_PIXELS // width)
    return [slice(top, min(top + step, height)) for top in range(0, height, step)]
